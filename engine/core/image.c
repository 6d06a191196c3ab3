#include "core/image.h"

#include "core/scratch.h"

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
lb_image_info_check_choice (const LbImageInfo *info, int channel, int time_point, const char *path,
                            GError **error)
{
  g_autofree char *name = path ? g_filename_display_name (path) : g_strdup (_ ("Untitled"));
  if (channel >= 0 && channel >= info->channels)
    return lb_fail (error, LB_ERROR_INVALID,
                    ngettext ("There is no channel %d in “%s”, which has %d channel",
                              "There is no channel %d in “%s”, which has %d channels",
                              info->channels),
                    channel + 1, name, info->channels);
  if (time_point >= info->n_time_points)
    return lb_fail (error, LB_ERROR_INVALID,
                    ngettext ("There is no time point %d in “%s”, which has %d time point",
                              "There is no time point %d in “%s”, which has %d time points",
                              info->n_time_points),
                    time_point + 1, name, info->n_time_points);
  return TRUE;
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
  /* A vector load may run past the last sample. */
  LbScratch *scratch = lb_scratch_suits (info->extent.depth, info->n_time_points, size)
                           ? lb_scratch_new (size + 64)
                           : NULL;
  *samples = scratch ? lb_scratch_get_data (scratch) : lb_pixels_alloc (size, error);
  if (*samples == NULL)
    return NULL;

  g_autoptr (GBytes) bytes =
      scratch
          ? g_bytes_new_with_free_func (*samples, size, (GDestroyNotify) lb_scratch_unref, scratch)
          : g_bytes_new_with_free_func (*samples, size, lb_pixels_free, *samples);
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
    {
      memcpy ((guint8 *) samples + offset, from + offset * self->info.channels, size);
      if (offset % (1 << 20) == 0)
        lb_scratch_trim ();
    }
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
