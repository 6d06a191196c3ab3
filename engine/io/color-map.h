/* Tells a picture's palette, whose colours are the image, from a display's colour map, which only
 * tints measurements. */
#pragma once

#include "core/image.h"

/* @map has red, green and blue for every value of the type of @indices; the file gave the first
 * @count. A map that is a smooth ramp leaves the values alone, one of greys gives grey, and any
 * other gives colour. Labels keep their indices. */
LbImage *lb_apply_color_map (LbImage *indices, const guint8 *map, gsize count,
                             gboolean wants_labels, GError **error);
/* What that would make of an image. */
LbImageInfo lb_color_mapped_info (const LbImageInfo *indices, const guint8 *map, gsize count,
                                  gboolean wants_labels);

/* Whether the map is a ramp, and whether it shows low values as white and high ones as black. */
gboolean lb_color_map_is_ramp (const guint8 *map, gsize count);
gboolean lb_color_map_is_inverted (const guint8 *map, gsize count);
