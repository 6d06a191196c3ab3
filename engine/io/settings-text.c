#include "io/settings-text.h"

#include "core/units.h"

#define SEPARATORS " \t="

char *
lb_settings_read (const LbSource *source, guint64 offset, guint64 count)
{
  g_autofree char *text = count <= source->size ? lb_try_new (char, count + 1, NULL) : NULL;
  if (text == NULL || !lb_source_read (source, offset, text, count, NULL))
    return NULL;

  gsize length = 0;
  for (gsize i = 0; i < count; i++)
    if (text[i] != '\0')
      text[length++] = text[i];
  text[length] = '\0';
  return g_steal_pointer (&text);
}

char *
lb_setting (const char *text, const char *key)
{
  for (const char *at = text; at != NULL && (at = strstr (at, key)) != NULL; at++)
    {
      const char *value = at + strlen (key);
      gsize gap = strspn (value, SEPARATORS);
      /* Aperio parts its settings with bars. */
      if (gap > 0 && (at == text || strchr ("\r\n|", at[-1]) != NULL))
        return g_strchomp (g_strndup (value + gap, strcspn (value + gap, "\r\n|")));
    }
  return NULL;
}

/* Instruments write a decimal comma where Windows is set up so. */
static double
parse_number (char *value, char **end)
{
  double number = g_ascii_strtod (g_strdelimit (value, ",", '.'), end);
  return isfinite (number) ? number : 0;
}

double
lb_setting_number (const char *text, const char *key)
{
  g_autofree char *value = lb_setting (text, key);
  return value ? parse_number (value, NULL) : 0;
}

double
lb_setting_length (const char *text, const char *key)
{
  g_autofree char *value = lb_setting (text, key);
  char *unit;
  if (value == NULL)
    return 0;
  double number = parse_number (value, &unit);
  return number * lb_unit_in_meters (g_strchug (unit));
}

double
lb_unit_in_seconds (const char *spelling)
{
  static const struct
  {
    double seconds;
    const char *spellings[8];
  } units[] = {
    { 1e-9, { "ns", "nsec" } },
    { 1e-6, { "us", "µs", "μs", "\\u00b5s", "usec" } },
    { 1e-3, { "ms", "msec", "millisecond", "milliseconds" } },
    { 1, { "s", "sec", "secs", "second", "seconds" } },
    { 60, { "m", "min", "mins", "minute", "minutes" } },
    { 3600, { "h", "hr", "hrs", "hour", "hours" } },
    { 86400, { "d", "day", "days" } },
  };
  g_autofree char *lower = g_ascii_strdown (spelling, -1);
  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    if (g_strv_contains (units[i].spellings, lower))
      return units[i].seconds;
  return 0;
}
