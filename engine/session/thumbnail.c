#include "session/thumbnail.h"

#include "core/image-region.h"
#include "core/statistics.h"
#include "io/image-file.h"

#define MAX_BYTES (256 << 20)

static LbImage *
read_reduced (const char *path, int size, LbJob *job, GError **error)
{
  g_autoptr (LbSlide) slide = NULL;
  const LbPyramid *pyramid =
      lb_open_slide (path, NULL, &slide, job, NULL) && slide ? lb_slide_get_pyramid (slide) : NULL;
  if (pyramid != NULL && pyramid->n_levels > 1)
    return lb_slide_read (slide, lb_portion_overview (pyramid->info.extent, size),
                          job ? lb_job_get_cancellable (job) : NULL, error);

  LbImageInfo info;
  if (!lb_read_image_info (path, NULL, &info, job, error))
    return NULL;
  if (lb_image_info_bytes (&info) > MAX_BYTES)
    {
      lb_fail (error, LB_ERROR_INVALID, _ ("The image is too large for a thumbnail"));
      return NULL;
    }

  g_autoptr (LbImage) film = lb_read_image (path, NULL, job, error);
  if (film == NULL)
    return NULL;

  LbExtent extent = film->info.extent;
  int level = 0;
  while (LB_CEIL_DIV (MAX (extent.width, extent.height), 1 << level) > size)
    level++;
  g_autoptr (LbImage) first = lb_image_select_time_point (film, 0);
  return lb_image_read_region (
      first, (LbBox){ 0, 0, extent.depth / 2, extent.width, extent.height, 1 }, level, error);
}

LbImage *
lb_read_thumbnail (const char *path, int size, LbJob *job, GError **error)
{
  g_autoptr (LbImage) small = read_reduced (path, size, job, error);
  if (small == NULL)
    return NULL;

  const LbImageInfo *from = &small->info;
  gboolean is_color = from->display.is_color && from->channels == 3;
  double range[2] = { 0, 255 };
  if (!is_color || from->type != LB_SAMPLE_UINT8)
    lb_image_quantiles (small, is_color ? LB_ALL_CHANNELS : 0, (double[]){ 0.002, 0.998 }, 2,
                        range);

  gpointer samples;
  LbImageInfo info = lb_image_info (from->extent, 3, LB_SAMPLE_UINT8);
  LbImage *thumbnail = lb_image_alloc (&info, &samples, error);
  guint8 *to = samples;
  for (int y = 0; thumbnail != NULL && y < info.extent.height; y++)
    for (int x = 0; x < info.extent.width; x++)
      for (int c = 0; c < 3; c++)
        {
          double value = lb_image_value (small, x, y, 0, is_color ? c : 0);
          double share = fmin (fmax ((value - range[0]) / (range[1] - range[0]), 0), 1);
          *to++ = (guint8) lround (255 * (from->display.inverted ? 1 - share : share));
        }
  return thumbnail;
}
