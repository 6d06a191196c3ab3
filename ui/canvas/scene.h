/* What the views of one viewer share: the document, the settings, the crosshair and the area.
 *
 * Signals:
 *   "reset" ()                another document, or an image of another extent (never a slide's)
 *   "restyled" ()             everything may look different
 *   "maps-changed" ()         only the contour, the strokes, the area or the proposals have
 *   "crosshair-moved" ()
 *   "area-changed" ()         a stroke of the area has ended, or it was set
 *   "failed" (const char *)   OpenGL does not work */
#pragma once

#include "backdrop.h"
#include "session/controller.h"
#include "view-settings.h"

#define LB_TYPE_SCENE (lb_scene_get_type ())
G_DECLARE_FINAL_TYPE (LbScene, lb_scene, LB, SCENE, GObject)

LbScene *lb_scene_new (LbController *controller, LbViewSettings *settings);
LbController *lb_scene_get_controller (LbScene *self);
LbViewSettings *lb_scene_get_settings (LbScene *self);
const LbViewState *lb_scene_get_state (LbScene *self);
/* Both are NULL without a document. */
LbDocument *lb_scene_get_document (LbScene *self);
LbImage *lb_scene_get_image (LbScene *self);
gboolean lb_scene_is_volume (LbScene *self);
/* NULL unless the document is a slide's. */
LbBackdrop *lb_scene_get_backdrop (LbScene *self);

/* Needs a document, and takes the controller's snapshot. Good until the main loop runs again. */
LbCanvasDrawing lb_scene_get_drawing (LbScene *self);
/* What the settings ask to have coloured over the picture; on the same terms. */
LbTints lb_scene_get_tints (LbScene *self);
/* The labels of the snapshot that was last drawn, where that is on the host, or the document's. */
LbTileMap *lb_scene_get_labels (LbScene *self);
/* If the window has just drawn news of the maps, holds back that of a moving contour for @duration,
 * to leave the processor to the solver. */
void lb_scene_rest (LbScene *self, GTimeSpan duration);

/* The voxel where a volume's three slices meet. */
const int *lb_scene_get_crosshair (LbScene *self);
void lb_scene_set_crosshair (LbScene *self, const int voxel[3]);

#define LB_LABEL_AREA (LB_LABEL_BACKGROUND - 1)
#define LB_AREA_COLOR 0xf6d32d

/* Write to these in place, then call lb_scene_area_painted(). NULL without a document. */
LbTileMap *lb_scene_get_area (LbScene *self);
void lb_scene_area_painted (LbScene *self, gboolean has_ended);
/* NULL clears them. */
void lb_scene_set_area (LbScene *self, const LbTileMap *area);

/* Outlines that are no objects yet; NULL for none. */
void lb_scene_set_proposals (LbScene *self, const LbTileMap *proposals);

void lb_scene_fail (LbScene *self, const GError *error);
