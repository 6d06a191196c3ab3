/* Reads an image of any type and channels as colours of about unit spread. */
#pragma once

#include "compute/queue.h"
#include "core/range.h"
#include "ops/auto/clipping.h"
#include "ops/auto/grid.h"

/* What a channel was fitted to. */
typedef struct
{
  LbAutoClipping clipping;
  LbRange probed, prompted; /* its values, without and with the prompts' */
} LbAutoChannelBasis;

typedef struct
{
  const LbImage *image;
  LbAutoChannelBasis *bases; /* one for each channel */
  gpointer fitted;           /* an AutoChannel for each */
  LbBuffer *channels;        /* those on the device, once it has gathered */
  LbBuffer *kept;            /* the samples of the kept box, on the device; or NULL */
  LbBox kept_box;
  float noise; /* the variance of one pixel's colour along any one direction */
} LbAutoSampler;

/* Fits the colours to @box. The pixels in @prompt_pixels, of int[3], are never taken for outliers.
 */
void lb_auto_sampler_init (LbAutoSampler *self, const LbImage *image,
                           const LbAutoClipping *clipping, LbBox box, GArray *prompt_pixels);
void lb_auto_sampler_clear (LbAutoSampler *self);
/* Whether fitting it to the same box with these would give the same. */
gboolean lb_auto_sampler_suits (const LbAutoSampler *self, const LbAutoClipping *clipping,
                                GArray *prompt_pixels);

/* Leaves the samples of @box on the device, if it has ample room. Call it before gathering. */
void lb_auto_sampler_keep (LbAutoSampler *self, LbQueue *queue, LbBox box);
/* Fills @colors with the colour of each cell. Samples that were not kept cross in slabs. */
void lb_auto_sampler_gather (LbAutoSampler *self, LbQueue *queue, const LbAutoGrid *grid,
                             LbBuffer *colors);
