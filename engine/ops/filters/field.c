#include "ops/filters/field.h"

#include "core/statistics.h"
#include "ops/filters/blur.h"
#include "ops/filters/chunks.h"

#include "kernels/field.h"

#define PROBES 127

/* About the median. A few samples nearly always do, and cost nothing beside a small box. */
static double
typical_value (const LbImage *image)
{
  const LbImageInfo *info = &image->info;
  gsize total = lb_extent_count (info->extent) * info->channels;
  double values[PROBES], median = 0;
  int count = 0;
  for (int i = 1; i <= PROBES; i++)
    {
      gsize index = (gsize) (fmod (i * G_SQRT2, 1) * total);
      lb_samples_to_double (info->type,
                            (const guint8 *) image->data + index * lb_sample_size (info->type), 1,
                            1, &values[count]);
      count += isfinite (values[count]) != 0;
    }

  if (count == 0)
    {
      lb_image_quantiles (image, LB_ALL_CHANNELS, &(double){ 0.5 }, 1, &median);
      return median;
    }
  lb_sort_doubles (values, count);
  return values[count / 2];
}

/* A non-finite pixel takes the mean of its finite neighbours, or failing that @typical, so the grey
 * is finite and does not depend on the box. */
static LbCutout
make_grey (LbQueue *queue, const LbImage *image, LbBox box, LbGreyScale scale, double typical)
{
  const LbImageInfo *info = &image->info;
  int margin = lb_sample_is_float (info->type) ? 1 : 0;
  g_auto (LbCutout) source =
      lb_cutout_upload (queue, image, lb_box_grow (box, margin, info->extent));
  LbCutout grey = lb_cutout_alloc (queue, box, 1, LB_SAMPLE_FLOAT32);

  double offset = CLAMP (scale.offset, -G_MAXFLOAT, G_MAXFLOAT);
  gboolean is_wide = lb_blur_working_type (info->type) == LB_SAMPLE_FLOAT64;
  GreyParams params = { .source = source.box,
                        .target = box,
                        .type = info->type,
                        .channels = info->channels,
                        .is_color = info->channels == 3 && info->display.is_color,
                        .offset = (float) offset,
                        .offset_rest = (float) (offset - (float) offset),
                        .gain = (float) scale.gain,
                        .substitute = (float) ((typical - offset) * scale.gain) };
  lb_queue_launch (queue,
                   &(LbLaunch){ is_wide ? "field-wide" : "field", "make_grey",
                                lb_sample_items (queue, box, 1),
                                .buffers = { source.buffer, grey.buffer }, LB_PARAMS (params) });
  return grey;
}

static void
find_edges (LbQueue *queue, const LbCutout *source, const LbCutout *target, LbBox area)
{
  EdgeParams params = { area, source->box, target->box };
  lb_queue_launch (queue, &(LbLaunch){ "field", "find_edges", lb_sample_items (queue, area, 1),
                                       .buffers = { source->buffer, target->buffer },
                                       LB_PARAMS (params) });
}

typedef struct
{
  const LbImage *image;
  double gain, sigma;
  LbCutout target; /* where the edges stay on the device, */
  LbImage *result; /* or else the image that they fill */
  double typical;
} EdgeWork;

static gboolean
find_chunk_edges (LbJob *job, LbBox area, LbBox reach, gpointer data, GError **error)
{
  EdgeWork *work = data;
  LbQueue *queue = lb_job_get_queue (job);

  /* An offset changes no gradient, so take the one that leaves floats their best precision. */
  LbGreyScale scale = { work->typical, work->gain };
  g_auto (LbCutout) grey = make_grey (queue, work->image, reach, scale, work->typical);
  LbBox around = lb_box_grow (area, 1, work->image->info.extent);
  g_auto (LbCutout) smooth = lb_cutout_alloc (queue, around, 1, LB_SAMPLE_FLOAT32);
  double sigma[] = { work->sigma, work->sigma, work->sigma };
  if (!lb_blur (queue, job, &grey, &smooth, around, sigma, error))
    return FALSE;

  if (work->result == NULL)
    {
      find_edges (queue, &smooth, &work->target, area);
      return TRUE;
    }

  g_auto (LbCutout) target = lb_cutout_alloc_for (queue, work->result, area);
  find_edges (queue, &smooth, &target, area);
  lb_cutout_download (queue, &target, work->result, area);
  return TRUE;
}

static gboolean
find_all_edges (LbJob *job, EdgeWork *work, LbBox box, GError **error)
{
  const LbImageInfo *info = &work->image->info;
  work->typical = typical_value (work->image);
  LbChunkPlan plan = {
    .area = box,
    .within = info->extent,
    .halo = lb_gaussian_reach (work->sigma) + 1,
    .margin = 1,
    .pixel_bytes = info->channels * lb_sample_size (info->type)
                   + (info->extent.depth > 1 ? 5 : 4) * sizeof (float),
    .fixed_bytes = 3 * lb_blur_tap_bytes (work->sigma),
    .pixels = MIN (lb_chunk_size (lb_job_get_queue (job), 1 << 17, 1 << 22), 1 << 22),
  };
  return lb_for_each_chunk (job, &plan, find_chunk_edges, work, error);
}

LbBuffer *
lb_edge_indicator (LbJob *job, const LbImage *image, LbBox box, LbGreyScale scale, double sigma,
                   GError **error)
{
  g_auto (LbCutout) edges = lb_cutout_alloc (lb_job_get_queue (job), box, 1, LB_SAMPLE_FLOAT32);
  EdgeWork work = { image, scale.gain, sigma, .target = edges };
  return find_all_edges (job, &work, box, error) ? g_steal_pointer (&edges.buffer) : NULL;
}

LbImage *
lb_edge_image (LbJob *job, const LbImage *image, LbGreyScale scale, double sigma, GError **error)
{
  LbImageInfo info = lb_image_info_like (image, 1, LB_SAMPLE_FLOAT32);
  info.n_time_points = 1;
  gpointer samples;
  g_autoptr (LbImage) result = lb_image_alloc (&info, &samples, error);
  EdgeWork work = { image, scale.gain, sigma, .result = result };
  if (result == NULL || !find_all_edges (job, &work, lb_box_whole (info.extent), error))
    return NULL;
  return g_steal_pointer (&result);
}
