#include "core/image.h"

G_DEFINE_BOXED_TYPE (LbImage, lb_image, lb_image_ref, lb_image_unref)

LbImageInfo
lb_image_info (LbExtent extent, int channels, LbSampleType type)
{
  return (
      LbImageInfo){ extent, 1, channels, type, LB_GEOMETRY_INIT, { .is_color = channels == 3 } };
}

LbImageInfo
lb_image_info_like (const LbImage *model, int channels, LbSampleType type)
{
  LbImageInfo info = lb_image_info (model->info.extent, channels, type);
  info.n_time_points = model->info.n_time_points;
  info.geometry = model->info.geometry;
  return info;
}

gboolean
lb_image_info_check (const LbImageInfo *info, GError **error)
{
  LbExtent size = info->extent;
  if (size.width < 1 || size.height < 1 || size.depth < 1 || info->n_time_points < 1
      || info->channels < 1)
    return lb_fail (error, LB_ERROR_INVALID, _ ("The image has no pixels"));
  if (info->channels > LB_MAX_CHANNELS)
    return lb_fail (error, LB_ERROR_TOO_LARGE, _ ("The image has %d channels; the limit is %d"),
                    info->channels, LB_MAX_CHANNELS);

  double pixels = (double) size.width * size.height * size.depth * info->n_time_points;
  if (MAX (MAX (size.width, size.height), size.depth) <= LB_MAX_SIDE && pixels <= LB_MAX_PIXELS)
    return TRUE;

  g_autofree char *claimed = lb_extent_to_string (size);
  return lb_fail (error, LB_ERROR_TOO_LARGE,
                  _ ("The image is too large (%s pixels); the limits are %d pixels a side and 4 "
                     "gigapixels in all"),
                  claimed, LB_MAX_SIDE);
}

gboolean
lb_image_info_same_size (const LbImageInfo *a, const LbImageInfo *b)
{
  return lb_extent_equal (a->extent, b->extent) && a->n_time_points == b->n_time_points;
}

gsize
lb_image_info_bytes (const LbImageInfo *info)
{
  return lb_extent_count (info->extent) * info->n_time_points * info->channels
         * lb_sample_size (info->type);
}

LbImage *
lb_image_wrap (const LbImageInfo *info, GBytes *bytes)
{
  g_assert (g_bytes_get_size (bytes) == lb_image_info_bytes (info));

  LbImage *self = g_atomic_rc_box_new (LbImage);
  *self = (LbImage){ *info, g_bytes_get_data (bytes, NULL), g_bytes_ref (bytes) };
  return self;
}

LbImage *
lb_image_alloc (const LbImageInfo *info, gpointer *samples, GError **error)
{
  if (!lb_image_info_check (info, error))
    return NULL;

  gsize size = lb_image_info_bytes (info);
  *samples = lb_pixels_alloc (size, error);
  if (*samples == NULL)
    return NULL;

  g_autoptr (GBytes) bytes = g_bytes_new_with_free_func (*samples, size, lb_pixels_free, *samples);
  return lb_image_wrap (info, bytes);
}

LbImage *
lb_image_select_time_point (LbImage *self, int time_point)
{
  g_assert (time_point >= 0 && time_point < self->info.n_time_points);
  if (self->info.n_time_points == 1)
    return lb_image_ref (self);

  LbImageInfo info = self->info;
  info.n_time_points = 1;
  gsize size = lb_image_info_bytes (&info);
  g_autoptr (GBytes) bytes = g_bytes_new_from_bytes (self->bytes, time_point * size, size);
  return lb_image_wrap (&info, bytes);
}

LbImage *
lb_image_select_channel (LbImage *self, int channel, GError **error)
{
  g_assert (channel >= 0 && channel < self->info.channels);
  if (self->info.channels == 1)
    return lb_image_ref (self);

  LbImageInfo info = self->info;
  info.channels = 1;
  info.display.is_color = FALSE;
  gpointer samples;
  LbImage *selected = lb_image_alloc (&info, &samples, error);
  if (selected == NULL)
    return NULL;

  gsize size = lb_sample_size (info.type), total = lb_image_info_bytes (&info);
  const guint8 *from = (const guint8 *) self->data + channel * size;
  for (gsize offset = 0; offset < total; offset += size)
    memcpy ((guint8 *) samples + offset, from + offset * self->info.channels, size);
  return selected;
}

LbImage *
lb_image_slices_as_time_points (LbImage *self)
{
  LbImageInfo info = self->info;
  info.n_time_points *= info.extent.depth;
  info.extent.depth = 1;
  return lb_image_wrap (&info, self->bytes);
}

double
lb_image_value (const LbImage *self, int x, int y, int z, int channel)
{
  const LbImageInfo *info = &self->info;
  gsize pixel = ((gsize) z * info->extent.height + y) * info->extent.width + x;
  gsize offset = (pixel * info->channels + channel) * lb_sample_size (info->type);
  double value;
  lb_samples_to_double (info->type, (const guint8 *) self->data + offset, 1, 1, &value);
  return value;
}

/**
 * lb_image_new:
 * @width: in pixels
 * @height: in pixels
 * @depth: 1, or the slices of a volume
 * @channels: three count as red, green and blue
 * @type: the type of each sample
 * @samples: packed as #LbImage says; shared, not copied
 * @error: where to put a failure
 *
 * Returns: (transfer full): an image of one time point
 */
LbImage *
lb_image_new (int width, int height, int depth, int channels, LbSampleType type, GBytes *samples,
              GError **error)
{
  g_return_val_if_fail (samples != NULL && (guint) type <= LB_SAMPLE_FLOAT64, NULL);

  LbImageInfo info = lb_image_info ((LbExtent){ width, height, depth }, channels, type);
  if (!lb_image_info_check (&info, error))
    return NULL;

  gsize size;
  gconstpointer data = g_bytes_get_data (samples, &size);
  if (size != lb_image_info_bytes (&info))
    {
      lb_fail (error, LB_ERROR_INVALID, _ ("The image needs %zu bytes of samples, but got %zu"),
               lb_image_info_bytes (&info), size);
      return NULL;
    }
  if ((guintptr) data % 16 == 0)
    return lb_image_wrap (&info, samples);

  /* Kernels count on the alignment that malloc gives. */
  gpointer aligned;
  LbImage *self = lb_image_alloc (&info, &aligned, error);
  if (self != NULL)
    memcpy (aligned, data, size);
  return self;
}

/**
 * lb_image_with_spacing:
 * @self: an image
 * @x: the width of a pixel
 * @y: its height
 * @z: the distance between slices
 * @unit: such as "mm" or "um"
 *
 * Returns: (transfer full): the same samples with another pixel size
 */
LbImage *
lb_image_with_spacing (LbImage *self, double x, double y, double z, const char *unit)
{
  g_return_val_if_fail (x > 0 && y > 0 && z > 0 && isfinite (x + y + z) && unit != NULL, NULL);

  LbImageInfo info = self->info;
  memcpy (info.geometry.spacing, (double[]){ x, y, z }, sizeof info.geometry.spacing);
  g_strlcpy (info.geometry.unit, unit, sizeof info.geometry.unit);

  /* Cutting a long unit short must not leave half a character. */
  const char *end;
  g_utf8_validate (info.geometry.unit, -1, &end);
  info.geometry.unit[end - info.geometry.unit] = '\0';
  return lb_image_wrap (&info, self->bytes);
}

LbImage *
lb_image_ref (LbImage *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_image (gpointer self)
{
  g_bytes_unref (((LbImage *) self)->bytes);
}

void
lb_image_unref (LbImage *self)
{
  g_atomic_rc_box_release_full (self, clear_image);
}

int
lb_image_get_width (LbImage *self)
{
  return self->info.extent.width;
}

int
lb_image_get_height (LbImage *self)
{
  return self->info.extent.height;
}

int
lb_image_get_depth (LbImage *self)
{
  return self->info.extent.depth;
}

int
lb_image_get_frames (LbImage *self)
{
  return self->info.n_time_points;
}

int
lb_image_get_channels (LbImage *self)
{
  return self->info.channels;
}

LbSampleType
lb_image_get_sample_type (LbImage *self)
{
  return self->info.type;
}

/**
 * lb_image_get_samples:
 * @self: an image
 *
 * Returns: (transfer none): the samples of every time point
 */
GBytes *
lb_image_get_samples (LbImage *self)
{
  return self->bytes;
}

/**
 * lb_image_get_spacing:
 * @self: an image
 * @x: (out): the width of a pixel; 1 where unknown
 * @y: (out): its height
 * @z: (out): the distance between slices
 */
void
lb_image_get_spacing (LbImage *self, double *x, double *y, double *z)
{
  *x = self->info.geometry.spacing[0];
  *y = self->info.geometry.spacing[1];
  *z = self->info.geometry.spacing[2];
}

/**
 * lb_image_get_unit:
 * @self: an image
 *
 * Returns: the unit of the spacing; "px" where unknown
 */
const char *
lb_image_get_unit (LbImage *self)
{
  return self->info.geometry.unit;
}
