#include "segmentation/tissue.h"

#include "core/statistics.h"

/* A square is judged on a copy this many times smaller, where noise is gone and a nucleus is not.
 */
#define REDUCTION 8
/* Glass has less than this share of the range that the busier squares have, or hardly any at all.
 */
#define GLASS_SHARE 0.1
#define BUSY_QUANTILE 0.9
#define GLASS_RANGE_8_BITS 6

typedef struct
{
  double range, variance; /* of the channel that has most */
} Texture;

static Texture
measure_texture (const LbImage *image)
{
  const LbImageInfo *info = &image->info;
  gsize size = lb_sample_size (info->type), width = info->extent.width;
  g_autofree double *row = g_new (double, width);
  Texture most = { 0 };
  for (int c = 0; c < info->channels; c++)
    {
      double low = INFINITY, high = -INFINITY, sum = 0, squares = 0, count = 0;
      for (gsize y = 0; y < (gsize) info->extent.height; y++)
        {
          lb_samples_to_double (
              info->type, (const guint8 *) image->data + (y * width * info->channels + c) * size,
              info->channels, width, row);
          for (const double *value = row; value < row + width; value++)
            if (isfinite (*value))
              {
                low = MIN (low, *value), high = MAX (high, *value);
                sum += *value, squares += *value * *value, count++;
              }
        }
      most.range = fmax (most.range, high - low);
      most.variance = fmax (most.variance, squares / count - pow (sum / count, 2));
    }
  return most;
}

static GArray *
list_squares (LbExtent whole, int side, const LbFootprint *region)
{
  GArray *squares = g_array_new (FALSE, FALSE, sizeof (LbBox));
  for (int y = 0; y < whole.height; y += side)
    for (int x = 0; x < whole.width; x += side)
      {
        LbBox box = lb_box_intersect ((LbBox){ x, y, 0, side, side, 1 }, lb_box_whole (whole));
        if (region == NULL || lb_footprint_meets (region, box))
          g_array_append_val (squares, box);
      }
  return squares;
}

GArray *
lb_list_tissue (LbSlide *slide, int scale, int side, const LbFootprint *region, LbBox *richest,
                LbJob *job, GError **error)
{
  const LbImageInfo *whole = &lb_slide_get_pyramid (slide)->info;
  g_autoptr (GArray) squares = list_squares (whole->extent, side * scale, region);
  guint count = squares->len;
  g_autofree double *ranges = lb_try_new (double, 2 * (gsize) count + 1, error);
  if (ranges == NULL)
    return NULL;

  double most = -1, *sorted = ranges + count;
  for (guint i = 0; i < count; i++)
    {
      LbBox box = g_array_index (squares, LbBox, i);
      g_autoptr (LbImage) small = lb_slide_read (slide, (LbPortion){ box, REDUCTION * scale },
                                                 lb_job_get_cancellable (job), error);
      if (small == NULL)
        return NULL;
      Texture texture = measure_texture (small);
      ranges[i] = sorted[i] = texture.range;
      *richest = texture.variance > most ? box : *richest;
      most = MAX (most, texture.variance);
      lb_job_set_progress (job, (i + 1.0) / count);
    }

  lb_sort_doubles (sorted, count);
  double glass =
      fmax (GLASS_SHARE * sorted[(gsize) (BUSY_QUANTILE * count)],
            whole->type == LB_SAMPLE_UINT8 && whole->display.is_color ? GLASS_RANGE_8_BITS : 0);
  GArray *tissue = g_array_new (FALSE, FALSE, sizeof (LbBox));
  for (guint i = 0; i < count; i++)
    if (ranges[i] > glass)
      g_array_append_val (tissue, g_array_index (squares, LbBox, i));
  return tissue;
}
