/* The work on one time point. A sheet that history or a job can see is never changed. */
#pragma once

#include "ops/model.h"

typedef enum
{
  LB_MAP_STROKES,
  LB_MAP_START, /* first contours that have yet to run */
  LB_MAP_LABELS,
  LB_MAP_PHI,
  LB_MAP_ANSWERED, /* the strokes that the labels answer */

  /* The base is those three as the last direct edit left them, and the first contours since. It is
   * where a run with other settings starts from, so that it undoes no work done by hand. */
  LB_MAP_BASE_LABELS,
  LB_MAP_BASE_PHI,
  LB_MAP_BASE_ANSWERED,
  LB_MAP_BASE_START,
  LB_N_MAPS,
} LbMap;

typedef enum
{
  LB_DUE_NOTHING,
  LB_DUE_CORRECTION, /* of the labels, by the newer strokes and first contours */
  LB_DUE_RERUN,      /* from the base */
} LbDue;

typedef struct
{
  LbTileMap *maps[LB_N_MAPS]; /* never NULL */
  LbDue due;
  LbBox region; /* unless empty, the correction that is due stays inside it */
  int leader; /* 1 or -1 where the base's first contour is the next or the previous labels; or 0 */
} LbSheet;

static inline gboolean
lb_map_is_phi (LbMap map)
{
  return map == LB_MAP_PHI || map == LB_MAP_BASE_PHI;
}

LbSheet *lb_sheet_new (LbExtent extent);
LbSheet *lb_sheet_copy (const LbSheet *self);
LbSheet *lb_sheet_ref (LbSheet *self);
void lb_sheet_unref (LbSheet *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbSheet, lb_sheet_unref)

void lb_sheet_set (LbSheet *self, LbMap map, LbTileMap *value);
/* Puts a copy in the map's place, and returns it to be written to. */
LbTileMap *lb_sheet_edit (LbSheet *self, LbMap map);
gboolean lb_sheet_is_blank (const LbSheet *self);

/* Whether it has an object stroke or a first contour. */
gboolean lb_sheet_marks_object (const LbSheet *self);

/* Makes each connected object stroke an object of its own, or if there is none, each first contour.
 */
void lb_sheet_split (LbSheet *self);

/* Asks for a run that answers what is new within @region, or everywhere if that is empty. */
void lb_sheet_ask_correction (LbSheet *self, LbBox region);
/* Whether a run from the base would have anything to do. */
gboolean lb_sheet_can_rerun (const LbSheet *self);
/* Takes the objects that have strokes, but for @locked, out of the base: a rerun makes them anew.
 */
void lb_sheet_forget_edits (LbSheet *self, const GArray *locked);
/* Fills in the maps of the run that is due; @locked may be NULL. Returns FALSE where there is no
 * object to move, and then the labels that stand are @problem's accepted ones, if any. */
gboolean lb_sheet_pose (const LbSheet *self, GArray *locked, LbProblem *problem);
/* Takes the result of that run. Without @phi, the old one is mended to fit. */
void lb_sheet_accept (LbSheet *self, LbTileMap *labels, LbTileMap *phi);

/* Takes labels that were edited directly. Strokes follow their pixels, lest they undo the edit. */
void lb_sheet_adopt (LbSheet *self, LbTileMap *labels);
/* Makes the @labels of the neighbour @leader the first contour of a run from the base, for the
 * objects that the base lacks. Such a run needs lb_tracking_guide(). */
void lb_sheet_follow (LbSheet *self, const LbTileMap *labels, int leader);
/* Gives every pixel of object @from, in every map, to @into, which may be 0. */
void lb_sheet_relabel (LbSheet *self, LbLabel from, LbLabel into);
