/* Pixels by region and level: how to ask for a part of an image without knowing how it is held. */
#pragma once

#include "core/image.h"

#define LB_MAX_LEVEL 20

/* @region, which is in full-size pixels and lies in the image, at every time point. At @level n, a
 * pixel is the mean of a square of 2^n, or of what the region has left of one; slices are never
 * merged. The result's geometry puts it where it lay. The whole image at level 0 is not copied. */
LbImage *lb_image_read_region (LbImage *self, LbBox region, int level, GError **error);
