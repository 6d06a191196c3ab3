/* Units of length, as people and files spell them. */
#pragma once

#include "core/geometry.h"

/* The length of a unit, in any spelling; 0 for pixels and for an unknown one. */
double lb_unit_in_meters (const char *spelling);

/* The shortest side of a pixel in millimetres, for an image that is measured in those or in a
 * larger unit, as patients are; else 0. */
double lb_finest_millimeters (const LbGeometry *geometry, LbExtent extent);

/* "Microns", "µm" and ImageJ's "\u00B5m" all become "um". An unknown unit is kept as it is spelled,
 * as far as it fits, and gives FALSE. */
gboolean lb_geometry_set_unit (LbGeometry *self, const char *spelling);

/* Gives the same lengths in another @unit. Where either is no known length, it only renames. */
void lb_geometry_convert_unit (LbGeometry *self, const char *unit);

/* Applies what a user has typed: @n_spacings is 0, 1 (for both x and y), 2 or 3, and @unit may be
 * NULL.
 *
 * A unit alone renames the file's numbers. A spacing with another unit than the file's converts
 * the position, and the spacing that was not given. A spacing for z makes the slices even, unless
 * it is the present one.
 *
 * Returns a warning to show and free, or NULL: the unit is unknown, or there is a spacing with no
 * unit, whose lengths are then labelled LB_UNNAMED_UNIT. */
char *lb_geometry_calibrate (LbGeometry *self, const double *spacing, int n_spacings,
                             const char *unit);

/* ImageJ's word for a length whose unit nobody has stated. */
#define LB_UNNAMED_UNIT "unit"

/* For a reader, last: "px" becomes LB_UNNAMED_UNIT unless a pixel is 1 wide and 1 high. */
void lb_geometry_settle_unit (LbGeometry *self);
