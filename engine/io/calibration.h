/* Numbers and geometries, as files spell them. */
#pragma once

#include "core/geometry.h"
#include "core/units.h"

/* The shortest decimal that reads back as @value, so that 0.3f counts as 0.3. */
double lb_float_as_written (float value);
/* Appends the shortest text that reads back as @value, in every locale. */
void lb_append_number (GString *text, double value);

/* One line of ASCII, for formats that have no place for a whole geometry. Parsing leaves @self
 * alone if @text is not such a line. */
char *lb_geometry_to_text (const LbGeometry *self);
gboolean lb_geometry_parse (LbGeometry *self, const char *text);

/* For a geometry that was read from a header, beside which such a @line was found: takes from the
 * line what headers cannot say. It does nothing if the two disagree on where the @depth slices lie,
 * since other programs turn or crop an image and keep its comments. */
void lb_geometry_refine (LbGeometry *self, int depth, const char *line);
