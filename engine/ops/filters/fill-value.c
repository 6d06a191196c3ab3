#include "ops/filters/fill-value.h"

#include "core/statistics.h"

#define N_PROBES 4096
#define FEWEST_PROBES 32
/* A fill lies beyond the middle 98 % of the other values by this share of their range. */
#define LEAST_GAP 0.5

/* By the additive recurrence. */
void
lb_place_probe (LbBox box, int probe, int at[3])
{
  static const double strides[3] = { 0.8191725134, 0.6710436067, 0.5497004779 };
  const int first[3] = { box.x, box.y, box.z }, size[3] = { box.width, box.height, box.depth };

  for (int axis = 0; axis < 3; axis++)
    {
      double turns = 0.5 + probe * strides[axis];
      at[axis] = first[axis] + (int) ((turns - (int) turns) * size[axis]);
    }
}

static gboolean
lies_apart (const LbImage *image, int channel, LbFill *fill)
{
  double others[N_PROBES], side = 0;
  LbBox whole = lb_box_whole (image->info.extent), bounds = { 0 };
  int count = 0;

  for (int i = 0; i < N_PROBES; i++)
    {
      int at[3];
      lb_place_probe (whole, i, at);
      others[count] = lb_image_value (image, at[0], at[1], at[2], channel);
      if (!isfinite (others[count]) || others[count] == fill->value)
        continue;
      side += others[count++] > fill->value ? 1 : -1;
      /* Too many lie on each side already, as in most images. */
      if ((count - fabs (side)) / 2 > 0.01 * N_PROBES)
        return FALSE;
      bounds = lb_box_union (bounds, (LbBox){ at[0], at[1], at[2], 1, 1, 1 });
    }
  if (count < FEWEST_PROBES || fabs (side) < 0.98 * count)
    return FALSE;

  double pixels = (double) lb_extent_count (image->info.extent) * count / N_PROBES;
  fill->is_ground =
      count < 0.4 * N_PROBES && pixels < 0.9 * (double) lb_extent_count (lb_box_extent (bounds));

  /* Mirrored if need be, so that the fill is below. */
  side = copysign (1, side);
  for (int i = 0; i < count; i++)
    others[i] *= side;
  double near = lb_select_double (others, count, count / 100);
  double far = lb_select_double (others, count, count - 1 - count / 100);
  /* Where the rest is flat but for a ramp towards the value, it is a clean object on its ground. */
  if (near - side * fill->value <= LEAST_GAP * (far - near)
      || lb_select_double (others, count, count / 4) == lb_select_double (others, count, count - 1))
    return FALSE;

  /* Resampling leaves some blends of fill and data, which must not pass for the data's end. */
  double nearest = lb_select_double (others, count, count / 1000);
  near = MAX (nearest, near - 2 * (far - near));
  far = lb_select_double (others, count, count - 1 - count / 1000);
  fill->low = MIN (side * near, side * far);
  fill->high = MAX (side * near, side * far);
  return far > near;
}

gboolean
lb_find_fill (const LbImage *image, int channel, LbFill *fill)
{
  LbExtent extent = image->info.extent;
  double tried = NAN;

  /* Two opposite corners lie on all the sides, but a wedge of fill may hold only the others. */
  for (int corner = 0; corner < 4 && MIN (extent.width, extent.height) > 1; corner++)
    {
      int x = corner % 2 * (extent.width - 1), y = corner / 2 * (extent.height - 1);
      int z = corner % 2 * (extent.depth - 1);

      fill->value = lb_image_value (image, x, y, z, channel);
      gboolean repeats = fill->value == lb_image_value (image, abs (x - 1), y, z, channel)
                         || fill->value == lb_image_value (image, x, abs (y - 1), z, channel);
      if (!repeats || !isfinite (fill->value) || fill->value == tried)
        continue;
      if (lies_apart (image, channel, fill))
        return TRUE;
      tried = fill->value;
    }
  return FALSE;
}
