/* The commands that turn one image into another, made from the filters' declarations. */
#include "cli.h"

#include "core/file-errors.h"
#include "core/placement.h"
#include "io/image-file.h"

/* A filter's first setting, such as a radius, must be given. */
static const char *
needed_flag (LbOperation *filter)
{
  g_autofree GParamSpec **settings = lb_operation_list_settings (filter);
  return settings[0] ? settings[0]->name : NULL;
}

static LbOperation *
prepare (Cli *cli, GError **error)
{
  const char *const *outputs = cli_values (cli, "output");
  g_autoptr (LbOperation) filter = cli_operation (cli, cli->command->name, error);
  if (filter == NULL || (needed_flag (filter) && !cli_require (cli, needed_flag (filter), error))
      || !cli_require (cli, "output", error) || !cli_check_image_endings (outputs, error)
      || !cli_check_outputs (cli, outputs, error))
    return NULL;
  return g_steal_pointer (&filter);
}

static gboolean
set_mask (Cli *cli, LbOperation *filter, const LbImage *image, GError **error)
{
  if (!cli_has (cli, "mask"))
    return TRUE;

  const char *path = cli_value (cli, "mask");
  g_autoptr (LbImage) stored = lb_read_mask (path, NULL, error);
  if (stored == NULL)
    return FALSE;

  /* One mask serves every time point. */
  LbImageInfo grid = image->info;
  grid.n_time_points = 1;
  LbPlacement placement;
  g_autoptr (LbImage) mask = lb_place_map (stored, &grid, &placement, error);
  if (mask == NULL)
    return lb_blame_reading (error, path);

  g_autofree char *name = g_filename_display_name (path);
  g_autofree char *warning = lb_placement_describe (&placement, name);
  if (warning != NULL)
    lb_job_warn (cli->job, "%s", warning);
  g_object_set (filter, "mask", mask, NULL);
  return TRUE;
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
run_filter (Cli *cli, GError **error)
{
  const char *const *outputs = cli_values (cli, "output");
  g_autoptr (LbOperation) filter = prepare (cli, error);
  g_autoptr (LbImage) image = filter ? cli_read_image (cli, cli->operands[0], error) : NULL;
  if (image == NULL || !check_fits (&image->info, outputs, error)
      || !set_mask (cli, filter, image, error))
    return FALSE;

  double seconds;
  g_autoptr (LbImage) result = apply (cli, filter, image, &seconds, error);
  g_clear_pointer (&image, lb_image_unref);
  if (result == NULL || !cli_write_image (cli, result, outputs, error))
    return FALSE;

  report (cli, seconds);
  return TRUE;
}

/* A map runs from 0 to 1. Where a format has no floats, it spans the range of @info's type. */
static gboolean
stage_map (LbStaging *staging, const char *path, LbImage *map, const LbImageInfo *info,
           GError **error)
{
  if (lb_check_image_fits (&map->info, path, NULL))
    return lb_stage_image (staging, path, map, LB_CONTENT_VALUES, NULL, error);

  gpointer samples;
  g_autoptr (LbImage) scaled = lb_image_alloc (info, &samples, error);
  if (scaled == NULL)
    return FALSE;

  const float *values = map->data;
  gsize count = lb_extent_count (info->extent) * info->n_time_points;
  for (gsize i = 0; i < count; i++)
    if (info->type == LB_SAMPLE_UINT8)
      ((guint8 *) samples)[i] = (guint8) lrintf (values[i] * G_MAXUINT8);
    else
      ((guint16 *) samples)[i] = (guint16) lrintf (values[i] * G_MAXUINT16);
  return lb_stage_image (staging, path, scaled, LB_CONTENT_VALUES, NULL, error);
}

static gboolean
run_map (Cli *cli, GError **error)
{
  const char *const *outputs = cli_values (cli, "output");
  g_autoptr (LbOperation) filter = prepare (cli, error);
  g_autoptr (LbImage) image = filter ? cli_read_image (cli, cli->operands[0], error) : NULL;
  if (image == NULL)
    return FALSE;

  gboolean is_narrow = lb_sample_size (image->info.type) == 1;
  LbImageInfo whole = lb_image_info_like (image, 1, is_narrow ? LB_SAMPLE_UINT8 : LB_SAMPLE_UINT16);
  if (!check_fits (&whole, outputs, error) || !set_mask (cli, filter, image, error))
    return FALSE;

  double seconds;
  g_autoptr (LbImage) map = apply (cli, filter, image, &seconds, error);
  g_autoptr (LbStaging) staging = lb_staging_new ();
  if (map == NULL)
    return FALSE;
  for (; *outputs != NULL; outputs++)
    if (!stage_map (staging, *outputs, map, &whole, error))
      return FALSE;
  if (!lb_job_check (cli->job, error) || !lb_staging_commit (staging, error))
    return FALSE;

  report (cli, seconds);
  return TRUE;
}

#define OUTPUT_FLAG                                                                                \
  {                                                                                                \
    "output", "OUT",                                                                               \
        N_ ("The image to write: .png, .tif, .nii, .nii.gz, .nrrd or .mha; may repeat"), 'o'       \
  }

static const CliFlag plain_flags[] = { OUTPUT_FLAG, { NULL } };

static const CliFlag masked_flags[] = {
  OUTPUT_FLAG,
  { "mask", "MASK", N_ ("Filter only where this image is not 0") },
  { NULL },
};

const CliCommand *
cli_filter_command_new (LbOperation *filter)
{
  LbOperationClass *klass = LB_OPERATION_GET_CLASS (filter);
  gboolean takes_mask = g_object_class_find_property (G_OBJECT_CLASS (klass), "mask") != NULL;
  const char *flag = needed_flag (filter);

  GString *synopsis = g_string_new ("IMAGE");
  if (flag != NULL)
    g_string_append_printf (synopsis, " --%s %c", flag, g_ascii_toupper (flag[0]));
  g_string_append (synopsis, takes_mask ? " [--mask MASK] -o OUT" : " -o OUT");

  const char *names[] = { klass->name, NULL };
  CliCommand command = {
    .name = klass->name,
    .synopsis = g_string_free (synopsis, FALSE),
    .summary = klass->summary,
    .min_operands = 1,
    .max_operands = 1,
    .flags = takes_mask ? masked_flags : plain_flags,
    .operations = g_memdup2 (names, sizeof names),
    .run = klass->makes_map ? run_map : run_filter,
  };
  return g_memdup2 (&command, sizeof command);
}
