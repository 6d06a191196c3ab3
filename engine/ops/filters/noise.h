/* Immerkær's estimate of the noise's standard deviation. */
#pragma once

#include "ops/filters/cutout.h"

/* Fills @sigma with a value for each channel of the first time point. Windows that hold a
 * non-finite sample are left out; a channel with no window left, as in an image under 3×3, gives 0.
 */
gboolean lb_noise_estimate (LbJob *job, const LbImage *image, double *sigma, GError **error);

/* The device's part of that: a buffer with the total and the count, for each channel, of the
 * windows centred on @area. Unless it is on the CPU, @source starts a column before @area. */
LbBuffer *lb_noise_reduce (LbQueue *queue, const LbCutout *source, LbBox area);
