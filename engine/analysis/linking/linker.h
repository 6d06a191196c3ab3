/* From the objects of each time point, however they are numbered, to tracks with divisions. A
 * linker holds only the last few time points, so it takes a film of any length. docs/films.md has
 * the method. */
#pragma once

#include "analysis/linking/doubt.h"
#include "core/tile-map.h"

/* Proposals of this share of the wanted odds may still serve a track. */
#define LB_LEAST_LINKED_ODDS 0.05

typedef struct _LbLinker LbLinker;

/* What there is at one time point. Everything is borrowed, and any of it may be NULL. */
typedef struct
{
  LbImage *image;
  const LbTileMap *given;    /* the user's objects, whose outlines never change */
  const LbTileMap *proposed; /* numbered from 1, and clear of those */
  const float *odds;         /* of proposal i + 1, against one that is just wanted */
} LbSighting;

typedef struct
{
  LbLabel label;
  LbLabel parent; /* the mother that divided, or 0 */
} LbTrack;

/* A time point that is decided. */
typedef struct
{
  int time_point;
  LbTileMap *labels; /* numbered by track */
  GArray *begun;     /* of LbTrack, by rising label: those that no earlier time point has */
  GArray *ended;     /* of LbLabel: those that no later one has */
  GArray *doubts;    /* of LbDoubt */
} LbLinked;

/* @spacing may be NULL. The given objects of the first time point keep their numbers, and all other
 * tracks get higher ones. */
LbLinker *lb_linker_new (LbExtent extent, const double *spacing, int n_time_points);
void lb_linker_free (LbLinker *self);

/* Takes the next time point. Check for lost memory afterwards: see lb_memory_mark(). */
gboolean lb_linker_add (LbLinker *self, const LbSighting *sighting, GError **error);
/* Whether enough has been added to decide another time point, which lb_linker_take() then gives. */
gboolean lb_linker_can_take (const LbLinker *self);
LbLinked *lb_linker_take (LbLinker *self, GError **error);
void lb_linked_free (LbLinked *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbLinker, lb_linker_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbLinked, lb_linked_free)
