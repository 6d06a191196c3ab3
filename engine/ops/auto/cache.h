/* Keeps the colours and superpixels of an image's last crops from one stroke to the next. What
 * comes from the cache is, to the bit, what would have been computed. */
#pragma once

#include "ops/auto/sampler.h"
#include "ops/auto/superpixels.h"

/* What a crop knows of the image alone. */
typedef struct
{
  LbImage *image;
  LbDevice *device;
  LbAutoGrid grid;
  GBytes *fit; /* of the sampler */

  LbBuffer *raw_colors, *colors;            /* on the device; NULL until they are sampled */
  LbBuffer *color_memory, *gradient_memory; /* the raster's */
  LbAutoGrowth growths[LB_AUTO_PARTITIONS][LB_AUTO_MOST_BANDS];
} LbAutoSamples;

/* Takes them out of @cache, which may be NULL, or else makes empty ones. */
LbAutoSamples *lb_auto_cache_take (GObject *cache, const LbAutoSampler *sampler,
                                   const LbAutoGrid *grid, LbDevice *device);
/* Takes @samples, whose buffers must be complete. */
void lb_auto_cache_put (GObject *cache, LbAutoSamples *samples);
void lb_auto_samples_free (LbAutoSamples *self);
