/* The edge indicator of an image's grey, 1 / (1 + |gradient|²): one float for each pixel. */
#pragma once

#include "ops/job.h"

/* A pixel's grey is (value - offset) * gain, where the value of a colour is 0.299 R + 0.587 G +
 * 0.114 B, and that of other channels is their mean. */
typedef struct
{
  double offset, gain;
} LbGreyScale;

#define LB_GREY_AS_STORED ((LbGreyScale){ 0, 1 })

/* How far the Gaussian reaches from its centre, in pixels. */
static inline int
lb_gaussian_reach (double sigma)
{
  return sigma > 0 ? (int) ceil (3 * sigma) : 0;
}

/* The edge indicator of the image's grey over @box, with the values that the whole image would
 * give there. Beside its result it needs little memory: it works in chunks, waits between them and
 * heeds a cancel. */
LbBuffer *lb_edge_indicator (LbJob *job, const LbImage *image, LbBox box, LbGreyScale scale,
                             double sigma, GError **error);

/* The same for the whole image, in host memory, so that it need not fit on the device. */
LbImage *lb_edge_image (LbJob *job, const LbImage *image, LbGreyScale scale, double sigma,
                        GError **error);
