#include "flags.h"

#include "core/parallel.h"
#include "io/calibration.h"

gboolean
cli_misuse (GError **error, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_propagate_error (
      error, g_error_new_valist (CLI_USAGE_ERROR, G_OPTION_ERROR_FAILED, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
cli_blame_usage (GError **error)
{
  (*error)->domain = CLI_USAGE_ERROR;
  (*error)->code = G_OPTION_ERROR_FAILED;
  return FALSE;
}

gboolean
cli_has (Cli *cli, const char *flag)
{
  return g_hash_table_contains (cli->values, flag);
}

const char *const *
cli_values (Cli *cli, const char *flag)
{
  static const char *const none[] = { NULL };
  const char *const *values = g_hash_table_lookup (cli->values, flag);
  return values ? values : none;
}

const char *
cli_value (Cli *cli, const char *flag)
{
  const char *last = NULL;
  for (const char *const *value = cli_values (cli, flag); *value != NULL; value++)
    last = *value;
  return last;
}

gboolean
cli_require (Cli *cli, const char *flag, GError **error)
{
  return cli_has (cli, flag) || cli_misuse (error, _ ("--%s is missing"), flag);
}

gboolean
cli_integer (Cli *cli, const char *flag, int min, int max, int *value, GError **error)
{
  const char *text = cli_value (cli, flag);
  gint64 number;
  if (text == NULL)
    return TRUE;
  if (!g_ascii_string_to_signed (text, 10, min, max, &number, NULL))
    return cli_misuse (error, _ ("--%s needs a whole number from %d to %d, not “%s”"), flag, min,
                       max, text);
  *value = (int) number;
  return TRUE;
}

gboolean
cli_allow_network (Cli *cli, LbNetworkUse automatic, GError **error)
{
  const char *word = cli_has (cli, "network") ? cli_value (cli, "network") : "auto";
  if (!g_strv_contains ((const char *[]){ "auto", "on", "off", NULL }, word))
    return cli_misuse (error, _ ("--network needs auto, on or off, not “%s”"), word);

  LbNetworkUse use = g_str_equal (word, "on")    ? LB_NETWORK_ON
                     : g_str_equal (word, "off") ? LB_NETWORK_OFF
                                                 : automatic;
  g_autofree char *name = NULL;
  lb_job_set_network_use (cli->job, use);
  return use != LB_NETWORK_ON || lb_choose_network (use, &name, error);
}

static gboolean
refuse_other_settings (Cli *cli, LbOperation *chosen, GHashTable *used, GError **error)
{
  g_autoptr (GArray) options = cli_own_options (cli->command);
  for (guint i = 0; i < options->len; i++)
    {
      const CliOption *option = &g_array_index (options, CliOption, i);
      if (option->operation != NULL && cli_has (cli, option->name)
          && !g_hash_table_contains (used, option->name))
        return cli_misuse (error, _ ("--%s is a setting of --model %s, not of %s"), option->name,
                           option->operation, lb_operation_get_name (chosen));
    }
  return TRUE;
}

static gboolean
apply_setting (Cli *cli, LbOperation *operation, GParamSpec *spec, const char *flag, GError **error)
{
  const char *text = cli_value (cli, flag);
  if (G_IS_PARAM_SPEC_BOOLEAN (spec))
    text = g_str_equal (flag, spec->name) ? "true" : "false";
  else if (cli_setting_is_automatic (spec) && g_ascii_strtod (text, NULL) < 0)
    return cli_misuse (error, _ ("--%s cannot be negative"), flag);
  return lb_operation_set (operation, spec->name, text, error) || cli_blame_usage (error);
}

LbOperation *
cli_operation (Cli *cli, const char *name, GError **error)
{
  g_autoptr (LbOperation) operation = lb_operation_new (name, error);
  if (operation == NULL)
    return NULL;

  g_autoptr (GHashTable) used = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree GParamSpec **settings = lb_operation_list_settings (operation);
  for (GParamSpec **spec = settings; *spec != NULL; spec++)
    {
      char *flag = cli_setting_flag (*spec);
      g_hash_table_add (used, flag);
      if (cli_has (cli, flag) && !apply_setting (cli, operation, *spec, flag, error))
        return NULL;
    }
  return refuse_other_settings (cli, operation, used, error) ? g_steal_pointer (&operation) : NULL;
}

typedef struct
{
  GStrv values;
  gboolean is_on;
} Slot;

static gboolean
split_arguments (Cli *cli, GArray *options, char **argv, GError **error)
{
  g_autofree GOptionEntry *entries = g_new0 (GOptionEntry, options->len + 2);
  g_autofree Slot *slots = g_new0 (Slot, options->len);
  for (guint i = 0; i < options->len; i++)
    {
      const CliOption *option = &g_array_index (options, CliOption, i);
      /* As file names, values keep their bytes whatever the locale. */
      entries[i] =
          (GOptionEntry){ option->name, option->letter,
                          .arg = option->value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
                          .arg_data = option->value ? (gpointer) &slots[i].values
                                                    : (gpointer) &slots[i].is_on };
    }
  entries[options->len] = (GOptionEntry){ G_OPTION_REMAINING, .arg = G_OPTION_ARG_FILENAME_ARRAY,
                                          .arg_data = &cli->operands };

  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (GStrv) arguments = g_strdupv (argv);
  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse_strv (context, &arguments, error))
    return FALSE;

  if (cli->operands == NULL)
    cli->operands = g_new0 (char *, 1);
  for (guint i = 0; i < options->len; i++)
    if (slots[i].is_on || slots[i].values != NULL)
      g_hash_table_insert (cli->values, g_strdup (entries[i].long_name), slots[i].values);
  return TRUE;
}

static gboolean
parse_spacing (Cli *cli, GError **error)
{
  const char *text = cli_value (cli, "spacing");
  if (text == NULL)
    return TRUE;

  g_auto (GStrv) parts = g_strsplit (text, ",", -1);
  guint count = g_strv_length (parts);
  gboolean is_valid = count >= 1 && count <= 3;
  for (guint i = 0; is_valid && i < count; i++)
    {
      char *end;
      cli->spacing[i] = g_ascii_strtod (parts[i], &end);
      is_valid = *end == '\0' && cli->spacing[i] > 1e-30 && cli->spacing[i] < 1e30;
    }
  if (count == 1)
    cli->spacing[1] = cli->spacing[0];
  return is_valid
         || cli_misuse (error, _ ("--spacing needs positive numbers such as 0.5,0.5,2, not “%s”"),
                        text);
}

static gboolean
parse_interval (Cli *cli, GError **error)
{
  const char *text = cli_value (cli, "frame-interval");
  char *end = NULL;
  cli->frame_interval = text ? g_ascii_strtod (text, &end) : 0;
  return text == NULL || (*end == '\0' && cli->frame_interval > 1e-30 && cli->frame_interval < 1e30)
         || cli_misuse (error, _ ("--frame-interval needs a positive number, not “%s”"), text);
}

static gboolean
parse_region (Cli *cli, GError **error)
{
  const char *text = cli_value (cli, "region");
  if (text == NULL)
    return TRUE;

  g_auto (GStrv) parts = g_strsplit (text, ",", -1);
  gint64 numbers[4] = { 0 };
  gboolean is_valid = g_strv_length (parts) == 4;
  for (int i = 0; is_valid && i < 4; i++)
    is_valid =
        g_ascii_string_to_signed (g_strstrip (parts[i]), 10, i / 2, G_MAXINT, &numbers[i], NULL);
  cli->region.box =
      (LbBox){ (int) numbers[0], (int) numbers[1], 0, (int) numbers[2], (int) numbers[3], 1 };
  return is_valid
         || cli_misuse (
             error, _ ("--region needs X,Y,W,H in pixels, such as 0,0,512,512, not “%s”"), text);
}

static gboolean
parse_unit (Cli *cli, GError **error)
{
  const char *text = cli_value (cli, "unit");
  if (text == NULL)
    return TRUE;
  if (*text == '\0' || strlen (text) >= sizeof cli->unit || !g_utf8_validate (text, -1, NULL)
      || strpbrk (text, "\n\r\t") != NULL)
    return cli_misuse (error, _ ("--unit needs a short name such as mm or um"));

  LbGeometry geometry = LB_GEOMETRY_INIT;
  lb_geometry_set_unit (&geometry, text);
  g_strlcpy (cli->unit, geometry.unit, sizeof cli->unit);
  return TRUE;
}

static gboolean
check_operands (Cli *cli, GError **error)
{
  const CliCommand *command = cli->command;
  int count = (int) g_strv_length (cli->operands);
  if (count < command->min_operands)
    return cli_misuse (error, _ ("A file is missing; the command is: %s %s"), command->name,
                       command->synopsis);
  if (count > command->max_operands)
    return cli_misuse (error, _ ("Unexpected argument “%s”"), cli->operands[command->max_operands]);
  return TRUE;
}

static gboolean
parse_common (Cli *cli, GError **error)
{
  int channel = 0, time_point = 0, threads = 0;
  if (!cli_integer (cli, "channel", 1, LB_MAX_CHANNELS, &channel, error)
      || !cli_integer (cli, "frame", 1, G_MAXINT, &time_point, error)
      || !cli_integer (cli, "series", 1, G_MAXINT, &cli->series, error)
      || !cli_integer (cli, "threads", 1, 1024, &threads, error) || !parse_spacing (cli, error)
      || !parse_unit (cli, error) || !parse_interval (cli, error) || !parse_region (cli, error)
      || !cli_integer (cli, "level", 0, LB_MAX_LEVEL, &cli->region.level, error))
    return FALSE;

  cli->json = cli_has (cli, "json");
  cli->channel = channel - 1;
  cli->time_point = time_point - 1;
  if (threads > 0)
    lb_parallel_set_threads (threads);
  return TRUE;
}

gboolean
cli_parse (Cli *cli, char **argv, GError **error)
{
  g_autoptr (GArray) own = cli_own_options (cli->command);
  g_autoptr (GArray) common = cli_common_options ();
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (CliOption));
  g_array_append_vals (all, common->data, common->len);
  g_array_append_vals (all, own->data, own->len);
  if (!split_arguments (cli, all, argv, error))
    return FALSE;
  return cli_has (cli, "help") || (check_operands (cli, error) && parse_common (cli, error));
}
