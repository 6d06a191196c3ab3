/* The tracks of a film at a glance: where each object is when, who descends from whom, and what is
 * in doubt. It never changes, so any thread may read it. */
#pragma once

#include "segmentation/segmentation.h"

typedef struct
{
  LbLabel label;
  float centre[3]; /* in pixels; pixel (0, 0, 0) has its own at (0.5, 0.5, 0.5) */
} LbTrackPoint;

typedef struct
{
  LbLabel label;
  LbLabel parent;  /* 0 unless she has a span too, which begins earlier */
  int first, last; /* time points; it may be missing at some between */
  /* In a lineage tree each track without daughters has a row, and a mother lies amid hers. */
  float row;
} LbTrackSpan;

typedef struct
{
  int time_point;
  LbLabel label;
  LbDoubt doubt;
} LbTrackDoubt;

typedef struct
{
  int n_time_points, n_rows;
  GArray *spans;  /* of LbTrackSpan, by rising label */
  GArray *doubts; /* of LbTrackDoubt, the gravest first */

  /*< private >*/
  GPtrArray *maps, *points; /* for each time point */
} LbTracks;

/* Scans the labels, but for those that @earlier, which may be NULL, has seen. */
LbTracks *lb_tracks_new (const LbSegmentation *segmentation, const LbTracks *earlier, LbJob *job,
                         GError **error);
LbTracks *lb_tracks_ref (LbTracks *self);
void lb_tracks_unref (LbTracks *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbTracks, lb_tracks_unref)

/* Of LbTrackPoint, by rising label. */
const GArray *lb_tracks_get_points (const LbTracks *self, int time_point);
/* These give NULL where there is none. */
const LbTrackPoint *lb_tracks_find_point (const LbTracks *self, int time_point, LbLabel label);
const LbTrackSpan *lb_tracks_find_span (const LbTracks *self, LbLabel label);
