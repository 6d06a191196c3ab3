/* Prints the man page or the bash completion, from the same tables that the parser uses. */
#include "flags.h"

#include <stdio.h>

/* Every hyphen becomes a minus, so that flags can be searched for and copied. */
static void
print_roff (const char *request, const char *text)
{
  g_autoptr (GString) line = g_string_new (request);
  for (const char *at = text; *at != '\0'; at = g_utf8_next_char (at))
    if (*at == '-')
      g_string_append (line, "\\-");
    else if (*at == '\\' || (guchar) *at > 127)
      g_string_append_printf (line, "\\[u%04X]", g_utf8_get_char (at));
    else
      g_string_append_c (line, *at);
  cli_print ("%s", line->str);
}

static void
print_man_options (GArray *options)
{
  for (guint i = 0; i < options->len; i++)
    {
      const CliOption *option = &g_array_index (options, CliOption, i);
      cli_print (".TP");
      if (option->letter != 0)
        printf ("\\fB\\-%c\\fR, ", option->letter);

      g_autofree char *term = g_strjoin (" ", option->name, option->value, NULL);
      g_autofree char *help = option->operation ? g_strdup_printf ("With --model %s: %s.",
                                                                   option->operation, option->help)
                                                : g_strconcat (option->help, ".", NULL);
      print_roff ("\\fB\\-\\-", term);
      print_roff ("\\fR", help);
    }
}

static void
print_man_page (void)
{
  cli_print (".TH LEVELBRUSH\\-CLI 1 \"\" \"Levelbrush %s\" \"User Commands\"", LB_VERSION);
  print_roff (".SH NAME\n", CLI_PROGRAM " - outline objects in images and volumes");
  print_roff (".SH SYNOPSIS\n", CLI_PROGRAM " COMMAND [OPTION...]");
  cli_print (".SH COMMANDS");
  for (int i = 0; cli_commands ()[i] != NULL; i++)
    {
      g_autoptr (GArray) options = cli_own_options (cli_commands ()[i]);
      g_autofree char *title =
          g_strjoin (" ", cli_commands ()[i]->name, cli_commands ()[i]->synopsis, NULL);
      g_autofree char *summary = g_strconcat (cli_commands ()[i]->summary, ".", NULL);
      print_roff (".SS ", g_strchomp (title));
      print_roff ("", summary);
      print_man_options (options);
    }

  g_autoptr (GArray) common = cli_common_options ();
  cli_print (".SH OPTIONS OF EVERY COMMAND");
  print_man_options (common);
  cli_print (".SH EXIT STATUS\n0 when done, 1 on a failure, and 2 on wrong usage.\n"
             "A failed run leaves no partial file and spoils no old one.");
  cli_print (".SH SEE ALSO\n.BR levelbrush (1)");
}

static void
append_words (GString *words, GArray *options)
{
  for (guint i = 0; i < options->len; i++)
    g_string_append_printf (words, " --%s", g_array_index (options, CliOption, i).name);
}

static void
print_completion (void)
{
  g_autoptr (GString) names = g_string_new ("--help --version");
  g_autoptr (GArray) common = cli_common_options ();
  cli_print ("# bash completion for " CLI_PROGRAM "\n"
             "_levelbrush_cli() {\n"
             "  local word=${COMP_WORDS[COMP_CWORD]} words=\n"
             "  case ${COMP_WORDS[1]} in");
  for (int i = 0; cli_commands ()[i] != NULL; i++)
    {
      g_autoptr (GArray) own = cli_own_options (cli_commands ()[i]);
      g_autoptr (GString) words = g_string_new (NULL);
      append_words (words, own);
      append_words (words, common);
      g_string_append_printf (names, " %s", cli_commands ()[i]->name);
      cli_print ("    %s) [[ $word == -* ]] && words='%s' ;;", cli_commands ()[i]->name,
                 words->str + 1);
    }
  cli_print ("  esac\n"
             "  case ${COMP_WORDS[COMP_CWORD-1]} in\n"
             "    --device) words='auto cpu opencl cuda' ;;\n"
             "    --model) words='auto drlse' ;;\n"
             "  esac\n"
             "  ((COMP_CWORD == 1)) && words='%s'\n"
             "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
             "}\n"
             "complete -o default -F _levelbrush_cli " CLI_PROGRAM,
             names->str);
}

int
main (int argc, char **argv)
{
  if (g_strcmp0 (argv[MIN (argc, 1)], "bash") == 0)
    print_completion ();
  else
    print_man_page ();
  return fflush (stdout) != 0;
}
