#include "core/units.h"

typedef struct
{
  double meters;
  const char *name;
  const char *spellings[8]; /* as fold() leaves them */
} Unit;

static const Unit units[] = {
  { 0, "px", { "px", "", "pix", "pixel", "voxel" } },
  { 0, LB_UNNAMED_UNIT, { "unit" } },
  { 1e-12, "pm", { "pm", "picometer" } },
  { 1e-10, "Å", { "å", "a", "ang", "angstrom", "ångström", "angström", "angstroem" } },
  { 1e-9, "nm", { "nm", "nanometer" } },
  { 1e-6, "um", { "um", "μm", "μ", "mum", "micron", "micrometer", "mikrometer" } },
  { 1e-3, "mm", { "mm", "millimeter" } },
  { 1e-2, "cm", { "cm", "centimeter" } },
  { 0.1, "dm", { "dm", "decimeter" } },
  { 1, "m", { "m", "meter" } },
  { 1e3, "km", { "km", "kilometer" } },
  { 0.0254, "inch", { "inch", "in", "inche", "\"" } },
  { 0.3048, "ft", { "ft", "foot", "feet" } },
};

/* ImageJ writes Java's escapes, and older programs a micro sign in Latin-1. */
static const char *const escapes[][2] = {
  { "\\u00B5", "μ" }, { "\\u00b5", "μ" }, { "\\u03BC", "μ" },
  { "\\u03bc", "μ" }, { "\\u00C5", "Å" }, { "\\u212B", "Å" },
};

/* Takes away what does not tell units apart: case, spaces, full stops, plurals, "-tre", "/px". */
static char *
fold (const char *spelling)
{
  g_autoptr (GString) text = g_string_new (spelling);
  if (g_str_equal (spelling, "\xb5m"))
    g_string_assign (text, "um");
  for (gsize i = 0; i < G_N_ELEMENTS (escapes); i++)
    g_string_replace (text, escapes[i][0], escapes[i][1], 0);

  g_autofree char *valid = g_utf8_make_valid (text->str, -1);
  g_autofree char *normal = g_utf8_normalize (valid, -1, G_NORMALIZE_NFKC);
  g_autofree char *lower = g_utf8_strdown (normal, -1);
  g_string_assign (text, lower);
  static const char *const noise[] = { " ", "\t", ".", "-", "/pixel", "/px", "perpixel" };
  for (gsize i = 0; i < G_N_ELEMENTS (noise); i++)
    g_string_replace (text, noise[i], "", 0);
  g_string_replace (text, "metre", "meter", 0);

  /* "ms" and "nms" are no lengths. */
  if (text->len > 3 && g_str_has_suffix (text->str, "s"))
    g_string_truncate (text, text->len - 1);
  return g_strdup (text->str);
}

static const Unit *
find_unit (const char *spelling)
{
  g_autofree char *folded = fold (spelling);
  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    if (g_strv_contains (units[i].spellings, folded))
      return &units[i];
  return NULL;
}

double
lb_unit_in_meters (const char *spelling)
{
  const Unit *unit = find_unit (spelling);
  return unit ? unit->meters : 0;
}

gboolean
lb_geometry_set_unit (LbGeometry *self, const char *spelling)
{
  const Unit *unit = find_unit (spelling);
  g_strlcpy (self->unit, unit ? unit->name : spelling, sizeof self->unit);

  const char *end;
  g_utf8_validate (self->unit, -1, &end);
  self->unit[end - self->unit] = '\0';
  for (char *c = self->unit; *c != '\0'; c++)
    if (g_ascii_iscntrl (*c))
      *c = ' ';
  if (self->unit[0] == '\0')
    g_strlcpy (self->unit, LB_UNNAMED_UNIT, sizeof self->unit);
  return unit != NULL;
}

void
lb_geometry_settle_unit (LbGeometry *self)
{
  if (g_str_equal (self->unit, "px") && (self->spacing[0] != 1 || self->spacing[1] != 1))
    g_strlcpy (self->unit, LB_UNNAMED_UNIT, sizeof self->unit);
}

void
lb_geometry_convert_unit (LbGeometry *self, const char *unit)
{
  double meters = lb_unit_in_meters (unit);
  double factor = meters > 0 ? lb_unit_in_meters (self->unit) / meters : 0;
  lb_geometry_set_unit (self, unit);
  for (int i = 0; factor > 0 && i < 3; i++)
    {
      lb_geometry_set_spacing (self, i, self->spacing[i] * factor);
      self->origin[i] *= factor;
      self->forms.to_qform.origin[i] *= factor;
    }
}

char *
lb_geometry_calibrate (LbGeometry *self, const double *spacing, int n_spacings, const char *unit)
{
  g_return_val_if_fail (n_spacings >= 0 && n_spacings <= 3, NULL);

  gboolean is_known = unit == NULL || find_unit (unit) != NULL;
  if (unit != NULL && n_spacings > 0)
    lb_geometry_convert_unit (self, unit);
  else if (unit != NULL)
    lb_geometry_set_unit (self, unit);

  if (n_spacings == 3 && fabs (spacing[2] / self->spacing[2] - 1) > 1e-5)
    self->uneven = NULL;
  for (int axis = 0; n_spacings > 0 && axis < MAX (n_spacings, 2); axis++)
    lb_geometry_set_spacing (self, axis, spacing[MIN (axis, n_spacings - 1)]);
  lb_geometry_settle_unit (self);

  if (!is_known)
    return g_strdup_printf (_ ("The unit “%s” is unknown, so it only labels the numbers. Known "
                               "units include nm, um, mm, cm, m and inch."),
                            self->unit);
  if (n_spacings > 0 && g_str_equal (self->unit, LB_UNNAMED_UNIT))
    return g_strdup (_ ("The pixel size has no unit, so lengths are labeled “unit”."));
  return NULL;
}

double
lb_finest_millimeters (const LbGeometry *geometry, LbExtent extent)
{
  double millimeters = 1000 * lb_unit_in_meters (geometry->unit);
  double finest = MIN (geometry->spacing[0], geometry->spacing[1]);
  if (extent.depth > 1)
    finest = MIN (finest, geometry->spacing[2]);
  return millimeters > 0.999 ? millimeters * finest : 0;
}
