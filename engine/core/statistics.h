/* Summaries of an image's first time point. NaN and infinite samples are left out. */
#pragma once

#include "core/image.h"

#define LB_ALL_CHANNELS (-1)

typedef struct
{
  double min, max, mean; /* 0 where count is 0 */
  gsize count;
} LbStatistics;

LbStatistics lb_image_statistics (const LbImage *image, int channel);

/* In rising order. None may be NaN. */
void lb_sort_doubles (double *values, gsize count);
/* The value that sorting would put at @rank, found far sooner. It shuffles them. */
double lb_select_double (double *values, gsize count, gsize rank);

/* The values at @fractions (0 to 1) of the sorted samples, estimated from an even spread of some
 * 65,000 of them, so the cost does not grow with the image. */
void lb_image_quantiles (const LbImage *image, int channel, const double *fractions, int count,
                         double *values);
