/* Pixel sizes and units, as files spell them. */
#pragma once

#include "core/geometry.h"

static inline double
lb_dot (const double a[3], const double b[3])
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Takes any usual spelling: "micron", "µm" and ImageJ's "\u00B5m" all become "um". */
void lb_geometry_set_unit (LbGeometry *self, const char *spelling);
/* Ignores a @spacing that is not positive and finite, and says whether it was taken. */
gboolean lb_geometry_set_spacing (LbGeometry *self, int axis, double spacing);
/* Sets an axis's spacing and direction from the @step between two voxels, likewise. */
gboolean lb_geometry_set_step (LbGeometry *self, int axis, const double step[3]);
/* Makes the third axis the normal of the first two; FALSE if they are parallel. */
gboolean lb_geometry_complete_axes (LbGeometry *self);
/* Whether it says anything of origin or direction, and whether anything at all. */
gboolean lb_geometry_is_placed (const LbGeometry *self);
gboolean lb_geometry_is_calibrated (const LbGeometry *self);

/* The length of a unit, in any spelling; 0 where unknown. */
double lb_unit_in_meters (const char *spelling);

/* The shortest decimal that reads back as @value, so that 0.3f counts as 0.3. */
double lb_float_as_written (float value);
/* Appends the shortest text that reads back as @value, in every locale. */
void lb_append_number (GString *text, double value);

/* One line of ASCII, for formats that have no place for a whole geometry. Parsing leaves @self
 * alone if @text is not such a line. */
char *lb_geometry_to_text (const LbGeometry *self);
gboolean lb_geometry_parse (LbGeometry *self, const char *text);
