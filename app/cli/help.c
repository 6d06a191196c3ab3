#include "flags.h"

#define PAGE_WIDTH 80
#define TERM_WIDTH 25

static int
count_columns (const char *text)
{
  int columns = 0;
  for (; *text != '\0'; text = g_utf8_next_char (text))
    columns += g_unichar_iswide (g_utf8_get_char (text)) ? 2 : 1;
  return columns;
}

/* Prints @term, then @text in a column that starts at @indent. */
static void
print_entry (const char *term, const char *text, int indent)
{
  g_autoptr (GString) page = g_string_new (term);
  g_auto (GStrv) words = g_strsplit (text, " ", -1);
  int column = count_columns (term);
  for (int i = 0; words[i] != NULL; i++)
    {
      int width = count_columns (words[i]);
      if (i == 0 ? column >= indent : column + 1 + width > PAGE_WIDTH)
        {
          g_string_append_c (page, '\n');
          column = 0;
        }
      int gap = MAX (indent - column, 1);
      g_string_append_printf (page, "%*s%s", gap, "", words[i]);
      column += gap + width;
    }
  cli_print ("%s", page->str);
}

static void
print_options (GArray *options, const char *heading)
{
  const char *operation = NULL;
  for (guint i = 0; i < options->len; i++)
    {
      const CliOption *option = &g_array_index (options, CliOption, i);
      if (option->operation != operation)
        {
          operation = option->operation;
          cli_print ("%s", "");
          cli_print (_ ("With --model %s:"), operation);
        }
      else if (i == 0)
        cli_print ("\n%s", heading);

      g_autoptr (GString) term = g_string_new ("  ");
      if (option->letter != 0)
        g_string_append_printf (term, "-%c, ", option->letter);
      g_string_append_printf (term, "--%s", option->name);
      if (option->value != NULL)
        g_string_append_printf (term, " %s", option->value);
      print_entry (term->str, option->help, TERM_WIDTH);
    }
}

void
cli_print_help (const CliCommand *command)
{
  g_autoptr (GArray) own = cli_own_options (command);
  g_autoptr (GArray) common = cli_common_options ();
  cli_print (_ ("Usage: %s %s %s"), CLI_PROGRAM, command->name, command->synopsis);
  cli_print ("%s", _ (command->summary));
  print_options (own, _ ("Options:"));
  print_options (common, _ ("Options of every command:"));
}

void
cli_print_overview (void)
{
  cli_print (_ ("Usage: %s COMMAND [OPTION...]"), CLI_PROGRAM);
  cli_print ("%s\n\n%s", _ ("Outline objects in images and volumes"), _ ("Commands:"));
  for (int i = 0; cli_commands ()[i] != NULL; i++)
    {
      g_autofree char *term = g_strconcat ("  ", cli_commands ()[i]->name, NULL);
      print_entry (term, _ (cli_commands ()[i]->summary), 12);
    }
  cli_print ("%s", "");
  cli_print (_ ("Run “%s COMMAND --help” for a command’s options."), CLI_PROGRAM);
}
