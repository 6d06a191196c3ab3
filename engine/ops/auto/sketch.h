/* An outline as the network gives it: a square of logits, stretched over a box of the image. */
#pragma once

#include "core/geometry.h"
#include "ops/auto/raster.h"

typedef struct
{
  LbBox box;
  int side;
  float *logits; /* positive inside */
} LbAutoSketch;

/* At a place in the image, where the first pixel's middle is (0.5, 0.5). */
static inline float
lb_auto_sketch_logit (const LbAutoSketch *self, float x, float y)
{
  float side = (float) self->side;
  float u = (x - (float) self->box.x) * side / (float) self->box.width,
        v = (y - (float) self->box.y) * side / (float) self->box.height;
  if (!(u >= 0 && u < side && v >= 0 && v < side))
    return -LB_AUTO_CERTAIN;

  u = CLAMP (u - 0.5F, 0, side - 1.001F);
  v = CLAMP (v - 0.5F, 0, side - 1.001F);
  const float *above = self->logits + (gsize) v * self->side + (gsize) u,
              *below = above + self->side;
  u -= (float) (int) u;
  v -= (float) (int) v;
  float logit =
      (1 - v) * (above[0] + u * (above[1] - above[0])) + v * (below[0] + u * (below[1] - below[0]));
  return CLAMP (logit, -LB_AUTO_CERTAIN, LB_AUTO_CERTAIN);
}
