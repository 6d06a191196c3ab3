/* The maps of one time point. One that history or a job can see is never changed. */
#pragma once

#include "analysis/linking/doubt.h"
#include "ops/model.h"

typedef enum
{
  LB_MAP_STROKES,
  LB_MAP_START, /* first contours that have yet to run */
  LB_MAP_LABELS,
  LB_MAP_PHI,
  LB_MAP_SOLVED_STROKES, /* the strokes that the labels have been solved for */

  /* The base is those three as the last direct edit left them, and the first contours since. It is
   * where a run with other settings starts from, so that it undoes no work done by hand. */
  LB_MAP_BASE_LABELS,
  LB_MAP_BASE_PHI,
  LB_MAP_BASE_SOLVED_STROKES,
  LB_MAP_BASE_START,

  /* In a film, the pixels that an object gained or lost by hand, under its number. No outline is
   * carried over such an object. */
  LB_MAP_DRAWN,
  LB_N_MAPS,
} LbMap;

typedef enum
{
  LB_PENDING_NOTHING,
  LB_PENDING_CORRECTION, /* of the labels, by the newer strokes and first contours */
  LB_PENDING_RERUN,      /* from the base */
} LbPending;

typedef struct
{
  LbTileMap *maps[LB_N_MAPS]; /* never NULL */
  LbPending pending;
  LbBox region; /* unless empty, the correction that is pending stays inside it */
  int follows; /* 1 or -1 where the base's first contour is the next or the previous labels; or 0 */
  GArray *doubts; /* of LbDoubt, that linking left; or NULL. Replace it, never change it. */
} LbTimePoint;

static inline gboolean
lb_map_is_phi (LbMap map)
{
  return map == LB_MAP_PHI || map == LB_MAP_BASE_PHI;
}

LbTimePoint *lb_time_point_new (LbExtent extent);
LbTimePoint *lb_time_point_copy (const LbTimePoint *self);
LbTimePoint *lb_time_point_ref (LbTimePoint *self);
void lb_time_point_unref (LbTimePoint *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbTimePoint, lb_time_point_unref)

void lb_time_point_set (LbTimePoint *self, LbMap map, LbTileMap *value);
/* Puts a copy in the map's place, and returns it to be written to. */
LbTileMap *lb_time_point_edit (LbTimePoint *self, LbMap map);
gboolean lb_time_point_is_blank (const LbTimePoint *self);

void lb_time_point_set_doubts (LbTimePoint *self, GArray *doubts);

static inline LbLabel
lb_time_point_label_in_doubt (const LbTimePoint *self, LbDoubt doubt)
{
  return lb_tile_map_get (self->maps[LB_MAP_LABELS], doubt.voxel[0], doubt.voxel[1], doubt.voxel[2])
      .label;
}

/* Whether it has an object stroke or a first contour. */
gboolean lb_time_point_marks_object (const LbTimePoint *self);

/* Asks for a run that answers what is new within @region, or everywhere if that is empty. */
void lb_time_point_ask_correction (LbTimePoint *self, LbBox region);
/* Whether a run from the base would have anything to do. */
gboolean lb_time_point_can_rerun (const LbTimePoint *self);
/* Takes the objects that have strokes, but for @locked, out of the base: a rerun makes them anew.
 */
void lb_time_point_forget_edits (LbTimePoint *self, const GArray *locked);
/* Fills in the maps of the run that is pending; @locked may be NULL. Returns FALSE where there is
 * no object to move, and then the labels that stand are @problem's accepted ones, if any. */
gboolean lb_time_point_make_problem (const LbTimePoint *self, GArray *locked, LbProblem *problem);
/* Takes the result of that run. Without @phi, the old one is mended to fit. */
void lb_time_point_accept (LbTimePoint *self, LbTileMap *labels, LbTileMap *phi);

/* Takes labels that were edited directly. Strokes follow their pixels, lest they undo the edit. */
void lb_time_point_adopt (LbTimePoint *self, LbTileMap *labels);
/* Makes the @labels of the neighbour @follows the first contour of a run from the base, for the
 * objects that the base lacks. Such a run needs lb_tracking_guide(). */
void lb_time_point_follow (LbTimePoint *self, const LbTileMap *labels, int follows);
/* Gives every pixel of the objects @from, in every map, to @into, which may be 0. */
void lb_time_point_relabel (LbTimePoint *self, const GArray *from, LbLabel into);
/* Counts as solved the pixels of strokes that the labels agree with, so that they start no run. */
void lb_time_point_note_agreement (LbTimePoint *self);
/* Frees phi, which then no longer fits the labels: for results that are only written. */
void lb_time_point_drop_phi (LbTimePoint *self);

/* The memory that @self holds and @other, which may be NULL, does not. */
gsize lb_time_point_bytes_beyond (const LbTimePoint *self, const LbTimePoint *other);
