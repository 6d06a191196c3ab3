/* Keeps an image's clipping, and the colours and superpixels of its last crops, from one stroke to
 * the next. What comes from the cache is, to the bit, what would have been computed. */
#pragma once

#include "ops/auto/sampler.h"
#include "ops/auto/superpixels.h"

/* lb_auto_find_clipping(), once for each @cache. It may be NULL. */
void lb_auto_cache_find_clipping (GObject *cache, const LbImage *image, LbAutoClipping *clipping);

/* What a crop knows of the image alone. */
typedef struct
{
  LbImage *image;
  LbDevice *device;
  LbAutoGrid grid;
  LbAutoSampler sampler;

  LbBuffer *raw_colors, *colors;            /* on the device; NULL until they are sampled */
  LbBuffer *color_memory, *gradient_memory; /* the raster's */
  LbAutoGrowth growths[LB_AUTO_PARTITIONS][LB_AUTO_MOST_BANDS];
} LbAutoSamples;

typedef struct
{
  LbImage *image;
  LbDevice *device;
  const LbAutoGrid *grid;
  const LbAutoClipping *clipping;
  GArray *prompt_pixels; /* as the sampler takes them */
} LbAutoSampling;

/* Takes them out of @cache, which may be NULL, or else fits a sampler for new ones. */
LbAutoSamples *lb_auto_cache_take (GObject *cache, const LbAutoSampling *sampling);
/* Takes @samples, whose buffers must be complete. */
void lb_auto_cache_put (GObject *cache, LbAutoSamples *samples);
void lb_auto_samples_free (LbAutoSamples *self);
