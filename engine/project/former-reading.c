#include "project/former-reading.h"

#include "project/project-format.h"

static gint64
count_planes (const LbImageInfo *info)
{
  return (gint64) info->extent.depth * info->n_time_points;
}

static gboolean
has_checksum (const LbImage *image, const char *checksum)
{
  g_autofree char *own = checksum ? lb_image_checksum (image) : NULL;
  return g_strcmp0 (own, checksum) == 0;
}

static LbImageInfo
reshape (const LbImageInfo *info, const LbImageInfo *stored)
{
  LbImageInfo shaped = *info;
  shaped.extent = stored->extent;
  shaped.n_time_points = stored->n_time_points;
  shaped.geometry = stored->geometry;
  return shaped;
}

/* Each channel becomes planes of its own: @run planes of the first, then of the second, and so on.
 */
static LbImage *
spread_channels (const LbImage *image, const LbImageInfo *stored, gint64 run, GError **error)
{
  LbImageInfo info = reshape (&image->info, stored);
  info.channels = 1;
  info.display.is_color = FALSE;
  guint8 *samples;
  LbImage *spread = lb_image_alloc (&info, (gpointer *) &samples, error);

  gsize size = lb_sample_size (info.type), area = (gsize) info.extent.width * info.extent.height;
  int channels = image->info.channels;
  for (gint64 plane = 0; spread != NULL && plane < count_planes (&info); plane++)
    {
      gsize source = plane / (run * channels) * run + plane % run;
      const guint8 *from =
          (const guint8 *) image->data + (source * area * channels + plane / run % channels) * size;
      for (gsize i = 0; i < area; i++, samples += size)
        memcpy (samples, from + i * channels * size, size);
    }
  return spread;
}

LbImage *
lb_fit_former_reading (LbImage *image, const LbImageInfo *stored, const char *checksum,
                       LbReadingMatch *match, GError **error)
{
  const LbImageInfo *info = &image->info;
  if (info->extent.width != stored->extent.width || info->extent.height != stored->extent.height)
    return NULL;

  if (count_planes (info) == count_planes (stored))
    {
      match->is_exact = has_checksum (image, checksum);
      if (lb_image_info_same_size (info, stored))
        return lb_image_ref (image);

      LbImageInfo shaped = reshape (info, stored);
      shaped.geometry = info->geometry;
      match->n_time_points = info->n_time_points;
      return match->is_exact ? lb_image_wrap (&shaped, image->bytes) : NULL;
    }

  /* The checksum tells in which order the file has its channels, slices and time points. */
  const gint64 runs[] = { 1, info->extent.depth, count_planes (info) };
  for (gsize i = 0;
       count_planes (info) * info->channels == count_planes (stored) && i < G_N_ELEMENTS (runs);
       i++)
    {
      g_autoptr (LbImage) spread = spread_channels (image, stored, runs[i], error);
      if (spread == NULL)
        return NULL;
      if ((match->is_exact = match->has_channels_as_planes = has_checksum (spread, checksum)))
        return g_steal_pointer (&spread);
    }
  return NULL;
}
