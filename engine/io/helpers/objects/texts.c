#include "io/helpers/objects/texts.h"

char *
lb_dicom_shorten (const char *text)
{
  GString *kept = g_string_new (NULL);
  for (const char *c = text; *c != '\0' && g_utf8_next_char (c) - text <= 64;
       c = g_utf8_next_char (c))
    {
      gunichar letter = g_utf8_get_char (c);
      g_string_append_unichar (kept, letter == '\\' || g_unichar_iscntrl (letter) ? ' ' : letter);
    }
  return g_strstrip (g_string_free (kept, FALSE));
}
