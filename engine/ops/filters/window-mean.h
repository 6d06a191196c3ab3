/* The masked mean between two cutouts, by the quickest form that the device has for them. */
#pragma once

#include "ops/filters/chunks.h"
#include "ops/filters/cutout.h"

typedef struct
{
  const LbImageInfo *image;
  int radius;
  gboolean is_masked;
} LbWindowMean;

/* How to cut @area into chunks. */
LbChunkPlan lb_window_mean_plan (const LbWindowMean *self, LbQueue *queue, LbBox area);

/* The boxes that the source and the mask, and the target, must hold for a chunk. */
void lb_window_mean_get_boxes (const LbWindowMean *self, LbQueue *queue, LbBox area, LbBox reach,
                               LbBox *source, LbBox *target);

/* Fills @area of @target. @mask holds 1 or 0 for each sample, or is @source where there is none. */
gboolean lb_window_mean_run (const LbWindowMean *self, LbJob *job, const LbCutout *source,
                             const LbCutout *mask, const LbCutout *target, LbBox area,
                             GError **error);
