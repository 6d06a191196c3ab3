/* Asking for a name, then writing a result there on another thread. @parent is any widget. */
#pragma once

#include "segmentation/results.h"
#include "window-state.h"

/* Waits until the contour rests. A NULL @ending is the usual one for an image of this shape.
 * Surfaces leave the hidden objects out. */
void lb_export_result (gpointer parent, LbWindowState *state, LbResult result, const char *ending);
void lb_export_selected_surfaces (gpointer parent, LbWindowState *state);

/* The picture with its objects, as it is on screen. */
void lb_export_overlay (gpointer parent, LbWindowState *state);

/* @suffix follows the document's name in the name that is suggested. */
void lb_export_image (gpointer parent, LbWindowState *state, LbImage *image, const char *suffix);

/* Writes @contents, which it takes, to a file that the user has chosen. */
void lb_export_bytes (LbWindowState *state, const char *path, GBytes *contents);
