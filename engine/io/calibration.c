#include "io/calibration.h"

static double
format_digits (char text[G_ASCII_DTOSTR_BUF_SIZE], double value, int digits)
{
  char format[16];
  g_snprintf (format, sizeof format, "%%.%dg", digits);
  return g_ascii_strtod (g_ascii_formatd (text, G_ASCII_DTOSTR_BUF_SIZE, format, value), NULL);
}

double
lb_float_as_written (float value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  for (int digits = 6; digits <= 9; digits++)
    {
      double written = format_digits (text, value, digits);
      if ((float) written == value)
        return written;
    }
  return value;
}

void
lb_append_number (GString *text, double value)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  for (int digits = 15; digits <= 17; digits++)
    if (format_digits (number, value, digits) == value)
      break;
  g_string_append (text, number);
}

/* The line holds spacing, origin, the three directions, has_orientation, nifti_space and
 * frame_interval, then the unit, escaped as in a URI. */
#define N_NUMBERS 18

char *
lb_geometry_to_text (const LbGeometry *self)
{
  double numbers[N_NUMBERS] = { [15] = self->has_orientation,
                                self->nifti_space,
                                self->frame_interval };
  memcpy (numbers, self->spacing, sizeof self->spacing);
  memcpy (numbers + 3, self->origin, sizeof self->origin);
  memcpy (numbers + 6, self->direction, sizeof self->direction);

  GString *text = g_string_new (NULL);
  for (int i = 0; i < N_NUMBERS; i++)
    {
      lb_append_number (text, numbers[i]);
      g_string_append_c (text, ' ');
    }
  g_string_append_uri_escaped (text, self->unit, NULL, FALSE);
  return g_string_free (text, FALSE);
}

gboolean
lb_geometry_parse (LbGeometry *self, const char *text)
{
  double numbers[N_NUMBERS];
  for (int i = 0; i < N_NUMBERS; i++)
    {
      char *end;
      numbers[i] = g_ascii_strtod (text, &end);
      if (end == text || *end != ' ' || !isfinite (numbers[i]))
        return FALSE;
      text = end + 1;
    }

  LbGeometry parsed = { .has_orientation = numbers[15] != 0,
                        .nifti_space = (int) CLAMP (numbers[16], 0, G_MAXINT16),
                        .frame_interval = MAX (numbers[17], 0) };
  memcpy (parsed.origin, numbers + 3, sizeof parsed.origin);
  for (int axis = 0; axis < 3; axis++)
    if (!lb_geometry_set_step (&parsed, axis, numbers + 6 + 3 * axis)
        || !lb_geometry_set_spacing (&parsed, axis, numbers[axis]))
      return FALSE;

  g_autofree char *unit = g_uri_unescape_string (text, NULL);
  lb_geometry_set_unit (&parsed, unit ? unit : "");
  *self = parsed;
  return TRUE;
}
