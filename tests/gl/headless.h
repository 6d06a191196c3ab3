/* An OpenGL context with no display, and snapshots to draw in it. */
#pragma once

#include "canvas/gl/renderer.h"

#define HEADLESS_NO_CONTEXT 77

/* Returns what @function returns with a context current: on an NVIDIA GPU where there is one, else
 * on the first device that works. With LEVELBRUSH_TEST_GLES set, it is OpenGL ES. */
int headless_run (int (*function) (void));

/* A snapshot of discs of @radius, one in each square of side @pitch, numbered from 1 in reading
 * order unless @sole_label is given. It is both on the host and on @device. */
LbSnapshot *snapshot_of_discs (LbDevice *device, LbExtent extent, int pitch, double radius,
                               LbLabel sole_label);
/* Reads a device's snapshot into new tile maps, as the host route has to. */
LbSnapshot *snapshot_to_host (const LbSnapshot *snapshot, LbExtent extent);

/* The whole slice, pixel for pixel. */
LbViewport viewport_of (const LbImageInfo *info, LbAxis axis);

/* All the tiles of an export. */
LbImage *render_tiles (const LbViewport *viewport, const LbCanvasDrawing *drawing, GError **error);
