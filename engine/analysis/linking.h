/* From the objects of each time point, however they are numbered, to tracks with divisions.
 * docs/finding.md has the method. */
#pragma once

#include "core/tile-map.h"
#include "ops/job.h"

typedef struct
{
  LbLabel label;
  LbLabel parent; /* the mother that divided, or 0 */
} LbTrack;

/* How an object at a time point descends from an earlier one. */
typedef struct
{
  int time_point;
  int earlier;      /* the time point before, unless the link spans a gap */
  LbLabel from, to; /* the same, except from a mother to a daughter */
  float doubt;      /* from 0 to 1: the share of the odds that other readings have */
} LbLink;

typedef struct
{
  GPtrArray *labels; /* an LbTileMap for each time point, numbered by track */
  GArray *tracks;    /* of LbTrack, by rising label */
  GArray *links;     /* of LbLink, by time point */
} LbLineage;

/* @labels is a film as core/labels.h has it. The first time point keeps its numbers; objects that
 * enter later, and daughters, get higher ones. No outline changes. @spacing and @job may be NULL.
 */
LbLineage *lb_link_objects (LbTileMap *const *labels, int n_time_points, const double *spacing,
                            LbJob *job, GError **error);
void lb_lineage_free (LbLineage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbLineage, lb_lineage_free)
