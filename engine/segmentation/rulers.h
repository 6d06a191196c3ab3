/* Lengths that the user has measured, and that stay on the picture. */
#pragma once

#include "core/geometry.h"

#define LB_MAX_RULERS 1000

typedef struct
{
  int time_point;
  int axis;          /* it lies in the middle of a slice across this one */
  double ends[2][3]; /* voxel (0, 0, 0) covers the cube from 0 to 1 */
} LbRuler;

static inline int
lb_ruler_get_slice (const LbRuler *self)
{
  return (int) self->ends[0][self->axis];
}

static inline gboolean
lb_ruler_lies_in (const LbRuler *self, int time_point, int axis, int slice)
{
  return self->time_point == time_point && self->axis == axis && lb_ruler_get_slice (self) == slice;
}

/* In the geometry's unit, and true in tilted and uneven slices. */
double lb_ruler_get_length (const LbRuler *self, const LbGeometry *geometry);
/* Whether it lies in one slice of such an image. Its ends may stick out, within reason. */
gboolean lb_ruler_fits (const LbRuler *self, LbExtent extent, int n_time_points);

/* A list is a GArray of LbRuler that is replaced, never changed. These return a new one. */
GArray *lb_rulers_new (void);
/* With @count rulers from @added in place of the @n_removed from @index on. */
GArray *lb_rulers_splice (const GArray *rulers, guint index, guint n_removed, const LbRuler *added,
                          guint count);
/* For planes that are dealt out anew, from @old_depth to @depth for each time point. Only the
 * rulers that lie in such a plane are left. */
GArray *lb_rulers_share_out (const GArray *rulers, int old_depth, int depth);
