#include "io/helpers/scans/dicom-tags.h"

#include "io/format.h"

char *
lb_dicom_text (const LbGdcmSet *set, guint32 tag)
{
  gsize size;
  const guint8 *value = lb_gdcm_value (set, tag, &size);
  return g_strstrip (g_strndup (value ? (const char *) value : "", size));
}

int
lb_dicom_numbers (const LbGdcmSet *set, guint32 tag, double *numbers, int most)
{
  /* Programs that ran in the wrong locale have written decimal commas. */
  g_autofree char *text = g_strdelimit (lb_dicom_text (set, tag), ",", '.');
  int count = 0;
  for (char *at = text, *end; at != NULL && count < most; count++)
    {
      double number = g_ascii_strtod (at + (*at == '\\'), &end);
      if (end == at + (*at == '\\') || !(fabs (number) < 1e30))
        break;
      numbers[count] = number;
      at = strchr (end, '\\');
    }
  return count;
}

double
lb_dicom_number (const LbGdcmSet *set, guint32 tag, double fallback)
{
  lb_dicom_numbers (set, tag, &fallback, 1);
  return fallback;
}

int
lb_dicom_short (const LbGdcmSet *set, guint32 tag, gsize index, int fallback)
{
  gsize size;
  const guint8 *value = lb_gdcm_value (set, tag, &size);
  return size / 2 > index ? (int) lb_read_uint (value + 2 * index, 2, G_BYTE_ORDER == G_BIG_ENDIAN)
                          : fallback;
}

int
lb_dicom_long (const LbGdcmSet *set, guint32 tag, int fallback)
{
  gsize size;
  const guint8 *value = lb_gdcm_value (set, tag, &size);
  return size == 4 ? (gint32) lb_read_uint (value, 4, G_BYTE_ORDER == G_BIG_ENDIAN) : fallback;
}

double
lb_dicom_double (const LbGdcmSet *set, guint32 tag, double fallback)
{
  gsize size;
  const guint8 *value = lb_gdcm_value (set, tag, &size);
  double number = NAN;
  if (size == sizeof number)
    memcpy (&number, value, size);
  return fabs (number) < 1e30 ? number : fallback;
}

int
lb_dicom_integer (const LbGdcmSet *set, guint32 tag)
{
  double number = lb_dicom_number (set, tag, 0);
  return (int) CLAMP (number, G_MININT, G_MAXINT);
}

gboolean
lb_dicom_is_one_of (const LbGdcmSet *set, guint32 tag, const char *words)
{
  g_autofree char *text = lb_dicom_text (set, tag);
  g_auto (GStrv) list = g_strsplit (words, " ", -1);
  return g_strv_contains ((const char *const *) list, text);
}

const LbGdcmSet *
lb_dicom_group (const LbGdcmSet *root, guint32 group, int frame)
{
  const LbGdcmSet *own = lb_gdcm_item (lb_gdcm_item (root, TAG_FRAME_GROUPS, frame), group, 0);
  const LbGdcmSet *shared = lb_gdcm_item (lb_gdcm_item (root, TAG_SHARED_GROUPS, 0), group, 0);
  return own ? own : shared ? shared : root;
}

/* The name that iconv has for the declared character set. */
static const char *
find_encoding (const LbGdcmSet *root)
{
  static const char *const sets[][2] = {
    { "IR 192", "UTF-8" },      { "IR 87", "ISO-2022-JP-2" }, { "IR 13\\", "SHIFT_JIS" },
    { "IR 101", "ISO-8859-2" }, { "IR 109", "ISO-8859-3" },   { "IR 110", "ISO-8859-4" },
    { "IR 144", "ISO-8859-5" }, { "IR 127", "ISO-8859-6" },   { "IR 126", "ISO-8859-7" },
    { "IR 138", "ISO-8859-8" }, { "IR 148", "ISO-8859-9" },   { "IR 203", "ISO-8859-15" },
    { "IR 166", "TIS-620" },    { "IR 149", "EUC-KR" },       { "IR 58", "GB2312" },
    { "GB", "GB18030" },
  };
  g_autofree char *declared = lb_dicom_text (root, TAG_CHARACTER_SET);
  g_autofree char *terms = g_strconcat (declared, "\\", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (sets); i++)
    if (strstr (terms, sets[i][0]) != NULL)
      return sets[i][1];
  return "ISO-8859-1";
}

char *
lb_dicom_decode (const LbGdcmSet *root, const char *text)
{
  /* These announce Korean and Chinese, whose bytes are told from ASCII without them. */
  g_autoptr (GString) bare = g_string_new (text);
  g_string_replace (bare, "\033$)C", "", 0);
  g_string_replace (bare, "\033$)A", "", 0);
  char *converted = g_convert (bare->str, -1, "UTF-8", find_encoding (root), NULL, NULL, NULL);
  return converted ? converted : g_utf8_make_valid (text, -1);
}
