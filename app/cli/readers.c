#include "cli.h"

#include "io/python-readers.h"

static gboolean
run_readers (Cli *cli, GError **error)
{
  if (cli_has (cli, "install") && !lb_python_readers_install (cli->job, error))
    return FALSE;

  gboolean is_installed = lb_python_readers_installed ();
  g_autofree char *folder = lb_python_readers_folder (), *name = g_filename_display_name (folder);
  g_autofree char *size = g_format_size (LB_PYTHON_READERS_BYTES);
  if (cli->json)
    {
      g_autoptr (JsonObject) report = json_object_new ();
      json_object_set_boolean_member (report, "installed", is_installed);
      json_object_set_string_member (report, "path", name);
      cli_print_object (report);
    }
  else if (is_installed)
    cli_print (_ ("The optional readers are installed in “%s”."), name);
  else
    cli_print (_ ("The optional readers are not installed. “levelbrush-cli readers --install” "
                  "downloads them from PyPI into “%s”, where they take about %s."),
               name, size);
  return TRUE;
}

const CliCommand cli_readers_command = {
  .name = "readers",
  .synopsis = "[--install]",
  .summary = N_ ("Check or install the readers of CZI, ND2, LIF, DM, MRC and OME-Zarr"),
  .flags = (const CliFlag[]){ { "install", NULL, N_ ("Download and install them") }, { NULL } },
  .run = run_readers,
};
