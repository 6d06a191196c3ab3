#include "viewport.h"

#define MAX_SCALE 256.0
#define MIN_PICTURE_SIZE 48.0
/* Axes that are nearer to parallel would leave nothing to see. */
#define MAX_COSINE 0.99

int
lb_main_axis (const double direction[3])
{
  int best = fabs (direction[1]) > fabs (direction[0]);
  return fabs (direction[2]) > fabs (direction[best]) ? 2 : best;
}

/* Left and posterior point right or down, and superior points up. */
static void
turn_upright (LbViewport *self, const LbGeometry *geometry)
{
  int main_axes[2];
  for (int i = 0; i < 2; i++)
    {
      const double *direction = geometry->direction[self->axes[i]];
      main_axes[i] = lb_main_axis (direction);
      if ((direction[main_axes[i]] < 0) != (main_axes[i] == 2))
        self->aspect[i] *= -1;
    }
  self->transposed = main_axes[0] > main_axes[1];
}

void
lb_viewport_set_image (LbViewport *self, const LbImageInfo *info, LbAxis axis)
{
  const int sizes[] = { info->extent.width, info->extent.height, info->extent.depth };
  const LbGeometry *geometry = &info->geometry;

  self->slice = (LbSlice){ axis, CLAMP (self->slice.index, 0, sizes[axis] - 1) };
  self->axes[0] = axis == LB_AXIS_X ? LB_AXIS_Y : LB_AXIS_X;
  self->axes[1] = axis == LB_AXIS_Z ? LB_AXIS_Y : LB_AXIS_Z;
  self->transposed = FALSE;

  double sides[] = { geometry->spacing[self->axes[0]], geometry->spacing[self->axes[1]] };
  double cosine = lb_dot (geometry->direction[self->axes[0]], geometry->direction[self->axes[1]]);
  cosine = fabs (cosine) > 1e-4 && fabs (cosine) < MAX_COSINE ? cosine : 0;
  self->shear = cosine * sides[1] / sides[0];
  self->uneven = self->axes[1] == LB_AXIS_Z ? geometry->uneven : NULL;
  sides[1] *= sqrt (1 - cosine * cosine);
  for (int i = 0; i < 2; i++)
    {
      self->size[i] = sizes[self->axes[i]];
      self->aspect[i] = sides[i] / MIN (sides[0], sides[1]);
    }
  if (info->geometry.has_orientation && info->extent.depth > 1)
    turn_upright (self, &info->geometry);
}

static double
view_length (const LbViewport *self, int axis)
{
  return (axis == 0) != self->transposed ? self->width : self->height;
}

/* Shear moves the rows about this point, so it stays the picture's middle. */
static LbSlicePoint
middle (const LbViewport *self)
{
  return (LbSlicePoint){ self->size[0] / 2.0, lb_slices_depth (self->uneven, self->size[1]) / 2 };
}

static double
straight_size (const LbViewport *self, int axis)
{
  double height = 2 * middle (self).v;
  return axis == 0 ? self->size[0] + fabs (self->shear) * height : height;
}

static double
picture_length (const LbViewport *self, int axis)
{
  return straight_size (self, axis) * fabs (self->aspect[axis]);
}

void
lb_viewport_fit (LbViewport *self, double margin)
{
  self->scale = G_MAXDOUBLE;
  for (int i = 0; i < 2; i++)
    {
      double room = MAX (view_length (self, i) - 2 * margin, 1);
      self->scale = MIN (self->scale, room / picture_length (self, i));
    }
  self->centre = middle (self);
}

void
lb_viewport_enclose (LbViewport *self, int size)
{
  double longest = MAX (picture_length (self, 0), picture_length (self, 1));
  self->scale = MIN (MAX (floor (size / longest), 1), LB_MAX_SIDE / longest);
  self->density = (int) CLAMP (longest / (2 * size), 1, 8);
  self->width = (int) MAX (picture_length (self, self->transposed) * self->scale, 1);
  self->height = (int) MAX (picture_length (self, !self->transposed) * self->scale, 1);
  self->centre = middle (self);
}

void
lb_viewport_zoom (LbViewport *self, double scale, LbScreenPoint anchor)
{
  double least = MIN_PICTURE_SIZE / MAX (picture_length (self, 0), picture_length (self, 1));
  least = MIN (least, 1.0 / self->density);

  /* Without the rounding of to_screen(), which would add up over the steps of a pinch. */
  double before = self->scale;
  self->scale = CLAMP (scale, MIN (least, before), MAX (MAX_SCALE, before));
  double growth = self->scale / before - 1;
  lb_viewport_pan (self, (self->width / 2.0 - anchor.x) * growth,
                   (self->height / 2.0 - anchor.y) * growth);
}

static double
pan_axis (const LbViewport *self, int axis, double centre, double distance)
{
  double slack = 0.45 * view_length (self, axis) / lb_viewport_pixel_size (self, axis);
  centre -= distance / (self->aspect[axis] * self->scale);
  return CLAMP (centre, -slack, (axis == 0 ? self->size[0] : straight_size (self, 1)) + slack);
}

void
lb_viewport_pan (LbViewport *self, double dx, double dy)
{
  self->centre.u = pan_axis (self, 0, self->centre.u, self->transposed ? dy : dx);
  self->centre.v = pan_axis (self, 1, self->centre.v, self->transposed ? dx : dy);
}

/* On a whole screen pixel, so that at 1:1 no pixel is blurred. */
static double
origin (const LbViewport *self, int axis)
{
  double centre = axis == 0 ? self->centre.u : self->centre.v;
  double exact = view_length (self, axis) / 2 - centre * self->aspect[axis] * self->scale;
  return round (exact * self->density) / self->density;
}

LbSlicePoint
lb_viewport_straighten (const LbViewport *self, LbSlicePoint point)
{
  double v = lb_slices_depth (self->uneven, point.v);
  return (LbSlicePoint){ point.u + self->shear * (v - middle (self).v), v };
}

LbScreenPoint
lb_viewport_to_screen (const LbViewport *self, LbSlicePoint point)
{
  point = lb_viewport_straighten (self, point);
  double u = origin (self, 0) + point.u * self->aspect[0] * self->scale;
  double v = origin (self, 1) + point.v * self->aspect[1] * self->scale;
  return self->transposed ? (LbScreenPoint){ v, u } : (LbScreenPoint){ u, v };
}

LbSlicePoint
lb_viewport_to_slice (const LbViewport *self, LbScreenPoint point)
{
  double u = self->transposed ? point.y : point.x;
  double v = self->transposed ? point.x : point.y;
  u = (u - origin (self, 0)) / (self->aspect[0] * self->scale);
  v = (v - origin (self, 1)) / (self->aspect[1] * self->scale);
  return (LbSlicePoint){ u - self->shear * (v - middle (self).v),
                         lb_slices_at_depth (self->uneven, v) };
}

double
lb_viewport_pixel_size (const LbViewport *self, int axis)
{
  return fabs (self->aspect[axis]) * self->scale;
}

gboolean
lb_viewport_to_voxel (const LbViewport *self, LbSlicePoint point, int voxel[3])
{
  voxel[self->slice.axis] = self->slice.index;
  voxel[self->axes[0]] = (int) CLAMP (point.u, 0, self->size[0] - 1);
  voxel[self->axes[1]] = (int) CLAMP (point.v, 0, self->size[1] - 1);
  return point.u >= 0 && point.v >= 0 && point.u < self->size[0] && point.v < self->size[1];
}

LbBox
lb_viewport_visible (const LbViewport *self)
{
  LbSlicePoint low = { INFINITY, INFINITY }, high = { -INFINITY, -INFINITY };
  for (int corner = 0; corner < 4; corner++)
    {
      LbScreenPoint on_screen = { corner & 1 ? self->width : 0, corner & 2 ? self->height : 0 };
      LbSlicePoint at = lb_viewport_to_slice (self, on_screen);
      low = (LbSlicePoint){ MIN (low.u, at.u), MIN (low.v, at.v) };
      high = (LbSlicePoint){ MAX (high.u, at.u), MAX (high.v, at.v) };
    }
  int left = (int) CLAMP (low.u, 0, self->size[0] - 1);
  int top = (int) CLAMP (low.v, 0, self->size[1] - 1);
  int right = (int) CLAMP (high.u, 0, self->size[0] - 1);
  int bottom = (int) CLAMP (high.v, 0, self->size[1] - 1);
  return (LbBox){ left, top, 0, right - left + 1, bottom - top + 1, 1 };
}

void
lb_viewport_frame (const LbViewport *self, LbBox box, LbScreenPoint *low, LbScreenPoint *high)
{
  *low = (LbScreenPoint){ INFINITY, INFINITY };
  *high = (LbScreenPoint){ -INFINITY, -INFINITY };
  for (int corner = 0; corner < 4; corner++)
    {
      LbSlicePoint on_slice = { box.x + (corner & 1 ? box.width : 0),
                                box.y + (corner & 2 ? box.height : 0) };
      LbScreenPoint at = lb_viewport_to_screen (self, on_slice);
      *low = (LbScreenPoint){ MIN (low->x, at.x), MIN (low->y, at.y) };
      *high = (LbScreenPoint){ MAX (high->x, at.x), MAX (high->y, at.y) };
    }
}

LbBox
lb_viewport_box_on_slice (const LbViewport *self, LbBox box)
{
  const int start[] = { box.x, box.y, box.z }, length[] = { box.width, box.height, box.depth };
  int into = self->slice.index - start[self->slice.axis];
  if (into < 0 || into >= length[self->slice.axis])
    return (LbBox){ 0 };

  int u = self->axes[0], v = self->axes[1];
  return (LbBox){ start[u], start[v], 0, length[u], length[v], 1 };
}

LbBox
lb_viewport_box_in_image (const LbViewport *self, LbBox box)
{
  int start[3] = { 0 }, length[3] = { 1, 1, 1 };
  start[self->slice.axis] = self->slice.index;
  start[self->axes[0]] = box.x;
  start[self->axes[1]] = box.y;
  length[self->axes[0]] = box.width;
  length[self->axes[1]] = box.height;
  return (LbBox){ start[0], start[1], start[2], length[0], length[1], length[2] };
}
