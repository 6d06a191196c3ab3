/* The "noise" operation. Its result is one pixel, with an estimate in each channel. */
#include "ops/filters/noise.h"

#include "kernels/noise.h"
#include "ops/filters/chunks.h"
#include "ops/operation.h"

#define ROWS_IN_PART 128

typedef LbOperation LbNoise;
typedef LbOperationClass LbNoiseClass;

GType lb_noise_get_type (void);
G_DEFINE_FINAL_TYPE (LbNoise, lb_noise, LB_TYPE_OPERATION)

/* As the kernels write it. */
typedef struct
{
  union
  {
    guint64 exact;
    double wide;
  } total;
  guint64 count;
} Tally;

typedef struct
{
  const LbImage *image;
  double totals[LB_MAX_CHANNELS], counts[LB_MAX_CHANNELS];
} Work;

static gboolean
is_wide (LbSampleType type)
{
  return lb_sample_size (type) > 2;
}

LbBuffer *
lb_noise_reduce (LbQueue *queue, const LbCutout *source, LbBox area)
{
  gboolean is_host = lb_queue_get_traits (queue)->is_host;
  int channels = source->channels, threads = is_host ? 0 : NOISE_THREADS;
  gboolean has_runs = !is_host && channels == 1 && source->box.width % NOISE_RUN == 0;
  int group_width = has_runs ? NOISE_THREADS * NOISE_RUN : NOISE_THREADS / channels;
  NoiseParams params = { .area = area,
                         .source = source->box,
                         .channels = channels,
                         .rows = ROWS_IN_PART,
                         .strips = is_host ? 1 : LB_CEIL_DIV (area.width, group_width),
                         .bands = LB_CEIL_DIV (area.height, ROWS_IN_PART) };
  FoldParams fold = { channels, params.strips * params.bands * area.depth };

  const char *program = is_wide (source->type) ? "noise-wide" : "noise";
  g_autofree char *kernel =
      g_strconcat ("noise_", lb_sample_name (source->type), has_runs ? "_runs" : "", NULL);
  g_autoptr (LbBuffer) parts = lb_queue_alloc (queue, sizeof (Tally) * fold.parts * channels);
  LbBuffer *totals = lb_queue_alloc (queue, sizeof (Tally) * channels);
  lb_queue_launch (queue, &(LbLaunch){ program,
                                       g_intern_string (kernel),
                                       { fold.parts, 1, 1 },
                                       threads,
                                       { source->buffer, parts },
                                       LB_PARAMS (params) });
  lb_queue_launch (queue, &(LbLaunch){ program,
                                       "fold_parts",
                                       { channels, 1, 1 },
                                       threads,
                                       { parts, totals },
                                       LB_PARAMS (fold) });
  return totals;
}

static gboolean
add_chunk (LbJob *job, LbBox area, LbBox reach, gpointer data, GError **error)
{
  Work *work = data;
  LbQueue *queue = lb_job_get_queue (job);
  if (work->image->info.channels == 1)
    reach.width = LB_CEIL_DIV (reach.width, NOISE_RUN) * NOISE_RUN;
  g_auto (LbCutout) source = lb_cutout_upload (queue, work->image, reach);
  g_autoptr (LbBuffer) totals = lb_noise_reduce (queue, &source, area);
  Tally tallies[LB_MAX_CHANNELS];
  lb_queue_read (queue, totals, 0, tallies, source.channels * sizeof (Tally));
  if (!lb_job_wait (job, error))
    return FALSE;

  for (int c = 0; c < source.channels; c++)
    {
      work->totals[c] += is_wide (source.type) ? tallies[c].total.wide : tallies[c].total.exact;
      work->counts[c] += tallies[c].count;
    }
  return TRUE;
}

gboolean
lb_noise_estimate (LbJob *job, const LbImage *image, double *sigma, GError **error)
{
  const LbImageInfo *info = &image->info;
  LbExtent extent = info->extent;
  LbChunkPlan plan = {
    .area = { 1, 1, 0, extent.width - 2, extent.height - 2, extent.depth },
    .within = extent,
    .halo = 1,
    .is_flat = TRUE,
    .padding = NOISE_RUN,
    /* With room for the tallies: at worst, one for a column of three pixels. */
    .pixel_bytes = info->channels * (lb_sample_size (info->type) + LB_CEIL_DIV (sizeof (Tally), 3)),
    .fixed_bytes = info->channels * sizeof (Tally),
    .pixels = lb_chunk_size (lb_job_get_queue (job), 1 << 24, 1 << 26) / info->channels,
  };
  Work work = { image };
  if (!lb_box_is_empty (plan.area) && !lb_for_each_chunk (job, &plan, add_chunk, &work, error))
    return FALSE;

  for (int c = 0; c < info->channels; c++)
    sigma[c] = work.counts[c] > 0 ? sqrt (G_PI / 2) / 6 * work.totals[c] / work.counts[c] : 0;
  return TRUE;
}

static LbImage *
noise_run (LbOperation *operation, LbJob *job, LbImage *input, GError **error)
{
  LbImageInfo info = lb_image_info ((LbExtent){ 1, 1, 1 }, input->info.channels, LB_SAMPLE_FLOAT64);
  gpointer sigma;
  g_autoptr (LbImage) result = lb_image_alloc (&info, &sigma, error);
  return result && lb_noise_estimate (job, input, sigma, error) ? g_steal_pointer (&result) : NULL;
}

static void
lb_noise_class_init (LbNoiseClass *klass)
{
  klass->name = "noise";
  klass->summary = N_ ("Estimate the standard deviation of each channel’s noise");
  klass->run = noise_run;
}

static void
lb_noise_init (LbNoise *self)
{
}
