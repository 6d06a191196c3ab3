#include "cli.h"

#include "network/fetch.h"

static void
on_progress (guint64 done, guint64 total, gpointer job)
{
  lb_job_set_progress (job, (double) done / (double) MAX (total, 1));
}

static void
report (Cli *cli, const LbNetworkLocation *location)
{
  g_autofree char *path = g_filename_display_name (location->path);
  g_autofree char *size = g_format_size (location->download_size);
  g_autoptr (JsonObject) object = json_object_new ();
  json_object_set_string_member (object, "name", location->name);
  json_object_set_boolean_member (object, "present", location->is_present);
  json_object_set_string_member (object, "path", path);
  if (cli->json)
    cli_print_object (object);
  else if (location->is_present)
    cli_print (_ ("The network %s is in %s"), location->name, path);
  else if (location->is_chosen)
    cli_print (_ ("There is no network in %s, which LEVELBRUSH_NETWORK names."), path);
  else
    cli_print (_ ("The network %s is not here. Add --fetch to download it (%s)."), location->name,
               size);
}

static gboolean
run_network (Cli *cli, GError **error)
{
  g_autoptr (LbNetworkLocation) before = lb_network_locate (NULL);
  if (cli_has (cli, "fetch") && !before->is_chosen
      && !lb_hub_fetch (&lb_default_network, on_progress, cli->job,
                        lb_job_get_cancellable (cli->job), error))
    return FALSE;

  g_autoptr (LbNetworkLocation) location = lb_network_locate (NULL);
  report (cli, location);
  return location->is_present || !cli_has (cli, "fetch")
         || lb_fail (error, LB_ERROR_INVALID,
                     _ ("Nothing is downloaded while LEVELBRUSH_NETWORK is set"));
}

static const CliFlag network_flags[] = {
  { "fetch", NULL, N_ ("Download the weights, unless they are here and sound") },
  { NULL },
};

const CliCommand cli_network_command = {
  .name = "network",
  .synopsis = "[--fetch]",
  .summary = N_ ("Say whether the network’s weights are here, or download them"),
  .flags = network_flags,
  .run = run_network,
};
