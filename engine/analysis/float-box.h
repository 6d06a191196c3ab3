/* A box of the image as packed floats: the scratch space for work around one object. */
#pragma once

#include "analysis/region.h"

typedef struct
{
  LbBox box;
  gsize count;
  float *values;
} LbFloatBox;

/* @inside on the pixels of @region, which lies in @box or is NULL, and @outside elsewhere. Without
 * memory its box is empty and its values are NULL: see lb_memory_mark(). */
LbFloatBox lb_float_box_new (LbBox box, const LbRegion *region, float inside, float outside);
void lb_float_box_fill (LbFloatBox *self, const LbRegion *region, float value);
void lb_float_box_clear (LbFloatBox *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbFloatBox, lb_float_box_clear)

static inline gboolean
lb_box_has_pixel (LbBox box, int x, int y, int z)
{
  return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height && z >= box.z
         && z < box.z + box.depth;
}

/* The place of a pixel of the image among the packed ones of @box. */
static inline gsize
lb_box_offset (LbBox box, int x, int y, int z)
{
  return ((gsize) (z - box.z) * box.height + (y - box.y)) * box.width + (x - box.x);
}

/* The size of a pixel along each axis, with the finest axis of @extent as 1. @spacing may be NULL.
 */
void lb_relative_steps (const double *spacing, LbExtent extent, double steps[3]);
/* @box and all that lies within @distance of it, cut to @within. */
LbBox lb_box_surround (LbBox box, double distance, const double steps[3], LbBox within);

/* Turns 0 on some pixels and INFINITY elsewhere into the distance to the nearest of them. */
void lb_float_box_distance (LbFloatBox *self, const double steps[3]);
/* Close to a Gaussian, at a cost that does not depend on @sigma. The border repeats. */
void lb_float_box_blur (LbFloatBox *self, double sigma, const double steps[3]);

/* The pixels whose value is above @level. */
LbRegion *lb_float_box_above (const LbFloatBox *self, float level, LbLabel label);

/* For each pixel of @region, the distance to the nearest one of @within that is not. The patch is
 * the region's box and a margin. */
LbFloatBox lb_region_depth (const LbRegion *region, LbBox within, const double steps[3]);

/* Paints what lies deeper in @piece than @share of its depth, and than @least where that leaves
 * enough. Returns its depth. */
float lb_region_paint_core (const LbRegion *piece, const double steps[3], double share,
                            double least, LbTileMap *cores);
