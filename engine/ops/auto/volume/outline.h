/* The first outline of an object, on the slice of its stroke.
 *
 * The flat model takes a stroke's length as a hint at its object's size, and a stroke along a whole
 * organ so brings the neighbours too. There are therefore two readings, and the wide one stands
 * unless the close one fits the strokes and is far smaller. */
#pragma once

#include "ops/auto/volume/slice.h"

/* Returns a solid, and in @sight the way of looking that gave it. */
LbTileMap *lb_auto_outline (const LbAutoMark *mark, LbAutoSight *sight, GError **error);

/* Whether @outline is so much larger than @other that it has likely taken in a neighbour. */
gboolean lb_auto_outline_dwarfs (const LbAutoMark *mark, const LbTileMap *outline,
                                 const LbTileMap *other);
