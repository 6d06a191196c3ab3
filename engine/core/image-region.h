/* Pixels by region and level: how to ask for a part of an image without knowing how it is held. */
#pragma once

#include "core/image.h"

#define LB_MAX_LEVEL 20
/* The longest side of a slide's overview. */
#define LB_OVERVIEW_SIZE 2048

/* A part of an image, seen at some scale. Zeroed, it is no part. */
typedef struct
{
  LbBox box; /* in full-size pixels */
  int scale; /* how many of those lie along the side of one of its own */
} LbPortion;

static inline LbExtent
lb_portion_extent (LbPortion self)
{
  return (LbExtent){ LB_CEIL_DIV (self.box.width, self.scale),
                     LB_CEIL_DIV (self.box.height, self.scale), self.box.depth };
}

static inline gboolean
lb_portion_equal (LbPortion a, LbPortion b)
{
  return memcmp (&a, &b, sizeof a) == 0;
}

/* From a box of its own pixels to full-size ones. Its last row and column may be narrower. */
LbBox lb_portion_enlarge (LbPortion self, LbBox box);
/* The least portion of @whole that covers @box and lies on the grid of @scale. */
LbPortion lb_portion_around (LbBox box, int scale, LbExtent whole);
/* The whole image, at the least power of two that leaves no side longer than @size. */
LbPortion lb_portion_overview (LbExtent whole, int size);
/* Its own, with a geometry that puts it where it lies in @whole. */
LbImageInfo lb_portion_describe (LbPortion self, const LbImageInfo *whole);

/* @region, which is in full-size pixels and lies in the image, at every time point. At @level n, a
 * pixel is the mean of a square of 2^n, or of what the region has left of one; slices are never
 * merged. The result's geometry puts it where it lay. The whole image at level 0 is not copied. */
LbImage *lb_image_read_region (LbImage *self, LbBox region, int level, GError **error);
