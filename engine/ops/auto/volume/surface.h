/* Settles a shape that was found on cells on the pixels.
 *
 * As in the flat model, phi is a phase field, moved by its curvature, by the shape, and by each
 * pixel's tone against the means on both sides of the surface nearby. */
#pragma once

#include "ops/auto/volume/carry.h"

/* Returns a solid. @shape runs from -1 to 1, and @tones are those of its cells, without blur.
 * Unless @keeps_detail, what is only a cell or two wide is smoothed away. */
LbTileMap *lb_auto_settle_surface (const LbAutoTarget *target, const LbAutoField *shape,
                                   const LbAutoField *tones, gboolean keeps_detail, GError **error);
