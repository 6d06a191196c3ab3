/* The textures of a slide's pictures and of its objects. Each is an ordinary image or map, which is
 * put in its place by a viewport of its own. */
#pragma once

#include "map-textures.h"
#include "picture-layer.h"
#include "renderer.h"

/* Zeroed, it shows nothing. */
typedef struct
{
  LbPictureLayer *pictures[LB_N_SLIDE_PICTURES];
  gboolean shows[LB_N_SLIDE_PICTURES];
  LbMapTextures objects;
} LbSlideLayers;

void lb_slide_layers_clear (LbSlideLayers *self);
/* Returns whether anything changed. */
gboolean lb_slide_layers_update (LbSlideLayers *self, const LbViewport *viewport,
                                 const LbSlideDrawing *drawing, int channel, double least_size,
                                 gint64 deadline);
gboolean lb_slide_layers_have_drafts (const LbSlideLayers *self);
/* The pictures alone. */
gboolean lb_slide_layers_draw (LbSlideLayers *self, LbContrast contrast, GError **error);
