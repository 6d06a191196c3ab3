#include "io/calibration.h"

typedef struct
{
  double meters;
  const char *spellings[10]; /* the first is ours */
} Unit;

static const Unit units[] = {
  { 0, { "px", "", "pixel", "pixels" } },
  { 1e-12, { "pm" } },
  { 1e-10, { "Å", "angstrom", "\\u00C5", "\\u212B" } },
  { 1e-9, { "nm", "nanometer", "nanometers", "nanometre" } },
  { 1e-6,
    { "um", "µm", "μm", "\\u00B5m", "\\u03BCm", "\xb5m", "micron", "microns", "micrometer" } },
  { 1e-3, { "mm", "millimeter", "millimeters", "millimetre" } },
  { 1e-2, { "cm", "centimeter", "centimeters", "centimetre" } },
  { 0.0254, { "inch", "in", "inches" } },
  { 1, { "m", "meter", "meters", "metre" } },
};

static const Unit *
find_unit (const char *spelling)
{
  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    for (const char *const *known = units[i].spellings; *known != NULL; known++)
      if (g_ascii_strcasecmp (*known, spelling) == 0)
        return &units[i];
  return NULL;
}

double
lb_unit_in_meters (const char *spelling)
{
  const Unit *unit = find_unit (spelling);
  return unit ? unit->meters : 0;
}

void
lb_geometry_set_unit (LbGeometry *self, const char *spelling)
{
  const Unit *unit = find_unit (spelling);
  g_strlcpy (self->unit, unit ? unit->spellings[0] : spelling, sizeof self->unit);

  const char *end;
  g_utf8_validate (self->unit, -1, &end);
  self->unit[end - self->unit] = '\0';
  for (char *c = self->unit; *c != '\0'; c++)
    if (g_ascii_iscntrl (*c))
      *c = ' ';
  if (self->unit[0] == '\0')
    g_strlcpy (self->unit, "px", sizeof self->unit);
}

gboolean
lb_geometry_set_spacing (LbGeometry *self, int axis, double spacing)
{
  /* The bounds keep areas, volumes and float32 headers finite. */
  if (!(spacing > 1e-30 && spacing < 1e30))
    return FALSE;
  self->spacing[axis] = spacing;
  return TRUE;
}

gboolean
lb_geometry_set_step (LbGeometry *self, int axis, const double step[3])
{
  double length = sqrt (lb_dot (step, step));
  if (!lb_geometry_set_spacing (self, axis, length))
    return FALSE;
  for (int i = 0; i < 3; i++)
    self->direction[axis][i] = step[i] / length + 0.0; /* no negative zero */
  return TRUE;
}

gboolean
lb_geometry_complete_axes (LbGeometry *self)
{
  const double *x = self->direction[0], *y = self->direction[1];
  double normal[3] = { x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2],
                       x[0] * y[1] - x[1] * y[0] };
  double spacing = self->spacing[2];
  return lb_geometry_set_step (self, 2, normal) && lb_geometry_set_spacing (self, 2, spacing);
}

gboolean
lb_geometry_is_placed (const LbGeometry *self)
{
  for (int axis = 0; axis < 3; axis++)
    if (self->origin[axis] != 0 || self->direction[axis][axis] != 1)
      return TRUE;
  return self->has_orientation;
}

gboolean
lb_geometry_is_calibrated (const LbGeometry *self)
{
  return lb_geometry_is_placed (self) || !g_str_equal (self->unit, "px") || self->spacing[0] != 1
         || self->spacing[1] != 1 || self->spacing[2] != 1;
}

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
