/* Finds a fill value: one that stands for "no data" along an image's border, far from all real
 * values, such as the 0 round a registered scan or the -9999 of a map. */
#pragma once

#include "core/image.h"

typedef struct
{
  double value;
  double low, high; /* of the other values, outliers aside; low is below high */
  gboolean
      is_ground; /* the rest is a small, rounded part of the image: perhaps one masked object */
} LbFill;

/* FALSE where @channel has none. The cost does not grow with the image. */
gboolean lb_find_fill (const LbImage *image, int channel, LbFill *fill);

/* The pixel of that number in an even spread over @box, which falls in step with no pattern. */
void lb_place_probe (LbBox box, int probe, int at[3]);
