#include "io/calibration.h"

#include "core/memory.h"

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
 * frame_interval, then the unit, escaped as in a URI. Where they are needed, ";forms=" with
 * NIfTI's two codes and perhaps the way to the qform, and ";places=" follow. */
#define N_NUMBERS 18
#define N_AFFINE 12

static void
append_list (GString *text, const char *name, const double *numbers, int count)
{
  g_string_append_printf (text, ";%s=", name);
  for (int i = 0; i < count; i++)
    lb_append_number (g_string_append (text, i > 0 ? "," : ""), numbers[i]);
}

static void
append_forms (GString *text, const LbGeometry *self)
{
  const LbNiftiForms *forms = &self->forms;
  double numbers[2 + N_AFFINE] = { forms->sform_code, forms->qform_code };
  memcpy (numbers + 2, &forms->to_qform, sizeof forms->to_qform);

  /* Forms that agree to the precision of a header are what is written anyway. */
  gboolean agree = TRUE;
  for (int i = 0; i < N_AFFINE; i++)
    agree &= fabs (numbers[2 + i] - (i % 4 == 3)) < (i < 3 ? 1e-4 * self->spacing[i] : 1e-6);
  if (forms->is_known && (!agree || forms->sform_code != forms->qform_code))
    append_list (text, "forms", numbers, agree ? 2 : G_N_ELEMENTS (numbers));
}

/* The finite numbers after ";NAME=" in @text, to free; NULL where there are none. */
static double *
parse_list (const char *text, const char *key, int *count)
{
  const char *at = strstr (text, key);
  double *numbers = at ? lb_try_new (double, MIN (strlen (at), LB_MAX_SIDE), NULL) : NULL;
  *count = 0;
  for (char *end = numbers ? (char *) at + strlen (key) - 1 : NULL;
       end != NULL && (*count == 0 || *end == ',') && *count < LB_MAX_SIDE; ++*count)
    {
      at = end + 1;
      numbers[*count] = g_ascii_strtod (at, &end);
      if (end == at || !(fabs (numbers[*count]) < 1e30))
        break;
    }
  return numbers;
}

static void
parse_lists (LbGeometry *self, const char *text)
{
  int count;
  g_autofree double *places = parse_list (text, ";places=", &count);
  lb_geometry_set_slice_heights (self, places, count);

  g_autofree double *numbers = parse_list (text, ";forms=", &count);
  if (count != 2 && count != 2 + N_AFFINE)
    return;
  self->forms = (LbNiftiForms){ TRUE,
                                (int) CLAMP (numbers[0], 0, G_MAXINT16),
                                (int) CLAMP (numbers[1], 0, G_MAXINT16),
                                { .steps = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } } };
  if (count > 2)
    memcpy (&self->forms.to_qform, numbers + 2, sizeof self->forms.to_qform);
}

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
  append_forms (text, self);
  if (self->uneven != NULL)
    append_list (text, "places", self->uneven->places, self->uneven->count);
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

  g_autofree char *unit = g_uri_unescape_segment (text, strchr (text, ';'), NULL);
  lb_geometry_set_unit (&parsed, unit ? unit : "");
  parse_lists (&parsed, text);
  *self = parsed;
  return TRUE;
}

void
lb_geometry_refine (LbGeometry *self, int depth, const char *line)
{
  LbGeometry noted;
  if (!lb_geometry_parse (&noted, line) || (noted.uneven != NULL && noted.uneven->count != depth))
    return;

  LbAffine a = lb_geometry_affine (self), b = lb_geometry_affine (&noted);
  for (int i = 0; i < 3; i++)
    for (int axis = 0; axis < (depth > 1 ? 3 : 2); axis++)
      if (fabs (a.steps[axis][i] - b.steps[axis][i]) > 1e-5 * self->spacing[axis]
          || fabs (a.origin[i] - b.origin[i]) > 1e-5 * (fabs (a.origin[i]) + self->spacing[0]))
        return;

  self->uneven = noted.uneven;
  self->has_orientation = noted.has_orientation;
  if (self->frame_interval == 0)
    self->frame_interval = noted.frame_interval;
  /* A reader supposes mm where a header has no unit. */
  if (lb_unit_in_meters (noted.unit) == 0
      && (lb_unit_in_meters (self->unit) == 0 || g_str_equal (self->unit, "mm")))
    memcpy (self->unit, noted.unit, sizeof self->unit);
}
