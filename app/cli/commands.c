#include "cli.h"

extern const CliCommand cli_devices_command;
extern const CliCommand cli_info_command;
extern const CliCommand cli_segment_command;
extern const CliCommand cli_mean_command;
extern const CliCommand cli_gaussian_command;
extern const CliCommand cli_edges_command;
extern const CliCommand cli_noise_command;
extern const CliCommand cli_classify_command;
extern const CliCommand cli_export_command;
extern const CliCommand cli_batch_command;

const CliCommand *const cli_commands[] = {
  &cli_devices_command,
  &cli_info_command,
  &cli_segment_command,
  &cli_mean_command,
  &cli_gaussian_command,
  &cli_edges_command,
  &cli_noise_command,
  &cli_classify_command,
  &cli_export_command,
  &cli_batch_command,
  NULL,
};

const CliFlag cli_common_flags[] = {
  { "device", "DEVICE", N_ ("Where to compute: auto (the fastest), cpu, opencl[:N] or cuda[:N]") },
  { "channel", "N", N_ ("Use one channel, counted from 1") },
  { "frame", "N", N_ ("Use one time point, counted from 1") },
  { "spacing", "X,Y[,Z]", N_ ("The size of a pixel, in place of the file’s") },
  { "unit", "UNIT", N_ ("The unit of that size, such as mm or um") },
  { "threads", "N", N_ ("The number of CPU threads; all cores by default") },
  { "device-memory", "MIB",
    N_ ("The most memory to hold on a device; larger work runs in chunks, or on the CPU") },
  { "force", NULL, N_ ("Let an output replace one of the inputs") },
  { "json", NULL, N_ ("Print one JSON value on standard output, and nothing else") },
  { "help", NULL, N_ ("Show the command’s options"), 'h' },
  { NULL },
};
