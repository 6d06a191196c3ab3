#include "project/former-reading.h"

#include "io/formats/scans/dicom.h"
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

LbImage *
lb_fit_former_reading (LbImage *image, const LbImageInfo *stored, const char *checksum,
                       LbReadingMatch *match)
{
  LbImageInfo info = image->info;
  if (info.extent.width != stored->extent.width || info.extent.height != stored->extent.height
      || count_planes (&info) != count_planes (stored))
    return NULL;

  match->is_exact = has_checksum (image, checksum);
  if (lb_image_info_same_size (&info, stored))
    return lb_image_ref (image);

  match->n_time_points = info.n_time_points;
  info.extent = stored->extent;
  info.n_time_points = stored->n_time_points;
  return match->is_exact ? lb_image_wrap (&info, image->bytes) : NULL;
}

LbImage *
lb_fit_former_stack (const char *path, const LbImageInfo *stored, const char *checksum,
                     LbReadingMatch *match, LbJob *job)
{
  g_autoptr (LbImage) pages = lb_read_image (path, LB_SERIES_OF_PAGES, NULL, NULL);
  for (guint attempt = 0;; attempt++)
    {
      g_autoptr (LbImage) image =
          pages ? g_steal_pointer (&pages) : lb_dicom_read_as_formerly (path, stored, attempt, job);
      if (image == NULL)
        return NULL;
      if (!lb_image_info_same_size (&image->info, stored) || !has_checksum (image, checksum))
        continue;

      *match = (LbReadingMatch){ .is_exact = TRUE, .stays_misread = TRUE };
      LbImageInfo info = image->info;
      info.geometry = stored->geometry;
      return lb_image_wrap (&info, image->bytes);
    }
}
