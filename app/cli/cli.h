/* What the commands share: their declaration, their arguments, and ways to read and report. */
#pragma once

#include "ops/job-network.h"
#include "ops/operation.h"
#include "project/open.h"

#include <json-glib/json-glib.h>
#include <levelbrush/segmentation.h>

#define CLI_PROGRAM "levelbrush-cli"

/* An error of this domain ends the program with status 2, any other with 1. */
#define CLI_USAGE_ERROR G_OPTION_ERROR

typedef struct
{
  const char *name;  /* without its dashes */
  const char *value; /* what help calls its value; NULL for a switch */
  const char *help;  /* marked with N_() */
  char letter;
} CliFlag;

typedef struct _Cli Cli;

typedef struct
{
  const char *name;
  const char *synopsis; /* what follows the name */
  const char *summary;  /* marked with N_() */
  int min_operands, max_operands;
  const CliFlag *flags;          /* ends with a NULL name; may be NULL */
  const char *const *operations; /* whose settings are flags too; ends with NULL; may be NULL */
  gboolean (*run) (Cli *cli, GError **error);
} CliCommand;

struct _Cli
{
  const CliCommand *command;
  GStrv operands;
  GHashTable *values; /* a GStrv for each flag that was given */
  LbJob *job;         /* on the device asked for; its progress and warnings reach the user */
  gboolean json;
  int channel, time_point; /* from 0; -1 where not given */
  int series;              /* from 1; 0 where not given */
  LbRegionChoice region;   /* zeroed where not given */
  double spacing[3];       /* 0 where not given */
  double frame_interval;   /* likewise */
  char unit[16];           /* empty where not given */
};

int cli_main (int argc, char **argv);

/* commands.c */

/* Ends with NULL. A filter without a command of its own gets one from its declaration. */
const CliCommand *const *cli_commands (void);
const CliCommand *cli_filter_command_new (LbOperation *filter);
extern const CliFlag cli_common_flags[];

/* arguments.c */

gboolean cli_parse (Cli *cli, char **argv, GError **error);
/* Sets a CLI_USAGE_ERROR and returns FALSE. */
gboolean cli_misuse (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Turns the error that is set into a CLI_USAGE_ERROR, and returns FALSE. */
gboolean cli_blame_usage (GError **error);

gboolean cli_has (Cli *cli, const char *flag);
const char *cli_value (Cli *cli, const char *flag);         /* the last one given, or NULL */
const char *const *cli_values (Cli *cli, const char *flag); /* never NULL */
gboolean cli_require (Cli *cli, const char *flag, GError **error);
/* Leaves @value alone where the flag was not given. */
gboolean cli_integer (Cli *cli, const char *flag, int min, int max, int *value, GError **error);
/* Gives the job what --network says; "auto", which is the default, means @automatic. */
gboolean cli_allow_network (Cli *cli, LbNetworkUse automatic, GError **error);
/* The operation @name, set from the flags. A flag of the command's other operations is refused. */
LbOperation *cli_operation (Cli *cli, const char *name, GError **error);

/* files.c */

/* Applies --frame, --channel, --spacing and --unit. Errors name @path. Any thread may call these.
 */
LbImage *cli_select (Cli *cli, LbSegmentation *opened, const char *path, GError **error);
LbImage *cli_read_image (Cli *cli, const char *path, GError **error);
/* Applies --series, --region and --level alone, through one of the functions of project/open.h. */
typedef LbSegmentation *(*CliOpener) (const char *path, const char *series, LbRegionChoice choice,
                                      LbJob *job, GError **error);
LbSegmentation *cli_open_image (Cli *cli, const char *path, CliOpener opener, GError **error);

/* Checks, before any work, that @outputs can be written, differ from each other and, without
 * --force, from the operands and the files that flags name. */
gboolean cli_check_outputs (Cli *cli, const char *const *outputs, GError **error);
/* Adds the way out to a refusal of io/overwrite.h, if the error is one. Returns FALSE. */
gboolean cli_suggest_force (GError **error);
gboolean cli_check_image_endings (const char *const *outputs, GError **error);
/* Writes all of @outputs or none. */
gboolean cli_write_image (Cli *cli, LbImage *image, const char *const *outputs, GError **error);

/* terminal.c */

/* Shows @job's progress and warnings, and cancels it on Ctrl-C, until cli_watch_end(), which
 * returns the signal that came, or 0. */
void cli_watch_begin (LbJob *job);
int cli_watch_end (void);
/* A line on standard error, and one on standard output. Any thread may call these. */
void cli_warn (const char *format, ...) G_GNUC_PRINTF (1, 2);
void cli_print (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* JSON has no infinity; such a value becomes null. */
void cli_set_number (JsonObject *object, const char *key, double value);
void cli_print_object (JsonObject *object);
void cli_print_array (JsonArray *array);
/* What every filter reports under --json. */
JsonObject *cli_filter_report (LbDevice *device, guint64 device_bytes, double seconds);
