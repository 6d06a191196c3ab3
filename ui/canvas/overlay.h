/* A slice with its objects as a picture to export. OpenGL belongs to the main thread, so the
 * picture is drawn there, but a tile at a time between the window's other work. */
#pragma once

#include "gl/renderer.h"
#include "ops/job.h"

#include <gdk/gdk.h>

typedef struct _LbOverlay LbOverlay;

/* Keeps @drawing as it is now, but for its preview, marked range, selection, area, proposals and
 * device snapshot. It has a context of its own, so it may outlive the window. Make and free it on
 * the main thread. An image without a unit gets no scale bar. */
LbOverlay *lb_overlay_new (GdkDisplay *display, const LbViewport *viewport,
                           const LbCanvasDrawing *drawing, gboolean has_scale_bar, GError **error);
/* Adds those of @rulers that lie in its slice at @time_point. */
void lb_overlay_set_rulers (LbOverlay *self, GArray *rulers, int time_point);
void lb_overlay_free (LbOverlay *self);

/* The picture, as 8-bit RGB. Call it from @job's thread, while the main loop runs. */
LbImage *lb_overlay_render (LbOverlay *self, LbJob *job, GError **error);
