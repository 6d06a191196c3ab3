/* Pixel sizes that any kind of picture may come with. */
#pragma once

#include "io/source.h"

/* In the unit that suits the size, such as nm or um. @y may be 0 for square pixels. FALSE, and
 * nothing changes, unless @x is a length. */
gboolean lb_geometry_set_pixel_meters (LbGeometry *self, double x, double y);

/* Pixels to the @unit, which is a length in the geometry's own unit. */
void lb_geometry_set_resolution (LbGeometry *self, double unit, const double per_unit[2]);
/* Takes pixels to the inch or centimetre, unless they are meant for printing. */
void lb_geometry_consider_resolution (LbGeometry *self, const double per_unit[2],
                                      gboolean per_inch);

/* The size that an instrument has noted, and for how many columns; 0 where it has not. */
typedef struct
{
  double meters[2];
  double width;
} LbNotedSize;

/* From the settings of a Hitachi, JEOL or TESCAN microscope. */
LbNotedSize lb_noted_size_parse (const char *text);
/* From such a text file beside the image at @path, which may be NULL. */
LbNotedSize lb_noted_size_beside (const char *path);
/* FALSE where there is none. Warns if the image has been cropped or resized since. */
gboolean lb_noted_size_apply (const LbNotedSize *self, int width, LbGeometry *geometry, LbJob *job);
