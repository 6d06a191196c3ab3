/* Draws a slice with all that lies on it. It keeps the last picture, and draws again only where a
 * map has changed, which is what makes painting quick where OpenGL is software. */
#pragma once

#include "contrast.h"
#include "ops/snapshot.h"
#include "swatches.h"
#include "tint-layer.h"
#include "viewport.h"

typedef enum
{
  LB_SKETCH_PROPOSALS, /* whose labels must be no object's */
  LB_SKETCH_START,
  LB_SKETCH_STROKES,
  LB_SKETCH_AREA,
  LB_N_SKETCHES,
} LbSketch;

typedef struct
{
  LbImage *image; /* may be NULL */
  LbPortion portion;
} LbPlacedImage;

#define LB_N_SLIDE_PICTURES 3

/* What is here of a slide. Zeroed, it is nothing. */
typedef struct
{
  LbPlacedImage pictures[LB_N_SLIDE_PICTURES]; /* each lies over those before it */
  LbTileMap *objects;                          /* those that the labels lack */
  LbPortion objects_portion;
} LbSlideDrawing;

/* All is borrowed. Only the image and the swatches are needed; the rest is left out where NULL. */
typedef struct
{
  LbImage *image;
  int channel;
  LbContrast contrast;
  LbSlideDrawing slide; /* in place of the image, where the viewport is of a slide */

  LbImage *preview;
  LbContrast preview_contrast;
  double split; /* the share of the view's width that lies left of the preview */

  LbTints tints;

  LbTileMap *phi, *labels;
  LbSnapshot *device_snapshot; /* in their place */
  LbTileMap *sketches[LB_N_SKETCHES];

  GArray *swatches; /* of LbSwatch */
  LbColor default_color;
  LbLabel selected;
  double fill_opacity;
} LbCanvasDrawing;

typedef struct _LbRenderer LbRenderer;

LbRenderer *lb_renderer_new (GError **error);
void lb_renderer_free (LbRenderer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbRenderer, lb_renderer_free)

/* Call this when anything but the contents of the maps or the snapshot has changed. */
void lb_renderer_invalidate (LbRenderer *self);
/* Fills the bound framebuffer. A snapshot that cannot be shared gives LB_ERROR_DEVICE_MEMORY. */
gboolean lb_renderer_draw (LbRenderer *self, const LbViewport *viewport,
                           const LbCanvasDrawing *drawing, GError **error);
/* The same, but the picture stays with the renderer. @damage gets the pixels that have changed,
 * counted from the top left. */
gboolean lb_renderer_update (LbRenderer *self, const LbViewport *viewport,
                             const LbCanvasDrawing *drawing, LbBox *damage, GError **error);
/* Copies such a @box of the last picture, with a premultiplied 0xAARRGGBB for each pixel. */
void lb_renderer_read (LbRenderer *self, LbBox box, guint32 *argb);
/* Whether parts were drawn in haste, and drawing again would improve them. */
gboolean lb_renderer_has_drafts (const LbRenderer *self);

/* What @viewport shows, however large, is exported in tiles. Each fills its part of @rgb, an 8-bit
 * picture of the viewport's size. The density only thickens the lines. */
int lb_count_export_tiles (const LbViewport *viewport);
gboolean lb_renderer_export_tile (LbRenderer *self, const LbViewport *viewport,
                                  const LbCanvasDrawing *drawing, int tile, guint8 *rgb,
                                  GError **error);
