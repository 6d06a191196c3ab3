#include "ops/filters/blur.h"

#include "ops/filters/chunks.h"
#include "ops/filters/field.h"

#include "kernels/gaussian.h"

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

  gsize size = count * lb_sample_size (type);
  LbBuffer *buffer = lb_queue_alloc (queue, size);
  lb_queue_write (queue, buffer, 0, type == LB_SAMPLE_FLOAT64 ? (gpointer) taps : short_taps, size);
  return buffer;
}

static gboolean
blur_along (LbQueue *queue, LbJob *job, const LbCutout *source, const LbCutout *target, LbBox area,
            int axis, double sigma, GError **error)
{
  LbSampleType working = lb_blur_working_type (source->type);
  g_autoptr (LbBuffer) taps = upload_taps (queue, sigma, working);
  BlurParams params = { .source = source->box,
                        .target = target->box,
                        .source_type = source->type,
                        .target_type = target->type,
                        .channels = source->channels,
                        .axis = axis,
                        .reach = lb_gaussian_reach (sigma) };

  LbBands bands = lb_bands_new (queue, area, axis, (2.0 * params.reach + 1) * params.channels);
  while (lb_bands_next (&bands, &params.area))
    {
      lb_queue_launch (queue, &(LbLaunch){
                                  working == LB_SAMPLE_FLOAT64 ? "gaussian-wide" : "gaussian",
                                  "blur_pass",
                                  lb_sample_items (queue, params.area, params.channels),
                                  .buffers = { source->buffer, taps, target->buffer },
                                  LB_PARAMS (params),
                              });
      if (!lb_bands_pause (&bands, job, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
lb_blur (LbQueue *queue, LbJob *job, const LbCutout *source, const LbCutout *target, LbBox area,
         const double sigma[3], GError **error)
{
  int reach_y = lb_gaussian_reach (sigma[1]), reach_z = lb_gaussian_reach (sigma[2]);
  LbBox slices = { area.x,     area.y,      area.z - reach_z,
                   area.width, area.height, area.depth + 2 * reach_z };
  slices = lb_box_intersect (slices, source->box);
  LbBox rows = { area.x,     area.y - reach_y,          slices.z,
                 area.width, area.height + 2 * reach_y, slices.depth };
  rows = lb_box_intersect (rows, source->box);

  LbSampleType working = lb_blur_working_type (source->type);
  g_auto (LbCutout) along_x = lb_cutout_alloc (queue, rows, source->channels, working);
  if (source->box.depth == 1 || reach_z == 0)
    return blur_along (queue, job, source, &along_x, rows, 0, sigma[0], error)
           && blur_along (queue, job, &along_x, target, area, 1, sigma[1], error);

  /* A target that the first pass fits, and may spoil, saves a buffer. */
  if (target->type == working && memcmp (&rows, &area, sizeof area) == 0)
    return blur_along (queue, job, source, target, area, 0, sigma[0], error)
           && blur_along (queue, job, target, &along_x, area, 1, sigma[1], error)
           && blur_along (queue, job, &along_x, target, area, 2, sigma[2], error);

  g_auto (LbCutout) along_y = lb_cutout_alloc (queue, slices, source->channels, working);
  return blur_along (queue, job, source, &along_x, rows, 0, sigma[0], error)
         && blur_along (queue, job, &along_x, &along_y, slices, 1, sigma[1], error)
         && blur_along (queue, job, &along_y, target, area, 2, sigma[2], error);
}
