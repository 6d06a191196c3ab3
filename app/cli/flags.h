/* A command's flags, gathered once for the parser, --help, the man page and shell completion. */
#pragma once

#include "cli.h"

typedef struct
{
  char *name;
  const char *value; /* NULL for a switch */
  char *help;        /* translated */
  char letter;
  const char *operation; /* whose setting it is, where the command has several; else NULL */
} CliOption;

/* Both give a GArray of CliOption. The common flags are not among a command's own. */
GArray *cli_own_options (const CliCommand *command);
GArray *cli_common_options (void);

/* A setting's flag: its name, after "no-" for a switch that is on by default. */
char *cli_setting_flag (GParamSpec *spec);

/* Whether its default is -1, which stands for "automatic" and is not for users to type. */
gboolean cli_setting_is_automatic (GParamSpec *spec);

void cli_print_overview (void);
void cli_print_help (const CliCommand *command);
