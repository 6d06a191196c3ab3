/* The separable Gaussian between two cutouts. */
#pragma once

#include "ops/filters/cutout.h"

#define LB_MAX_SIGMA 1000.0

/* What the passes compute in, and hold between them. */
LbSampleType lb_blur_working_type (LbSampleType type);
/* The memory that the weights of a pass take. */
gsize lb_blur_tap_bytes (double sigma);

/* Fills @area of @target. The edge of @source counts as the image's border. It waits between
 * bands. */
gboolean lb_blur (LbQueue *queue, LbJob *job, const LbCutout *source, const LbCutout *target,
                  LbBox area, const double sigma[3], GError **error);
