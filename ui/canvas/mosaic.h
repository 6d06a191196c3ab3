/* A renderer's picture in the host's memory, for a window that GTK draws with Cairo.
 *
 * Handed an OpenGL texture, GTK downloads and converts all of it for each frame of the window, even
 * one that changes only a label. Here a tile is read only when it has changed, and GTK, which
 * compares the tiles of two frames, repaints no others. */
#pragma once

#include "gl/renderer.h"

#include <gtk/gtk.h>

typedef struct
{
  GPtrArray *tiles;  /* of GskRenderNode, by row; NULL before the first update */
  int width, height; /* in the view's units */
  int density;
} LbMosaic;

void lb_mosaic_clear (LbMosaic *self);
/* Needs the renderer's context. @damage is what lb_renderer_update() gave for @viewport. */
void lb_mosaic_update (LbMosaic *self, LbRenderer *renderer, const LbViewport *viewport,
                       LbBox damage);
void lb_mosaic_snapshot (const LbMosaic *self, GtkSnapshot *snapshot);
