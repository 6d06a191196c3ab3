#include "viewport.h"

#define MAX_SCALE 256.0
#define MIN_PICTURE_SIZE 48.0
/* On the screen. Half of it is the least that the picture layer shows without reducing it. */
#define MOST_LEVEL_PIXEL 1.33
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

LbSlicePoint
lb_viewport_enlarge (const LbViewport *self, LbSlicePoint point)
{
  int scale = MAX (self->portion.scale, 1);
  return (LbSlicePoint){ self->portion.box.x + point.u * scale,
                         self->portion.box.y + point.v * scale };
}

LbViewport
lb_viewport_of_portion (const LbViewport *self, LbPortion portion)
{
  LbViewport other = *self;
  LbSlicePoint centre = lb_viewport_enlarge (self, self->centre);
  LbExtent extent = lb_portion_extent (portion);
  other.portion = portion;
  other.size[0] = extent.width;
  other.size[1] = extent.height;
  other.scale = self->scale / MAX (self->portion.scale, 1) * portion.scale;
  other.centre = (LbSlicePoint){ (centre.u - portion.box.x) / portion.scale,
                                 (centre.v - portion.box.y) / portion.scale };
  return other;
}

LbViewport
lb_viewport_of_whole (const LbViewport *self)
{
  if (self->portion.scale == 0)
    return *self;
  LbViewport whole = lb_viewport_of_portion (self, (LbPortion){ lb_box_whole (self->whole), 1 });
  whole.portion = (LbPortion){ 0 };
  return whole;
}

LbPortion
lb_viewport_get_seen (const LbViewport *self)
{
  LbViewport whole = lb_viewport_of_whole (self);
  int scale = 1, most = lb_portion_overview (self->whole, LB_OVERVIEW_SIZE).scale;
  while (scale < most && 2 * scale * whole.scale * whole.density <= MOST_LEVEL_PIXEL)
    scale *= 2;
  return (LbPortion){ lb_viewport_visible (&whole), scale };
}

/* Takes over a change that was made to lb_viewport_of_whole(). */
static void
follow_whole (LbViewport *self, const LbViewport *whole)
{
  *self = self->portion.scale > 0 ? lb_viewport_of_portion (whole, self->portion) : *whole;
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
  LbViewport whole = lb_viewport_of_whole (self);
  whole.scale = G_MAXDOUBLE;
  for (int i = 0; i < 2; i++)
    {
      double room = MAX (view_length (&whole, i) - 2 * margin, 1);
      whole.scale = MIN (whole.scale, room / picture_length (&whole, i));
    }
  whole.centre = middle (&whole);
  follow_whole (self, &whole);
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
  LbViewport whole = lb_viewport_of_whole (self);
  double least = MIN_PICTURE_SIZE / MAX (picture_length (&whole, 0), picture_length (&whole, 1));
  int side = MAX (self->portion.scale, 1);
  least = side * MIN (least, 1.0 / self->density);

  /* Without the rounding of to_screen(), which would add up over the steps of a pinch. */
  double before = self->scale;
  self->scale = CLAMP (scale, MIN (least, before), MAX (side * MAX_SCALE, before));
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
  LbViewport whole = lb_viewport_of_whole (self);
  whole.centre.u = pan_axis (&whole, 0, whole.centre.u, self->transposed ? dy : dx);
  whole.centre.v = pan_axis (&whole, 1, whole.centre.v, self->transposed ? dx : dy);
  follow_whole (self, &whole);
}

/* On a whole screen pixel, so that at 1:1 no pixel is blurred. On a slide that holds for the corner
 * of the whole, so that its portions meet exactly. */
static double
origin (const LbViewport *self, int axis)
{
  double centre = axis == 0 ? self->centre.u : self->centre.v;
  double offset = (double) (axis == 0 ? self->portion.box.x : self->portion.box.y)
                  / MAX (self->portion.scale, 1);
  double exact =
      view_length (self, axis) / 2 - (centre + offset) * self->aspect[axis] * self->scale;
  return round (exact * self->density) / self->density + offset * self->aspect[axis] * self->scale;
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
