/* Immerkær's estimate of the noise's standard deviation. */
#pragma once

#include "ops/job.h"

/* Fills @sigma with a value for each channel of the first frame. Windows that hold a non-finite
 * sample are left out; a channel with no window left, as in an image under 3×3, gives 0. */
gboolean lb_noise_estimate (LbJob *job, const LbImage *image, double *sigma, GError **error);
