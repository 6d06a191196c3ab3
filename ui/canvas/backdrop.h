/* What a view shows of a slide: an overview, a coarse picture round the view and a fine one of it,
 * and the objects that are not in the document's labels. Other threads read and paint them, the
 * coarse first, so drawing never waits. It emits "changed" () when it has something new. */
#pragma once

#include "gl/renderer.h"
#include "session/document-slide.h"

#define LB_TYPE_BACKDROP (lb_backdrop_get_type ())
G_DECLARE_FINAL_TYPE (LbBackdrop, lb_backdrop, LB, BACKDROP, GObject)

/* g_object_run_dispose() ends its work. */
LbBackdrop *lb_backdrop_new (LbDocument *document);
/* Sends for what @viewport needs, and gives what is here already. */
LbSlideDrawing lb_backdrop_follow (LbBackdrop *self, const LbViewport *viewport);
/* NULL until it has been read. */
LbImage *lb_backdrop_get_overview (LbBackdrop *self);
/* The finest picture that has the full-size pixel @voxel, which it turns into that picture's. */
LbImage *lb_backdrop_find_pixel (LbBackdrop *self, int voxel[3], int *scale);
