/* Times the filters on data that is already on a device, or in pinned memory, beside that device's
 * own ceilings: time-filters DEVICE. Prints one JSON object of seconds. */
#include "ops/filters/noise.h"
#include "ops/filters/stream.h"
#include "ops/filters/window-mean.h"
#include "ops/operation.h"

#include <stdio.h>

#define SIDE 8192
#define ROUNDS 7
#define CALLS_IN_ROUND 20

#define PICTURE_EXTENT ((LbExtent){ 1936, 1456, 1 })
#define DISTINCT_PICTURES 16
#define STREAMED_PICTURES 1000
#define STREAM_THREADS 5

typedef struct
{
  LbJob *job;
  LbQueue *queue;
  LbCutout source, target;
  LbWindowMean mean;
  LbOperation *classify;
  LbImage *pictures[DISTINCT_PICTURES];
  LbBuffer *pinned[DISTINCT_PICTURES];
} Bench;

static void
require (gboolean succeeded, GError **error)
{
  if (succeeded)
    return;
  g_printerr ("%s\n", (*error)->message);
  exit (1);
}

static int
compare_times (const void *a, const void *b)
{
  return (int) (*(const gint64 *) a - *(const gint64 *) b);
}

/* Prints the median round's seconds for each of the @units that @calls calls do. */
static void
report (Bench *bench, const char *name, void (*call) (Bench *), int calls, int units)
{
  gint64 times[ROUNDS];
  g_autoptr (GError) error = NULL;
  for (int round = 0; round < ROUNDS; round++)
    {
      gint64 began = g_get_monotonic_time ();
      for (int i = 0; i < calls; i++)
        call (bench);
      require (lb_job_wait (bench->job, &error), &error);
      times[round] = g_get_monotonic_time () - began;
    }
  qsort (times, ROUNDS, sizeof *times, compare_times);
  gint64 median = times[ROUNDS / 2];
  printf ("  \"%s\": %g,\n", name, 1e-6 * median / units);
}

static void
fill_randomly (gpointer samples, gsize size, LbSampleType type)
{
  static guint64 state = 1;
  for (gsize i = 0; i < size / sizeof (guint32); i++)
    {
      state = state * 6364136223846793005u + 1442695040888963407u;
      if (type == LB_SAMPLE_FLOAT32)
        ((float *) samples)[i] = (float) (state >> 40);
      else
        ((guint32 *) samples)[i] = (guint32) (state >> 32);
    }
}

static LbImage *
random_image (LbExtent extent, int channels, LbSampleType type)
{
  g_autoptr (GError) error = NULL;
  LbImageInfo info = lb_image_info (extent, channels, type);
  gpointer samples;
  LbImage *image = lb_image_alloc (&info, &samples, &error);
  require (image != NULL, &error);
  fill_randomly (samples, lb_image_info_bytes (&info), type);
  return image;
}

static LbImage *
load_square (Bench *bench, int channels, LbSampleType type)
{
  LbImage *image = random_image ((LbExtent){ SIDE, SIDE, 1 }, channels, type);
  lb_cutout_clear (&bench->source);
  lb_cutout_clear (&bench->target);
  bench->source = lb_cutout_upload (bench->queue, image, lb_box_whole (image->info.extent));
  bench->target = lb_cutout_alloc (bench->queue, bench->source.box, channels, type);
  return image;
}

static void
copy (Bench *bench)
{
  LbBuffer *source = bench->source.buffer;
  lb_queue_copy (bench->queue, bench->target.buffer, 0, source, 0, lb_buffer_get_size (source));
}

static void
mean (Bench *bench)
{
  g_autoptr (GError) error = NULL;
  require (lb_window_mean_run (&bench->mean, bench->job, &bench->source, &bench->source,
                               &bench->target, bench->target.box, &error),
           &error);
}

static void
noise (Bench *bench)
{
  g_autoptr (LbBuffer) totals =
      lb_noise_reduce (bench->queue, &bench->source, (LbBox){ 1, 1, 0, SIDE - 2, SIDE - 2, 1 });
}

static void
upload_pictures (Bench *bench)
{
  for (int i = 0; i < DISTINCT_PICTURES; i++)
    lb_queue_copy (bench->queue, bench->target.buffer, 0, bench->pinned[i], 0,
                   lb_buffer_get_size (bench->pinned[i]));
}

static LbImage *
read_picture (guint index, gpointer data, GError **error)
{
  return lb_image_ref (((Bench *) data)->pictures[index % DISTINCT_PICTURES]);
}

static gboolean
drop_mask (guint index, LbImage *mask, gpointer data, GError **error)
{
  return TRUE;
}

static void
stream_pictures (Bench *bench)
{
  g_autoptr (GError) error = NULL;
  LbDevice *device = lb_queue_get_device (bench->queue);
  LbImageStream stream = { STREAMED_PICTURES, read_picture, drop_mask, .data = bench,
                           .is_pinned = TRUE };
  LbImageStreamReport outcome;
  require (lb_image_stream_classify (bench->job, bench->classify, &stream, STREAM_THREADS, &outcome,
                                     &error),
           &error);
  require (outcome.device == device
               || lb_fail (&error, LB_ERROR_DEVICE, "The stream fell back to the CPU"),
           &error);
}

static void
time_means (Bench *bench)
{
  g_autoptr (LbImage) image = load_square (bench, 3, LB_SAMPLE_UINT8);
  report (bench, "copy_rgb", copy, CALLS_IN_ROUND, CALLS_IN_ROUND);
  const int radii[] = { 2, 15, 50 };
  for (guint i = 0; i < G_N_ELEMENTS (radii); i++)
    {
      g_autofree char *name = g_strdup_printf ("mean_%d", radii[i]);
      bench->mean = (LbWindowMean){ &image->info, radii[i] };
      report (bench, name, mean, CALLS_IN_ROUND, CALLS_IN_ROUND);
    }
  bench->mean.image = NULL;
}

static void
time_noise (Bench *bench)
{
  g_autoptr (LbImage) image = load_square (bench, 1, LB_SAMPLE_FLOAT32);
  report (bench, "copy_float", copy, CALLS_IN_ROUND, CALLS_IN_ROUND);
  report (bench, "noise", noise, CALLS_IN_ROUND, CALLS_IN_ROUND);
}

static void
time_stream (Bench *bench)
{
  g_autoptr (GError) error = NULL;
  LbImageInfo info = lb_image_info (PICTURE_EXTENT, 3, LB_SAMPLE_UINT8);
  gsize size = lb_image_info_bytes (&info);
  for (int i = 0; i < DISTINCT_PICTURES; i++)
    {
      bench->pinned[i] = lb_queue_alloc_pinned (bench->queue, size);
      require (lb_job_wait (bench->job, &error), &error);
      fill_randomly (lb_buffer_get_host (bench->pinned[i]), size, info.type);
      g_autoptr (GBytes) bytes = g_bytes_new_static (lb_buffer_get_host (bench->pinned[i]), size);
      bench->pictures[i] = lb_image_wrap (&info, bytes);
    }

  g_autoptr (LbImage) colors = random_image ((LbExtent){ 1000, 1, 1 }, 3, LB_SAMPLE_UINT8);
  g_autoptr (LbOperation) classify = bench->classify = lb_operation_new ("classify", NULL);
  g_object_set (classify, "colors", colors, "tolerance", 10, NULL);
  report (bench, "upload_frame", upload_pictures, CALLS_IN_ROUND,
          CALLS_IN_ROUND * DISTINCT_PICTURES);
  report (bench, "classify_frame", stream_pictures, 1, STREAMED_PICTURES);

  for (int i = 0; i < DISTINCT_PICTURES; i++)
    {
      lb_image_unref (bench->pictures[i]);
      lb_buffer_unref (bench->pinned[i]);
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  LbDevice *device = lb_device_find (argc > 1 ? argv[1] : "auto", &error);
  require (device != NULL, &error);
  g_autoptr (LbJob) job = lb_job_new (device);
  Bench bench = { job, lb_job_get_queue (job) };

  printf ("{\n");
  time_means (&bench);
  time_noise (&bench);
  time_stream (&bench);
  printf ("  \"device\": \"%s\"\n}\n", lb_device_get_id (device));
  lb_cutout_clear (&bench.source);
  lb_cutout_clear (&bench.target);
  return 0;
}
