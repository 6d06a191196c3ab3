#include "flags.h"

#include "compute/device.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

enum
{
  STATUS_DONE,
  STATUS_FAILED,
  STATUS_MISUSED,
};

static const CliCommand *
find_command (const char *name, GError **error)
{
  for (int i = 0; cli_commands ()[i] != NULL; i++)
    if (g_str_equal (cli_commands ()[i]->name, name))
      return cli_commands ()[i];
  cli_misuse (error, _ ("There is no command “%s”"), name);
  return NULL;
}

static gboolean
make_job (Cli *cli, GError **error)
{
  int mebibytes = 0;
  if (!cli_integer (cli, "device-memory", 1, G_MAXINT, &mebibytes, error))
    return FALSE;

  const char *id = cli_has (cli, "device") ? cli_value (cli, "device") : "auto";
  if (!g_regex_match_simple ("^(auto|cpu|(opencl|cuda)(:[0-9]+)?)$", id, G_REGEX_RAW, 0))
    return cli_misuse (error, _ ("--device needs auto, cpu, opencl[:N] or cuda[:N], not “%s”"), id);

  LbDevice *device = NULL;
  if (!g_str_equal (id, "auto") && (device = lb_device_find (id, error)) == NULL)
    return FALSE;

  cli->job = lb_job_new (device);
  if (mebibytes > 0)
    lb_job_set_memory_limit (cli->job, (guint64) mebibytes << 20);
  return TRUE;
}

static gboolean
run_command (Cli *cli, char **argv, int *signal_number, GError **error)
{
  if (!cli_parse (cli, argv, error))
    return FALSE;
  if (cli_has (cli, "help"))
    {
      cli_print_help (cli->command);
      return TRUE;
    }
  /* GLib starts a thread for signals, and cannot fail to. */
  if (!lb_memory_check (0, error) || !make_job (cli, error))
    return FALSE;

  cli_watch_begin (cli->job);
  gboolean done = cli->command->run (cli, error);
  *signal_number = cli_watch_end ();
  return done;
}

static gboolean
dispatch (Cli *cli, char **argv, int *signal_number, GError **error)
{
  if (argv[0] == NULL)
    return cli_misuse (error, _ ("A command is missing"));

  if (g_str_equal (argv[0], "--version"))
    cli_print ("%s %s", CLI_PROGRAM, LB_VERSION);
  else if (g_strv_contains ((const char *[]){ "--help", "-h", "help", NULL }, argv[0]))
    {
      if (argv[1] == NULL)
        cli_print_overview ();
      else if ((cli->command = find_command (argv[1], error)) != NULL)
        cli_print_help (cli->command);
    }
  else if ((cli->command = find_command (argv[0], error)) != NULL)
    return run_command (cli, argv, signal_number, error);
  return *error == NULL;
}

static int
report_failure (const CliCommand *command, const GError *error)
{
  cli_warn ("%s", error->message);
  if (error->domain != CLI_USAGE_ERROR)
    return STATUS_FAILED;

  g_autofree char *call = g_strjoin (" ", CLI_PROGRAM, command ? command->name : NULL, NULL);
  cli_warn (_ ("Run “%s --help” for the usage."), call);
  return STATUS_MISUSED;
}

int
cli_main (int argc, char **argv)
{
  /* A limit on file sizes then fails a write, as a full disk does, and we can tidy up. */
  (void) signal (SIGXFSZ, SIG_IGN);

  g_autoptr (GError) error = NULL;
  g_autoptr (GHashTable) values =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_strfreev);
  Cli cli = { .values = values };
  int signal_number = 0;
  int status = dispatch (&cli, argv + MIN (argc, 1), &signal_number, &error)
                   ? STATUS_DONE
                   : report_failure (cli.command, error);
  g_clear_object (&cli.job);
  g_strfreev (cli.operands);

  if (fflush (stdout) != 0 || ferror (stdout))
    {
      cli_warn (_ ("Could not write to standard output: %s"), g_strerror (errno));
      status = STATUS_FAILED;
    }

  /* Only dying of the signal tells a shell to leave the loop that runs us. */
  if (signal_number != 0 && status != STATUS_DONE)
    {
      (void) signal (signal_number, SIG_DFL);
      (void) raise (signal_number);
    }
  return status;
}
