/* A buffer that holds a box of an image. Where the device shares the host's memory, the cutout of
 * an image is the whole image, and nothing is copied. */
#pragma once

#include "ops/job.h"

/* As the kernels' parameters call it. Kernels cannot include the engine, so they have a copy. */
typedef LbBox CutoutBox;

typedef struct
{
  LbBuffer *buffer;
  LbBox box;
  int channels;
  LbSampleType type;
} LbCutout;

LbCutout lb_cutout_alloc (LbQueue *queue, LbBox box, int channels, LbSampleType type);
/* Holds at least @box, for reading. What lies right of the image is padding, and holds zeros. */
LbCutout lb_cutout_upload (LbQueue *queue, const LbImage *image, LbBox box);
/* Holds at least @box of @result, an image that is still being filled. */
LbCutout lb_cutout_alloc_for (LbQueue *queue, LbImage *result, LbBox box);
/* Brings @area of such a cutout to its image. */
void lb_cutout_download (LbQueue *queue, const LbCutout *cutout, LbImage *result, LbBox area);
void lb_cutout_clear (LbCutout *cutout);

/* What to launch over @area for a kernel that takes a sample at a time, and on the CPU a row. */
LbExtent lb_sample_items (LbQueue *queue, LbBox area, int channels);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbCutout, lb_cutout_clear)
