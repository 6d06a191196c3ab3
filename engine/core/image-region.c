#include "core/image-region.h"

#include "core/parallel.h"

typedef struct
{
  const LbImage *image;
  LbBox region;
  int side; /* of the square that makes one pixel */
  LbExtent extent;
  guint8 *samples;
} Reading;

static LbGeometry
place_region (const LbGeometry *whole, LbBox region, int side)
{
  LbGeometry part = *whole;
  double half = (side - 1) / 2.0;
  lb_geometry_to_patient (whole, (double[]){ region.x + half, region.y + half, region.z },
                          part.origin);
  part.spacing[0] *= side;
  part.spacing[1] *= side;
  part.uneven = NULL;
  if (whole->uneven == NULL || region.depth == 1)
    return part;

  const double *places = whole->uneven->places + region.z;
  part.spacing[2] *= (places[region.depth - 1] - places[0]) / (region.depth - 1);
  lb_geometry_set_slice_heights (&part, places, region.depth);
  return part;
}

LbImageInfo
lb_portion_describe (LbPortion self, const LbImageInfo *whole)
{
  LbImageInfo info = *whole;
  info.extent = lb_portion_extent (self);
  info.geometry = place_region (&whole->geometry, self.box, self.scale);
  return info;
}

LbBox
lb_portion_enlarge (LbPortion self, LbBox box)
{
  return lb_box_intersect ((LbBox){ self.box.x + box.x * self.scale,
                                    self.box.y + box.y * self.scale, self.box.z + box.z,
                                    box.width * self.scale, box.height * self.scale, box.depth },
                           self.box);
}

LbPortion
lb_portion_around (LbBox box, int scale, LbExtent whole)
{
  box = lb_box_intersect (box, lb_box_whole (whole));
  int x = box.x - box.x % scale, y = box.y - box.y % scale;
  int right = MIN (LB_CEIL_DIV (box.x + box.width, scale) * scale, whole.width);
  int bottom = MIN (LB_CEIL_DIV (box.y + box.height, scale) * scale, whole.height);
  return (LbPortion){ { x, y, box.z, right - x, bottom - y, box.depth }, scale };
}

LbPortion
lb_portion_overview (LbExtent whole, int size)
{
  int scale = 1;
  while (LB_CEIL_DIV (MAX (whole.width, whole.height), scale) > size)
    scale *= 2;
  return (LbPortion){ lb_box_whole (whole), scale };
}

static void
store (LbSampleType type, gpointer samples, gsize index, double value)
{
#define STORE(code, c_type, rounded)                                                               \
  case code:                                                                                       \
    ((c_type *) samples)[index] = (c_type) (rounded);                                              \
    break;
  switch (type)
    {
      STORE (LB_SAMPLE_UINT8, guint8, rint (value))
      STORE (LB_SAMPLE_INT8, gint8, rint (value))
      STORE (LB_SAMPLE_UINT16, guint16, rint (value))
      STORE (LB_SAMPLE_INT16, gint16, rint (value))
      STORE (LB_SAMPLE_UINT32, guint32, rint (value))
      STORE (LB_SAMPLE_INT32, gint32, rint (value))
      STORE (LB_SAMPLE_FLOAT32, float, value)
      STORE (LB_SAMPLE_FLOAT64, double, value)
    }
#undef STORE
}

/* The first sample of the region's row @y, in the result's plane @plane. */
static const guint8 *
find_row (const Reading *reading, gsize plane, int y)
{
  const LbImageInfo *info = &reading->image->info;
  LbBox region = reading->region;
  gsize source_plane = plane / region.depth * info->extent.depth + region.z + plane % region.depth;
  gsize pixel = (source_plane * info->extent.height + region.y + y) * info->extent.width + region.x;
  return (const guint8 *) reading->image->data
         + pixel * info->channels * lb_sample_size (info->type);
}

static void
copy_rows (gpointer data, gsize begin, gsize end)
{
  const Reading *reading = data;
  const LbImageInfo *info = &reading->image->info;
  gsize height = reading->extent.height,
        size = (gsize) reading->extent.width * info->channels * lb_sample_size (info->type);
  for (gsize row = begin; row < end; row++)
    memcpy (reading->samples + row * size, find_row (reading, row / height, (int) (row % height)),
            size);
}

static void
average_rows (gpointer data, gsize begin, gsize end)
{
  const Reading *reading = data;
  const LbImageInfo *info = &reading->image->info;
  int side = reading->side, channels = info->channels, width = reading->region.width;
  g_autofree double *values = g_new (double, width);
  g_autofree double *sums = g_new (double, reading->extent.width);
  for (gsize row = begin; row < end; row++)
    for (int c = 0; c < channels; c++)
      {
        int top = (int) (row % reading->extent.height) * side,
            n_rows = MIN (side, reading->region.height - top);
        memset (sums, 0, reading->extent.width * sizeof *sums);
        for (int y = top; y < top + n_rows; y++)
          {
            lb_samples_to_double (info->type,
                                  find_row (reading, row / reading->extent.height, y)
                                      + c * lb_sample_size (info->type),
                                  channels, width, values);
            for (int x = 0; x < width; x++)
              sums[x / side] += values[x];
          }
        for (int x = 0; x < reading->extent.width; x++)
          store (info->type, reading->samples, (row * reading->extent.width + x) * channels + c,
                 sums[x] / n_rows / MIN (side, width - x * side));
      }
}

LbImage *
lb_image_read_region (LbImage *self, LbBox region, int level, GError **error)
{
  LbExtent extent = lb_box_extent (region);
  g_assert (level >= 0 && level <= LB_MAX_LEVEL && !lb_box_is_empty (region));
  g_assert (lb_box_contains (lb_box_whole (self->info.extent), region));
  if (level == 0 && lb_extent_equal (extent, self->info.extent))
    return lb_image_ref (self);

  int side = 1 << level;
  LbImageInfo info = lb_portion_describe ((LbPortion){ region, side }, &self->info);
  Reading reading = { self, region, side, info.extent };
  LbImage *part = lb_image_alloc (&info, (gpointer *) &reading.samples, error);
  if (part != NULL)
    lb_parallel_for ((gsize) info.n_time_points * info.extent.depth * info.extent.height, 64,
                     level == 0 ? copy_rows : average_rows, &reading);
  return part;
}
