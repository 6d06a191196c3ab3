#include "io/imagej-roi.h"

/* ImageJ lists these names. Numbers keep them apart, and nothing in them leads to a folder. */
char *
lb_roi_name_entry (guint position, LbLabel label, const char *name)
{
  GString *entry = g_string_new (NULL);
  if (position > 0)
    g_string_append_printf (entry, "%04u-", position);
  g_string_append_printf (entry, "%04u-", label);
  for (const char *c = name; *c != '\0' && entry->len < 120; c = g_utf8_next_char (c))
    {
      gunichar letter = g_utf8_get_char (c);
      gboolean is_safe = g_unichar_isalnum (letter) || letter == ' ' || letter == '-';
      g_string_append_unichar (entry, is_safe ? letter : '_');
    }
  return g_string_free (g_string_append (entry, ".roi"), FALSE);
}
