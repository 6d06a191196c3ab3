/* Fields: one float for each pixel of a box, packed, on a queue's device. The models start here.
 *
 * The functions that take a queue only add work to it: its next wait reports a failure, and until
 * then a buffer may be NULL. */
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

/* The grey of @box. A non-finite pixel takes the mean of its finite neighbours, or failing that
 * the image's median, so a field is finite and does not depend on the box. */
LbBuffer *lb_field_from_image (LbQueue *queue, const LbImage *image, LbBox box, LbGreyScale scale);

/* A new field: the Gaussian of @field, with a sigma in pixels for each of x, y and z. It holds one
 * more field while it works. */
LbBuffer *lb_field_blur (LbQueue *queue, LbBuffer *field, LbExtent extent, const double sigma[3]);

/* A new field: 1 / (1 + |gradient|²) of @field. */
LbBuffer *lb_field_edges (LbQueue *queue, LbBuffer *field, LbExtent extent);

/* The edge indicator of the image's grey over @box, with the values that the whole image would
 * give there. Beside its result it needs little memory: it works in chunks, waits between them and
 * heeds a cancel. */
LbBuffer *lb_edge_indicator (LbJob *job, const LbImage *image, LbBox box, LbGreyScale scale,
                             double sigma, GError **error);

/* The same for the whole image, in host memory, so that it need not fit on the device. */
LbImage *lb_edge_image (LbJob *job, const LbImage *image, LbGreyScale scale, double sigma,
                        GError **error);
