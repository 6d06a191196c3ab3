/* The picture area: one slice view for a flat image, three and a surface for a volume, or a page
 * that explains why OpenGL does not work. It follows the controller's document, and for each new
 * one fits the picture and chooses a contrast and a brush size.
 *
 * Properties, to be set once (a template may bind them):
 *   "controller" (LbController), "settings" (LbViewSettings)
 * and read-only:
 *   "zoom" (double: screen pixels for an image pixel), "is-volume", "has-area",
 *   "pointer-text" (string: the position and value under the pointer; empty outside the image),
 *   "route" (string: how the contour reaches the screen, in words), "renderer" (string: OpenGL's)
 *
 * Signals:
 *   "area-changed" ()    a stroke of LB_TOOL_AREA ended, or the area was set
 *   "measured" ()        a stroke of the ruler ended
 *
 * With the focus it takes the arrows, Enter, Escape, Space, Page Up, Page Down, Home and End.
 * Every other key is the window's. */
#pragma once

#include "analysis/footprint.h"
#include "overlay.h"
#include "session/controller.h"
#include "view-settings.h"

#include <adwaita.h>

#define LB_TYPE_VIEWER (lb_viewer_get_type ())
G_DECLARE_FINAL_TYPE (LbViewer, lb_viewer, LB, VIEWER, AdwBin)

GtkWidget *lb_viewer_new (LbController *controller, LbViewSettings *settings);

/* These act on the view that was last used; zooming keeps what is under the pointer in place. */
void lb_viewer_zoom_by (LbViewer *self, double factor);
void lb_viewer_zoom_to_fit (LbViewer *self);
void lb_viewer_zoom_to_actual_size (LbViewer *self);
LbSlice lb_viewer_get_slice (LbViewer *self);
/* In the image's unit; 0 where no ruler shows. */
double lb_viewer_get_ruler_length (LbViewer *self);
/* Brings an object into sight, in every view. */
void lb_viewer_reveal (LbViewer *self, LbLabel label);
void lb_viewer_reveal_ruler (LbViewer *self, const LbRuler *ruler);

/* What LB_TOOL_AREA has painted, as 0 and 1 in an image of the document's extent. */
LbImage *lb_viewer_copy_area (LbViewer *self, GError **error);
void lb_viewer_clear_area (LbViewer *self);
LbBox lb_viewer_get_area_bounds (LbViewer *self);
/* Makes the area that rectangle, in every slice. */
void lb_viewer_set_area_box (LbViewer *self, LbBox box);

/* On a slide: what the area's stroke goes round, or NULL; and such a region, or NULL, as the area.
 */
LbFootprint *lb_viewer_enclose_area (LbViewer *self);
void lb_viewer_show_region (LbViewer *self, const LbFootprint *region);

/* Outlines that are no objects yet; NULL for none. */
void lb_viewer_set_proposals (LbViewer *self, const LbTileMap *proposals);

/* That slice with its objects, at the image's size or, for a small one, a multiple. */
LbOverlay *lb_viewer_take_overlay (LbViewer *self, GError **error);
