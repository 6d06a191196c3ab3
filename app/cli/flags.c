#include "flags.h"

static void
clear_option (gpointer data)
{
  CliOption *option = data;
  g_free (option->name);
  g_free (option->help);
}

static GArray *
options_from_flags (const CliFlag *flags)
{
  GArray *options = g_array_new (FALSE, FALSE, sizeof (CliOption));
  g_array_set_clear_func (options, clear_option);
  for (const CliFlag *flag = flags; flag != NULL && flag->name != NULL; flag++)
    {
      CliOption option = { g_strdup (flag->name), flag->value, g_strdup (_ (flag->help)),
                           flag->letter };
      g_array_append_val (options, option);
    }
  return options;
}

char *
cli_setting_flag (GParamSpec *spec)
{
  gboolean is_on = G_IS_PARAM_SPEC_BOOLEAN (spec) && G_PARAM_SPEC_BOOLEAN (spec)->default_value;
  return g_strconcat (is_on ? "no-" : "", spec->name, NULL);
}

gboolean
cli_setting_is_automatic (GParamSpec *spec)
{
  if (G_IS_PARAM_SPEC_INT (spec))
    return G_PARAM_SPEC_INT (spec)->minimum == -1 && G_PARAM_SPEC_INT (spec)->default_value == -1;
  return G_IS_PARAM_SPEC_DOUBLE (spec) && G_PARAM_SPEC_DOUBLE (spec)->minimum == -1
         && G_PARAM_SPEC_DOUBLE (spec)->default_value == -1;
}

/* Numbers are shown as they are typed: with a point, in any locale. */
static char *
describe_number (GParamSpec *spec, double min, double max, double usual)
{
  char text[3][G_ASCII_DTOSTR_BUF_SIZE];
  if (cli_setting_is_automatic (spec))
    return g_strdup (_ (g_param_spec_get_blurb (spec)));

  /* Translators: a setting's description, its smallest and largest values, and its default. */
  return g_strdup_printf (_ ("%s (%s to %s; default %s)"), _ (g_param_spec_get_blurb (spec)),
                          g_ascii_formatd (text[0], sizeof text[0], "%.10g", min),
                          g_ascii_formatd (text[1], sizeof text[1], "%.10g", max),
                          g_ascii_formatd (text[2], sizeof text[2], "%.10g", usual));
}

static CliOption
option_from_setting (GParamSpec *spec)
{
  CliOption option = { cli_setting_flag (spec) };
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    {
      GParamSpecDouble *range = G_PARAM_SPEC_DOUBLE (spec);
      option.value = "X";
      option.help = describe_number (spec, range->minimum, range->maximum, range->default_value);
    }
  else if (G_IS_PARAM_SPEC_INT (spec))
    {
      GParamSpecInt *range = G_PARAM_SPEC_INT (spec);
      option.value = "N";
      option.help = describe_number (spec, range->minimum, range->maximum, range->default_value);
    }
  else if (!G_IS_PARAM_SPEC_BOOLEAN (spec))
    {
      g_autofree char *choices =
          G_IS_PARAM_SPEC_ENUM (spec) ? lb_setting_list_choices (spec) : NULL;
      option.value = choices ? g_intern_string (choices) : "TEXT";
      option.help = g_strdup (_ (g_param_spec_get_blurb (spec)));
    }
  else if (g_str_equal (option.name, spec->name))
    option.help = g_strdup (_ (g_param_spec_get_blurb (spec)));
  else
    option.help = g_strdup_printf (_ ("Turn this off: %s"), _ (g_param_spec_get_blurb (spec)));
  return option;
}

static gboolean
is_listed (GArray *options, const char *name)
{
  for (guint i = 0; i < options->len; i++)
    if (g_str_equal (g_array_index (options, CliOption, i).name, name))
      return TRUE;
  return FALSE;
}

GArray *
cli_own_options (const CliCommand *command)
{
  GArray *options = options_from_flags (command->flags);
  const char *const *names = command->operations;
  for (int i = 0; names != NULL && names[i] != NULL; i++)
    {
      g_autoptr (LbOperation) operation = lb_operation_new (names[i], NULL);
      g_autofree GParamSpec **settings = operation ? lb_operation_list_settings (operation) : NULL;
      for (int s = 0; settings != NULL && settings[s] != NULL; s++)
        {
          CliOption option = option_from_setting (settings[s]);
          option.operation = names[1] != NULL ? names[i] : NULL;
          if (is_listed (options, option.name))
            clear_option (&option);
          else
            g_array_append_val (options, option);
        }
    }
  return options;
}

GArray *
cli_common_options (void)
{
  return options_from_flags (cli_common_flags);
}
