/* The commands that turn one image into another: mean, gaussian and edges. */
#include "cli.h"

#include "io/image-file.h"

static LbOperation *
prepare (Cli *cli, const char *needed_flag, GError **error)
{
  const char *const *outputs = cli_values (cli, "output");
  g_autoptr (LbOperation) filter = cli_operation (cli, cli->command->name, error);
  if (filter == NULL || !cli_require (cli, needed_flag, error)
      || !cli_require (cli, "output", error) || !cli_check_image_endings (outputs, error)
      || !cli_check_outputs (cli, outputs, error))
    return NULL;
  return g_steal_pointer (&filter);
}

static gboolean
set_mask (Cli *cli, LbOperation *filter, LbExtent extent, GError **error)
{
  if (!cli_has (cli, "mask"))
    return TRUE;

  g_autoptr (LbImage) mask = lb_read_mask (cli_value (cli, "mask"), &extent, error);
  if (mask != NULL)
    g_object_set (filter, "mask", mask, NULL);
  return mask != NULL;
}

static gboolean
check_fits (const LbImageInfo *info, const char *const *outputs, GError **error)
{
  for (; *outputs != NULL; outputs++)
    if (!lb_check_image_fits (info, *outputs, error))
      return FALSE;
  return TRUE;
}

static LbImage *
apply (Cli *cli, LbOperation *filter, LbImage *image, double *seconds, GError **error)
{
  gint64 start = g_get_monotonic_time ();
  LbImage *result = lb_job_run (cli->job, filter, image, error);
  *seconds = (double) (g_get_monotonic_time () - start) / G_USEC_PER_SEC;
  return result;
}

static void
report (Cli *cli, double seconds)
{
  g_autoptr (JsonObject) object =
      cli_filter_report (lb_job_get_device (cli->job), lb_job_get_device_bytes (cli->job), seconds);
  if (cli->json)
    cli_print_object (object);
}

static gboolean
smooth (Cli *cli, const char *needed_flag, GError **error)
{
  const char *const *outputs = cli_values (cli, "output");
  g_autoptr (LbOperation) filter = prepare (cli, needed_flag, error);
  g_autoptr (LbImage) image = filter ? cli_read_image (cli, cli->operands[0], error) : NULL;
  if (image == NULL || !check_fits (&image->info, outputs, error)
      || !set_mask (cli, filter, image->info.extent, error))
    return FALSE;

  double seconds;
  g_autoptr (LbImage) result = apply (cli, filter, image, &seconds, error);
  g_clear_pointer (&image, lb_image_unref);
  if (result == NULL || !cli_write_image (cli, result, outputs, error))
    return FALSE;

  report (cli, seconds);
  return TRUE;
}

static gboolean
run_mean (Cli *cli, GError **error)
{
  return smooth (cli, "radius", error);
}

static gboolean
run_gaussian (Cli *cli, GError **error)
{
  return smooth (cli, "sigma", error);
}

/* The edge map runs from 0 to 1. Where a format has no floats, it spans the range of @info's type.
 */
static gboolean
stage_edges (LbStaging *staging, const char *path, LbImage *edges, const LbImageInfo *info,
             GError **error)
{
  if (lb_check_image_fits (&edges->info, path, NULL))
    return lb_stage_image (staging, path, edges, LB_CONTENT_VALUES, NULL, error);

  gpointer samples;
  g_autoptr (LbImage) scaled = lb_image_alloc (info, &samples, error);
  if (scaled == NULL)
    return FALSE;

  const float *values = edges->data;
  gsize count = lb_extent_count (info->extent) * info->frames;
  for (gsize i = 0; i < count; i++)
    if (info->type == LB_SAMPLE_UINT8)
      ((guint8 *) samples)[i] = (guint8) lrintf (values[i] * G_MAXUINT8);
    else
      ((guint16 *) samples)[i] = (guint16) lrintf (values[i] * G_MAXUINT16);
  return lb_stage_image (staging, path, scaled, LB_CONTENT_VALUES, NULL, error);
}

static gboolean
run_edges (Cli *cli, GError **error)
{
  const char *const *outputs = cli_values (cli, "output");
  g_autoptr (LbOperation) filter = prepare (cli, "sigma", error);
  g_autoptr (LbImage) image = filter ? cli_read_image (cli, cli->operands[0], error) : NULL;
  if (image == NULL)
    return FALSE;

  gboolean is_narrow = lb_sample_size (image->info.type) == 1;
  LbImageInfo whole = lb_image_info_like (image, 1, is_narrow ? LB_SAMPLE_UINT8 : LB_SAMPLE_UINT16);
  if (!check_fits (&whole, outputs, error))
    return FALSE;

  double seconds;
  g_autoptr (LbImage) edges = apply (cli, filter, image, &seconds, error);
  g_autoptr (LbStaging) staging = lb_staging_new ();
  if (edges == NULL)
    return FALSE;
  for (; *outputs != NULL; outputs++)
    if (!stage_edges (staging, *outputs, edges, &whole, error))
      return FALSE;
  if (!lb_job_check (cli->job, error) || !lb_staging_commit (staging, error))
    return FALSE;

  report (cli, seconds);
  return TRUE;
}

#define OUTPUT_FLAG                                                                                \
  {                                                                                                \
    "output", "OUT", N_ ("The image to write: .png, .tif, .nii, .nii.gz or .nrrd; may repeat"),    \
        'o'                                                                                        \
  }

static const CliFlag plain_flags[] = { OUTPUT_FLAG, { NULL } };

static const CliFlag mean_flags[] = {
  OUTPUT_FLAG,
  { "mask", "MASK", N_ ("Filter only where this image is not 0") },
  { NULL },
};

const CliCommand cli_mean_command = {
  .name = "mean",
  .synopsis = "IMAGE --radius R [--mask MASK] -o OUT",
  .summary = N_ ("Replace each pixel by the mean of the square around it"),
  .min_operands = 1,
  .max_operands = 1,
  .computes = TRUE,
  .flags = mean_flags,
  .operations = (const char *const[]){ "mean", NULL },
  .run = run_mean,
};

const CliCommand cli_gaussian_command = {
  .name = "gaussian",
  .synopsis = "IMAGE --sigma S -o OUT",
  .summary = N_ ("Blur an image"),
  .min_operands = 1,
  .max_operands = 1,
  .computes = TRUE,
  .flags = plain_flags,
  .operations = (const char *const[]){ "gaussian", NULL },
  .run = run_gaussian,
};

const CliCommand cli_edges_command = {
  .name = "edges",
  .synopsis = "IMAGE --sigma S -o OUT",
  .summary = N_ ("Write the edge map that a classic contour stops on"),
  .min_operands = 1,
  .max_operands = 1,
  .computes = TRUE,
  .flags = plain_flags,
  .operations = (const char *const[]){ "edges", NULL },
  .run = run_edges,
};
