/* A segmentation that is being worked on, with its history. Use it from the main thread only; none
 * of it waits.
 *
 * Properties, writable:
 *   "time-point" (int, from 0), "channel" (int, from 0, or LB_ALL_CHANNELS),
 *   "is-film" (a stack's slices are time points), "active-label" (uint; 0 for none),
 *   "new-object-per-dab", "hold-to-slice" (a correction stays in the slice that it was painted on)
 * and read-only:
 *   "title", "project-path", "modified", "can-undo", "can-redo", "is-filtered",
 *   "busy" (an edit is being computed)
 *
 * Signals:
 *   "image-changed" ()          another time point, filter, pixel size or extent
 *   "changed" ()                any of the maps, or the list of rulers, was replaced
 *   "painted" (const LbBox *)   a stroke in progress wrote there; "changed" follows at its end
 *   "objects-changed" ()        an object came or went, or its name, class, colour or switches
 * changed "selection-changed" () "message" (const char *)    an edit failed or has a warning, in
 * words for the user */
#pragma once

#include "segmentation/edits.h"
#include "segmentation/finding.h"
#include "segmentation/track-edits.h"
#include "session/brush.h"
#include "session/object.h"

#define LB_TYPE_DOCUMENT (lb_document_get_type ())
G_DECLARE_FINAL_TYPE (LbDocument, lb_document, LB, DOCUMENT, GObject)

/* @path is NULL for a picture that has no file; a project then holds the picture itself. */
LbDocument *lb_document_new (LbImage *image, const char *path);

const char *lb_document_get_title (LbDocument *self);
const char *lb_document_get_image_path (LbDocument *self);
const char *lb_document_get_project_path (LbDocument *self);
gboolean lb_document_get_modified (LbDocument *self);
gboolean lb_document_get_busy (LbDocument *self);
/* Of the edit that is being computed; 0 where unknown. Undo cancels it. */
double lb_document_get_progress (LbDocument *self);

/* The present state with the present settings: safe to change, and to hand to another thread. */
LbSegmentation *lb_document_copy_segmentation (LbDocument *self);

/* The image. Where its file is missing, a blank picture stands in for it. */

/* The present time point with all its channels: as filtered, and as the file has it. Both carry
 * the pixel size that was typed in. */
LbImage *lb_document_get_image (LbDocument *self);
LbImage *lb_document_get_source (LbDocument *self);
/* The source with all its time points. */
LbImage *lb_document_get_film (LbDocument *self);

gboolean lb_document_has_image (LbDocument *self);

int lb_document_get_n_time_points (LbDocument *self);
int lb_document_get_time_point (LbDocument *self);
int lb_document_get_channel (LbDocument *self);
/* Whether the image has one channel, or one is in use. */
gboolean lb_document_has_one_value (LbDocument *self);
gboolean lb_document_can_be_film (LbDocument *self);
/* A NULL @spacing goes back to the file's. */
void lb_document_set_spacing (LbDocument *self, const double spacing[3], const char *unit);
/* Likewise 0. */
void lb_document_set_frame_interval (LbDocument *self, double seconds);

/* FALSE where the file's pixel size is in use. */
gboolean lb_document_get_typed_spacing (LbDocument *self, double spacing[3], const char **unit);

/* Replaces the working image, at every time point, by @filter's result. Undoable. */
void lb_document_apply_filter (LbDocument *self, LbOperation *filter, LbDevice *device);
void lb_document_remove_filters (LbDocument *self);
/* The LbOperations that made the working image, in order. */
GPtrArray *lb_document_get_filters (LbDocument *self);

/* The maps of the present time point, never NULL. A stroke in progress writes to them in place, so
 * keep an lb_tile_map_copy(), not a reference. Phi is positive exactly where labels are not 0. */
LbTileMap *lb_document_get_strokes (LbDocument *self);
LbTileMap *lb_document_get_start (LbDocument *self); /* first contours that have yet to run */
LbTileMap *lb_document_get_labels (LbDocument *self);
LbTileMap *lb_document_get_phi (LbDocument *self);
LbTileMap *lb_document_get_labels_at (LbDocument *self, int time_point);

/* Objects */

GListModel *lb_document_get_objects (LbDocument *self); /* of LbObject, by rising label */
LbObject *lb_document_find_object (LbDocument *self, LbLabel label);
LbLabel lb_document_get_active_label (LbDocument *self);
void lb_document_set_active_label (LbDocument *self, LbLabel label);
/* The object that the next object stroke will have, which may be yet to be made, and its colour. */
LbLabel lb_document_get_brush_label (LbDocument *self);
guint32 lb_document_get_brush_color (LbDocument *self);
/* Makes an empty object, and makes it active. */
LbLabel lb_document_add_object (LbDocument *self);
/* Merges the objects @from into another, or with an @into of 0 deletes them, at every time point.
 */
void lb_document_relabel (LbDocument *self, const GArray *from, LbLabel into);
/* Calls @change on each of @labels, as one step to undo. */
typedef void (*LbObjectChange) (LbObjectInfo *object, gconstpointer data);
void lb_document_change_objects (LbDocument *self, const GArray *labels, LbObjectChange change,
                                 gconstpointer data);

/* The selection. Making an object active selects it alone. */

typedef enum
{
  LB_SELECTION_REPLACE,
  LB_SELECTION_ADD,
  LB_SELECTION_TOGGLE,
} LbSelectionMode;

void lb_document_select (LbDocument *self, const GArray *labels, LbSelectionMode mode);
/* The objects with a pixel in @box, hidden ones aside. On a slide it counts full-size pixels. */
void lb_document_select_box (LbDocument *self, LbBox box, LbSelectionMode mode);
/* Those with a pixel on the image's border, which may have been cut off by it. */
void lb_document_select_at_border (LbDocument *self);
void lb_document_select_all (LbDocument *self, LbSelectionMode mode);
gboolean lb_document_is_selected (LbDocument *self, LbLabel label);
guint lb_document_count_selected (LbDocument *self);
/* A GArray of LbLabel, by rising number. */
GArray *lb_document_list_selected (LbDocument *self);

/* Painting */

typedef enum
{
  LB_PAINT_OBJECT,      /* a stroke of the active object, which is made if there is none */
  LB_PAINT_BACKGROUND,  /* a background stroke */
  LB_PAINT_ERASE,       /* takes strokes and first contours away */
  LB_PAINT_LABEL,       /* the active object's label itself */
  LB_PAINT_ERASE_LABEL, /* the label of any object that is neither locked nor hidden */
} LbPaint;

/* They hold for the strokes and shapes from now on, and are no part of the work. */
typedef struct
{
  /* Unless empty, the model stays inside it, for the strokes and first contours that touch it. */
  LbBox box;
  /* These are for painting and erasing labels. The range is of the channel in use. */
  gboolean is_ball, is_limited;
  LbRange range;
} LbPaintOptions;

void lb_document_set_paint_options (LbDocument *self, LbPaintOptions options);

/* A stroke is one step to undo. @radius is in pixels along u; the tip is round in the world, so
 * along v it is @radius times spacing[u] / spacing[v]. Points may lie outside the image.
 * Undo or another time point ends a stroke early; its remaining calls then do nothing. */
void lb_document_begin_stroke (LbDocument *self, LbPaint paint, LbSlice slice);
void lb_document_stroke_to (LbDocument *self, LbSlicePoint point, double radius);
void lb_document_end_stroke (LbDocument *self);
void lb_document_cancel_stroke (LbDocument *self);

/* First contours of the active object. The first two fill the box between two corners. Like the
 * edits below, they are computed on another thread. */
void lb_document_add_rectangle (LbDocument *self, LbSlice slice, LbSlicePoint a, LbSlicePoint b);
void lb_document_add_ellipse (LbDocument *self, LbSlice slice, LbSlicePoint a, LbSlicePoint b);
void lb_document_add_lasso (LbDocument *self, LbSlice slice, const LbSlicePoint *points, int count);
/* Paints, or erases, the label itself in a polygon. */
void lb_document_fill_polygon (LbDocument *self, LbSlice slice, const LbSlicePoint *points,
                               int count, gboolean erases);

/* Rulers, of all time points: a GArray of LbRuler that is replaced, never changed. */

GArray *lb_document_get_rulers (LbDocument *self);
/* See lb_rulers_splice(). It is one step to undo. */
void lb_document_splice_rulers (LbDocument *self, guint index, guint n_removed,
                                const LbRuler *added, guint count);

/* Edits. They are computed on another thread, in the order asked for, and spare locked objects. */

/* A first contour then runs. */
void lb_document_import (LbDocument *self, LbImage *mask, LbMapRole role);
void lb_document_import_file (LbDocument *self, const char *path, LbMapRole role,
                              LbImportFlags flags);
/* See lb_segmentation_add_objects(). */
void lb_document_add_objects (LbDocument *self, const LbTileMap *found, const char *network);

/* See lb_segmentation_track_like(). It learns anew, from the rejected objects too. */
void lb_document_track_like (LbDocument *self, const LbFinding *finding, LbDevice *device,
                             LbNetworkUse use);
/* @labels is a GArray of LbLabel. */
void lb_document_edit_tracks (LbDocument *self, LbTrackEdit edit, const GArray *labels);

/* A @label of 0 edits every object. */
void lb_document_edit_labels (LbDocument *self, LbEdit edit, LbLabel label, double amount);
/* Makes a new object, and makes it active; see lb_segmentation_fill_range(). */
void lb_document_add_range (LbDocument *self, LbRange range, LbBox box);
/* Parts what the line crosses into separate objects. */
void lb_document_cut (LbDocument *self, LbSlice slice, LbSlicePoint a, LbSlicePoint b);
/* Removes the strokes and labels of the present time point. */
void lb_document_clear (LbDocument *self);

/* History */

/* What is asked for between these two is one step to undo. */
void lb_document_begin_group (LbDocument *self);
void lb_document_end_group (LbDocument *self);

gboolean lb_document_can_undo (LbDocument *self);
gboolean lb_document_can_redo (LbDocument *self);
void lb_document_undo (LbDocument *self);
void lb_document_redo (LbDocument *self);
/* The oldest steps are forgotten beyond this; the latest one always stays. */
void lb_document_set_history_budget (LbDocument *self, gsize bytes);
