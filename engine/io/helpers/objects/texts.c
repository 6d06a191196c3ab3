#include "io/helpers/objects/texts.h"

#include "io/helpers/objects/tags.h"

#include <string.h>

char *
lb_dicom_decode (const LbGdcmSet *root, const char *text)
{
  static const char *const sets[][2] = {
    { "IR 101", "ISO-8859-2" }, { "IR 109", "ISO-8859-3" }, { "IR 110", "ISO-8859-4" },
    { "IR 144", "ISO-8859-5" }, { "IR 127", "ISO-8859-6" }, { "IR 126", "ISO-8859-7" },
    { "IR 138", "ISO-8859-8" }, { "IR 148", "ISO-8859-9" }, { "IR 203", "ISO-8859-15" },
    { "IR 166", "TIS-620" },    { "IR 13\\", "SHIFT_JIS" }, { "IR 87", "ISO-2022-JP-2" },
    { "IR 149", "EUC-KR" },     { "IR 58", "GB2312" },      { "GB", "GB18030" },
  };
  g_autofree char *declared = lb_dicom_text (root, DCM_SPECIFIC_CHARACTER_SET);
  g_autofree char *terms = g_strconcat (declared, "\\", NULL);
  const char *from = g_utf8_validate (text, -1, NULL) ? "UTF-8" : "ISO-8859-1";
  for (gsize i = 0; i < G_N_ELEMENTS (sets); i++)
    if (strstr (terms, sets[i][0]) != NULL)
      from = sets[i][1];

  /* These announce Korean and Chinese, whose bytes are told from ASCII without them. */
  g_autoptr (GString) bare = g_string_new (text);
  g_string_replace (bare, "\033$)C", "", 0);
  g_string_replace (bare, "\033$)A", "", 0);
  char *converted = g_convert (bare->str, -1, "UTF-8", from, NULL, NULL, NULL);
  return converted ? converted : g_utf8_make_valid (text, -1);
}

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
