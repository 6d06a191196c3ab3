/* The image on the working grid, where a typical object is at most some twenty pixels wide, and
 * smoothed at scales that follow that width. All lengths are in the grid's finest pixel side. */
#pragma once

#include "analysis/find/levels.h"
#include "analysis/region-tools.h"
#include "ops/job.h"

#define LB_N_SCALES 5

typedef struct
{
  LbExtent image_extent, extent;
  gsize count;
  int dimensions;
  double steps[3];
  double diameter; /* of a typical object */
  double shrink;   /* the image's finest pixel side, on this grid */

  double sigmas[LB_N_SCALES];
  float *brightness[LB_N_SCALES];
  float *slope;      /* of the finest brightness */
  float *texture[2]; /* the slope, smoothed less and more */
  float *tint[2][2]; /* red against green, and yellow against blue, likewise; NULL if grey */
} LbScaleSpace;

/* @diameter is in the image's finest pixel side. */
LbScaleSpace *lb_scale_space_new (const LbImage *image, const LbLevels *levels, double diameter,
                                  LbJob *job, GError **error);
void lb_scale_space_free (LbScaleSpace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbScaleSpace, lb_scale_space_free)

static inline gsize
lb_scale_space_index (const LbScaleSpace *self, int x, int y, int z)
{
  return ((gsize) z * self->extent.height + y) * self->extent.width + x;
}

/* A plane of the grid, for the functions of float boxes. */
static inline LbFloatBox
lb_scale_space_box (const LbScaleSpace *self, float *plane)
{
  return (LbFloatBox){ lb_box_whole (self->extent), self->count, plane };
}
