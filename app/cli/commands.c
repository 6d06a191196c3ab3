#include "cli.h"

extern const CliCommand cli_devices_command;
extern const CliCommand cli_readers_command;
extern const CliCommand cli_info_command;
extern const CliCommand cli_segment_command;
extern const CliCommand cli_noise_command;
extern const CliCommand cli_classify_command;
extern const CliCommand cli_export_command;
extern const CliCommand cli_batch_command;
extern const CliCommand cli_network_command;

static gboolean
has_name (gconstpointer command, gconstpointer name)
{
  return g_str_equal (((const CliCommand *) command)->name, name);
}

static const CliCommand *const *
list_commands (void)
{
  const CliCommand *written[] = {
    &cli_devices_command, &cli_info_command,     &cli_segment_command,
    &cli_noise_command,   &cli_classify_command, &cli_export_command,
    &cli_batch_command,   &cli_readers_command,  &cli_network_command
  };
  GPtrArray *all = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (written); i++)
    g_ptr_array_add (all, (gpointer) written[i]);

  guint place;
  g_ptr_array_find (all, &cli_noise_command, &place);
  g_autoptr (GPtrArray) filters = lb_operation_new_filters ();
  for (guint i = 0; i < filters->len; i++)
    if (!g_ptr_array_find_with_equal_func (all, lb_operation_get_name (filters->pdata[i]), has_name,
                                           NULL))
      g_ptr_array_insert (all, (int) place++,
                          (gpointer) cli_filter_command_new (filters->pdata[i]));
  return (const CliCommand *const *) g_ptr_array_free (all, FALSE);
}

const CliCommand *const *
cli_commands (void)
{
  static const CliCommand *const *all;
  if (all == NULL)
    all = list_commands ();
  return all;
}

const CliFlag cli_common_flags[] = {
  { "device", "DEVICE", N_ ("Where to compute: auto (the fastest), cpu, opencl[:N] or cuda[:N]") },
  { "channel", "N", N_ ("Use one channel, counted from 1") },
  { "frame", "N", N_ ("Use one time point, counted from 1") },
  { "series", "N", N_ ("Use one image of a file or folder that holds several, counted from 1") },
  { "region", "X,Y,W,H", N_ ("Use a part of the image, given in full-size pixels") },
  { "level", "N", N_ ("Use a smaller level of the image’s pyramid; 0 is the full size") },
  { "spacing", "X,Y[,Z]", N_ ("The size of a pixel, in place of the file’s") },
  { "unit", "UNIT", N_ ("The unit of that size, such as mm or um") },
  { "frame-interval", "SECONDS", N_ ("The time between time points, in place of the file’s") },
  { "threads", "N", N_ ("The number of CPU threads; all cores by default") },
  { "device-memory", "MIB",
    N_ ("The most memory to hold on a device; larger work runs in chunks, or on the CPU") },
  { "force", NULL, N_ ("Let an output replace any file, even an input") },
  { "json", NULL, N_ ("Print one JSON value on standard output, and nothing else") },
  { "help", NULL, N_ ("Show the command’s options"), 'h' },
  { NULL },
};
