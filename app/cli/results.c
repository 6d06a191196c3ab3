#include "results.h"

#include "project/folder-scale.h"

gboolean
cli_check_result_endings (const char *const *outputs, GError **error)
{
  for (; *outputs != NULL; outputs++)
    if (!lb_check_output_ending (*outputs, error))
      return cli_blame_usage (error);
  return TRUE;
}

gboolean
cli_apply_choices (Cli *cli, LbSegmentation *segmentation, GError **error)
{
  lb_segmentation_set_spacing (segmentation, cli->spacing[0], cli->spacing[1], cli->spacing[2],
                               *cli->unit ? cli->unit : NULL, cli->job);
  lb_folder_scale_apply (segmentation, cli->job);
  if (cli->frame_interval > 0)
    segmentation->frame_interval = cli->frame_interval;
  return (cli->channel < 0 || lb_segmentation_set_channel (segmentation, cli->channel, error))
         && (cli->time_point < 0
             || lb_segmentation_set_frame (segmentation, cli->time_point, error));
}

LbOutputs
cli_outputs (Cli *cli, int time_point)
{
  return (LbOutputs){ cli_values (cli, "output"), .phi_path = cli_value (cli, "phi"),
                      .selection = { time_point, cli->channel } };
}

gboolean
cli_check_results (Cli *cli, const LbOutputs *outputs, const LbSegmentation *segmentation,
                   GError **error)
{
  LbConsent consent = { .is_named = TRUE, .is_forced = cli_has (cli, "force") };
  return lb_outputs_check (outputs, segmentation, &consent, error) || cli_suggest_force (error);
}

gboolean
cli_write_results (Cli *cli, const LbOutputs *outputs, const LbSegmentation *segmentation,
                   GError **error)
{
  LbConsent consent = { .is_named = TRUE, .is_forced = cli_has (cli, "force") };
  return lb_outputs_write (outputs, segmentation, &consent, cli->job, error)
         || cli_suggest_force (error);
}

void
cli_count_results (const LbOutputs *outputs, const LbSegmentation *segmentation, JsonObject *report)
{
  guint64 inside;
  guint objects = lb_segmentation_count (segmentation, outputs->selection, &inside);
  json_object_set_int_member (report, "inside", (gint64) inside);
  json_object_set_int_member (report, "objects", objects);
}
