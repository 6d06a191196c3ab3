/* From the objects of each time point, however they are numbered, to tracks with divisions. A
 * linker holds only the last few time points, so it takes a film of any length.
 *
 * 1. Habits. A trial assignment tells how this film behaves: the stage's drift, how far cells keep
 *    their course or move with their neighbours, and how much their place, size, shape and
 *    brightness usually change.
 * 2. Links. Objects are assigned to those of the time point before, at the least total cost by
 *    those measures. Only an object's six nearest neighbours are considered.
 * 3. Collisions. An object that several tracks have run into is cut up among them, by their last
 *    shapes.
 * 4. Gaps and divisions. A second assignment gives each object that is left over to a track lost
 *    for at most two time points, or to a mother: daughters are alike, together about her size, and
 *    lie either side of her. A gap gets the last outline, moved, if the image shows something
 *    there. Proposals below the likeness may still continue a track.
 * 5. Hindsight. A time point is decided seven later. A track that does not last is dropped, and a
 *    daughter that does not was a fragment. A division is dated back by up to three time points if
 *    the daughters were found as one. */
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
