/* Reads an image of any type and channels as colours of about unit spread. */
#pragma once

#include "compute/queue.h"
#include "ops/auto/clipping.h"
#include "ops/auto/grid.h"

typedef struct
{
  const LbImage *image;
  LbBuffer *channels; /* of AutoChannel */
  float noise;        /* the variance of one pixel's colour along any one direction */
} LbAutoSampler;

/* Fits the colours to @box. The pixels in @prompt_pixels, of int[3], are never taken for outliers.
 */
void lb_auto_sampler_init (LbAutoSampler *self, LbQueue *queue, const LbImage *image,
                           const LbAutoClipping *clipping, LbBox box, GArray *prompt_pixels);
void lb_auto_sampler_clear (LbAutoSampler *self);

/* Fills @colors with the colour of each cell. The samples cross to the device in slabs. */
void lb_auto_sampler_gather (const LbAutoSampler *self, LbQueue *queue, const LbAutoGrid *grid,
                             LbBuffer *colors);
