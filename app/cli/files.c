#include "cli.h"

#include "io/folder.h"
#include "io/image-file.h"

gboolean
cli_check_selection (Cli *cli, const LbImage *image, const char *path, GError **error)
{
  int channels = image->info.channels, n_time_points = image->info.n_time_points;
  if (cli->channel >= channels)
    return lb_fail (error, LB_ERROR_INVALID,
                    ngettext ("There is no channel %d in “%s”, which has %d channel",
                              "There is no channel %d in “%s”, which has %d channels", channels),
                    cli->channel + 1, path, channels);
  if (cli->time_point >= n_time_points)
    return lb_fail (error, LB_ERROR_INVALID,
                    ngettext ("There is no time point %d in “%s”, which has %d time point",
                              "There is no time point %d in “%s”, which has %d time points",
                              n_time_points),
                    cli->time_point + 1, path, n_time_points);
  return TRUE;
}

LbImage *
cli_set_spacing (Cli *cli, LbImage *image)
{
  const LbGeometry *own = &image->info.geometry;
  double spacing[3];
  for (int axis = 0; axis < 3; axis++)
    spacing[axis] = cli->spacing[axis] > 0 ? cli->spacing[axis] : own->spacing[axis];
  return lb_image_with_spacing (image, spacing[0], spacing[1], spacing[2],
                                *cli->unit ? cli->unit : own->unit);
}

LbImage *
cli_select (Cli *cli, LbImage *image, const char *path, GError **error)
{
  if (!cli_check_selection (cli, image, path, error))
    return NULL;

  g_autoptr (LbImage) sized = cli_set_spacing (cli, image);
  g_autoptr (LbImage) time_point = cli->time_point < 0
                                       ? lb_image_ref (sized)
                                       : lb_image_select_time_point (sized, cli->time_point);
  return cli->channel < 0 ? g_steal_pointer (&time_point)
                          : lb_image_select_channel (time_point, cli->channel, error);
}

LbImage *
cli_read_image (Cli *cli, const char *path, GError **error)
{
  g_autoptr (LbImage) image = lb_read_image (path, NULL, cli->job, error);
  lb_job_set_progress (cli->job, 0);
  return image ? cli_select (cli, image, path, error) : NULL;
}

static gboolean
refuse_to_replace (const char *output, GError **error)
{
  return lb_fail (error, LB_ERROR_INVALID,
                  _ ("“%s” is an input; choose another output, or add --force to replace it"),
                  output);
}

gboolean
cli_check_not_input (Cli *cli, const char *output, const char *input, GError **error)
{
  return cli_has (cli, "force") || input == NULL || !lb_same_file (output, input)
         || refuse_to_replace (output, error);
}

static char *
identify_output (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *folder_id = lb_path_identify (folder);
  char *id = lb_path_identify (path);
  return id ? id : g_strconcat (folder_id ? folder_id : folder, "/", name, NULL);
}

static void
add_inputs (GHashTable *inputs, const char *const *paths)
{
  for (; *paths != NULL; paths++)
    {
      char *id = lb_path_identify (*paths);
      if (id != NULL)
        g_hash_table_add (inputs, id);
    }
}

gboolean
cli_check_outputs (Cli *cli, const char *const *outputs, GError **error)
{
  static const char *const input_flags[] = { "seeds", "init", "mask", "colors", "image" };
  g_autoptr (GHashTable) inputs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  add_inputs (inputs, (const char *const *) cli->operands);
  for (gsize i = 0; i < G_N_ELEMENTS (input_flags); i++)
    add_inputs (inputs, cli_values (cli, input_flags[i]));

  for (; *outputs != NULL; outputs++)
    {
      char *id = identify_output (*outputs);
      if (!g_hash_table_add (seen, id))
        return cli_misuse (error, _ ("The output “%s” is named twice"), *outputs);
      if (g_hash_table_contains (inputs, id) && !cli_has (cli, "force"))
        return refuse_to_replace (*outputs, error);
      if (!lb_check_writable (*outputs, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
cli_check_image_endings (const char *const *outputs, GError **error)
{
  for (; *outputs != NULL; outputs++)
    if (!lb_is_image_ending (*outputs))
      return cli_misuse (error, _ ("“%s” must end in .png, .tif, .nii, .nii.gz or .nrrd"),
                         *outputs);
  return TRUE;
}

gboolean
cli_write_image (Cli *cli, LbImage *image, const char *const *outputs, GError **error)
{
  g_autoptr (LbStaging) staging = lb_staging_new ();
  for (; *outputs != NULL; outputs++)
    if (!lb_stage_image (staging, *outputs, image, LB_CONTENT_VALUES, NULL, error))
      return FALSE;
  return lb_job_check (cli->job, error) && lb_staging_commit (staging, error);
}
