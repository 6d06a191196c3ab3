#include "ops/filters/blur.h"

#include "ops/filters/chunks.h"
#include "ops/filters/field.h"

#include "core/parallel.h"
#include "kernels/gaussian.h"

/* For small sigmas, the rows of a tile's window then stay in the first-level cache. */
#define TILE_SAMPLES 512
#define TILE_ROWS(reach) (128 + 32 * (reach))

LbSampleType
lb_blur_working_type (LbSampleType type)
{
  return lb_sample_size (type) <= 2 || type == LB_SAMPLE_FLOAT32 ? LB_SAMPLE_FLOAT32
                                                                 : LB_SAMPLE_FLOAT64;
}

gsize
lb_blur_tap_bytes (double sigma)
{
  return (2 * lb_gaussian_reach (sigma) + 1) * sizeof (double);
}

static LbBuffer *
upload_taps (LbQueue *queue, double sigma, LbSampleType type)
{
  int reach = lb_gaussian_reach (sigma), count = 2 * reach + 1;
  g_autofree double *taps = g_new (double, count);
  g_autofree float *short_taps = g_new (float, count);
  double total = 0;
  for (int k = 0; k < count; k++)
    total += taps[k] = k == reach ? 1 : exp (-0.5 * pow ((k - reach) / sigma, 2));
  for (int k = 0; k < count; k++)
    short_taps[k] = (float) (taps[k] /= total);

  return lb_queue_send (queue, type == LB_SAMPLE_FLOAT64 ? (gpointer) taps : short_taps,
                        count * lb_sample_size (type));
}

static LbExtent
choose_tiles (BlurParams *p)
{
  int share = MAX (LB_CEIL_DIV (p->area.width, lb_parallel_get_threads ()), LB_LEAST_COLUMNS);
  int wanted = MAX (TILE_SAMPLES / p->channels, 16);

  /* A wide window makes tiles tall, so it is their columns that the threads share. */
  gboolean is_one_tall =
      p->axis == 1 && p->area.depth == 1 && p->area.height <= TILE_ROWS (p->reach);
  p->tile_width = lb_even_piece (p->area.width, is_one_tall ? MIN (wanted, share) : wanted);
  p->tile_height = p->axis == 2 ? 1 : lb_even_piece (p->area.height, TILE_ROWS (p->reach));
  return (LbExtent){ LB_CEIL_DIV (p->area.width, p->tile_width),
                     LB_CEIL_DIV (p->area.height, p->tile_height),
                     p->axis == 2 ? 1 : p->area.depth };
}

static gboolean
blur_along (LbQueue *queue, LbJob *job, const LbCutout *source, const LbCutout *target, LbBox area,
            int axis, const double sigma[3], GError **error)
{
  LbSampleType working = lb_blur_working_type (source->type);
  gboolean is_host = lb_queue_get_traits (queue)->is_host, includes_x = is_host && axis == 1;
  g_autoptr (LbBuffer) taps = upload_taps (queue, sigma[axis], working);
  g_autoptr (LbBuffer) taps_x = includes_x ? upload_taps (queue, sigma[0], working) : NULL;
  BlurParams params = { .source = source->box,
                        .target = target->box,
                        .source_type = source->type,
                        .target_type = target->type,
                        .channels = source->channels,
                        .axis = axis,
                        .reach = lb_gaussian_reach (sigma[axis]),
                        .reach_x = includes_x ? lb_gaussian_reach (sigma[0]) : 0 };
  LbLaunch launch = { working == LB_SAMPLE_FLOAT64 ? "gaussian-wide" : "gaussian",
                      includes_x ? "blur_tile" : "blur_pass",
                      .buffers = { source->buffer, taps, target->buffer, taps_x },
                      LB_PARAMS (params) };

  double cost = (2.0 * (params.reach + params.reach_x) + 1) * params.channels;
  LbBands bands = lb_bands_new (queue, area, axis, cost);
  while (lb_bands_next (&bands, &params.area))
    {
      launch.extent =
          is_host ? choose_tiles (&params) : lb_sample_items (queue, params.area, params.channels);
      lb_queue_launch (queue, &launch);
      if (!lb_bands_pause (&bands, job, error))
        return FALSE;
    }
  return TRUE;
}

/* @spare, which may be NULL, is a cutout that the pass along x may spoil if it fits. */
static gboolean
blur_slices (LbQueue *queue, LbJob *job, const LbCutout *source, const LbCutout *target, LbBox area,
             const double sigma[3], const LbCutout *spare, GError **error)
{
  if (lb_queue_get_traits (queue)->is_host)
    return blur_along (queue, job, source, target, area, 1, sigma, error);

  int reach = lb_gaussian_reach (sigma[1]);
  LbBox rows = { area.x, area.y - reach, area.z, area.width, area.height + 2 * reach, area.depth };
  rows = lb_box_intersect (rows, source->box);

  LbSampleType working = lb_blur_working_type (source->type);
  gboolean spare_fits =
      spare != NULL && spare->type == working && memcmp (&spare->box, &rows, sizeof rows) == 0;
  g_auto (LbCutout) own =
      spare_fits ? (LbCutout){ 0 } : lb_cutout_alloc (queue, rows, source->channels, working);
  const LbCutout *along_x = spare_fits ? spare : &own;
  return blur_along (queue, job, source, along_x, rows, 0, sigma, error)
         && blur_along (queue, job, along_x, target, area, 1, sigma, error);
}

gboolean
lb_blur (LbQueue *queue, LbJob *job, const LbCutout *source, const LbCutout *target, LbBox area,
         const double sigma[3], GError **error)
{
  int reach = lb_gaussian_reach (sigma[2]);
  if (source->box.depth == 1 || reach == 0)
    return blur_slices (queue, job, source, target, area, sigma, NULL, error);

  LbBox slices = {
    area.x, area.y, area.z - reach, area.width, area.height, area.depth + 2 * reach
  };
  slices = lb_box_intersect (slices, source->box);
  g_auto (LbCutout) flat =
      lb_cutout_alloc (queue, slices, source->channels, lb_blur_working_type (source->type));
  return blur_slices (queue, job, source, &flat, slices, sigma, target, error)
         && blur_along (queue, job, &flat, target, area, 2, sigma, error);
}
