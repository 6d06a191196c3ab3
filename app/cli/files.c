#include "cli.h"

#include "io/folder.h"
#include "io/image-file.h"
#include "io/overwrite.h"
#include "project/folder-scale.h"

LbImage *
cli_select (Cli *cli, LbSegmentation *opened, const char *path, GError **error)
{
  if (!lb_image_info_check_choice (&opened->info, cli->channel, cli->time_point, path, error))
    return NULL;

  lb_segmentation_set_spacing (opened, cli->spacing[0], cli->spacing[1], cli->spacing[2],
                               *cli->unit ? cli->unit : NULL, cli->job);
  lb_folder_scale_apply (opened, cli->job);
  opened->frame_interval = cli->frame_interval;
  g_autoptr (LbImage) sized = lb_segmentation_get_image (opened);
  g_autoptr (LbImage) chosen = cli->time_point < 0
                                   ? lb_image_ref (sized)
                                   : lb_image_select_time_point (sized, cli->time_point);
  return lb_pick_channel (chosen, cli->channel, error);
}

LbSegmentation *
cli_open_image (Cli *cli, const char *path, CliOpener opener, GError **error)
{
  g_autofree char *id = NULL;
  LbSegmentation *segmentation = lb_find_series (path, cli->series, &id, cli->job, error)
                                     ? opener (path, id, cli->region, cli->job, error)
                                     : NULL;
  lb_job_set_progress (cli->job, 0);
  return segmentation;
}

LbImage *
cli_read_image (Cli *cli, const char *path, GError **error)
{
  g_autoptr (LbSegmentation) opened =
      cli_open_image (cli, path, lb_segmentation_open_pixels, error);
  return opened ? cli_select (cli, opened, path, error) : NULL;
}

gboolean
cli_suggest_force (GError **error)
{
  if (error == NULL || !g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_EXISTS))
    return FALSE;

  g_autofree char *refusal = (*error)->message;
  (*error)->message =
      g_strdup_printf (_ ("%s Choose another output, or add --force to replace it."), refusal);
  return FALSE;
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

static GHashTable *
list_inputs (Cli *cli)
{
  static const char *const flags[] = { "seeds", "init", "labels", "mask", "colors", "image" };
  GHashTable *inputs = lb_inputs_new ();
  for (char **path = cli->operands; *path != NULL; path++)
    lb_inputs_add (inputs, *path);
  for (gsize i = 0; i < G_N_ELEMENTS (flags); i++)
    lb_inputs_add (inputs, cli_value (cli, flags[i]));
  return inputs;
}

gboolean
cli_check_outputs (Cli *cli, const char *const *outputs, GError **error)
{
  g_autoptr (GHashTable) inputs = list_inputs (cli);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  LbConsent consent = { .is_named = TRUE, cli_has (cli, "force"), inputs };
  for (; *outputs != NULL; outputs++)
    {
      if (!g_hash_table_add (seen, identify_output (*outputs)))
        return cli_misuse (error, _ ("The output “%s” is named twice"), *outputs);
      if (!lb_consent_check (&consent, *outputs, error) || !lb_check_writable (*outputs, error))
        return cli_suggest_force (error);

      g_autofree char *folder = g_path_get_dirname (*outputs);
      if (g_hash_table_add (seen, g_strconcat (folder, "/", NULL)))
        lb_remove_leftovers (folder);
    }
  return TRUE;
}

gboolean
cli_check_image_endings (const char *const *outputs, GError **error)
{
  for (; *outputs != NULL; outputs++)
    if (!lb_is_image_ending (*outputs))
      return cli_misuse (error, _ ("“%s” must end in .png, .tif, .nii, .nii.gz, .nrrd or .mha"),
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
