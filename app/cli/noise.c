#include "cli.h"

static gboolean
run_noise (Cli *cli, GError **error)
{
  g_autoptr (LbOperation) noise = cli_operation (cli, "noise", error);
  g_autoptr (LbImage) image = noise ? cli_read_image (cli, cli->operands[0], error) : NULL;
  if (image == NULL)
    return FALSE;

  g_autoptr (LbImage) first = lb_image_select_time_point (image, 0);
  g_autoptr (LbImage) sigma = lb_job_run (cli->job, noise, first, error);
  if (sigma == NULL)
    return FALSE;

  g_autoptr (JsonObject) report = json_object_new ();
  JsonArray *list = json_array_new ();
  json_object_set_array_member (report, "sigma", list);
  json_object_set_string_member (report, "device", lb_device_get_id (lb_job_get_device (cli->job)));
  for (int channel = 0; channel < sigma->info.channels; channel++)
    {
      double value = lb_image_value (sigma, 0, 0, 0, channel);
      json_array_add_double_element (list, value);
      if (!cli->json)
        cli_print (_ ("Channel %d: sigma %g"), MAX (cli->channel, 0) + channel + 1, value);
    }
  if (cli->json)
    cli_print_object (report);
  return TRUE;
}

const CliCommand cli_noise_command = {
  .name = "noise",
  .synopsis = "IMAGE",
  .summary = N_ ("Estimate the standard deviation of each channel’s noise"),
  .min_operands = 1,
  .max_operands = 1,
  .operations = (const char *const[]){ "noise", NULL },
  .run = run_noise,
};
