/* Carries an outline from its slice through the volume, both ways, by the look of that slice.
 *
 * Each slice starts from the one before, so an object is followed however long it is, and cannot
 * flood: it widens by a cell or two a slice, and not into what lay beside it before. */
#pragma once

#include "ops/auto/volume/contrast.h"
#include "ops/auto/volume/solid.h"

typedef struct _LbAutoCarry LbAutoCarry;

/* @solid has the outline on @mark's slice, and gets the others. The objects of @taken are in its
 * way, but for @yielding. All must outlive it. */
LbAutoCarry *lb_auto_carry_new (const LbAutoMark *mark, const LbAutoContrast *contrast,
                                LbTileMap *solid, const LbTileMap *taken, LbLabel yielding,
                                GError **error);
void lb_auto_carry_free (LbAutoCarry *self);

/* Goes one slice further each way. */
gboolean lb_auto_carry_advance (LbAutoCarry *self, GError **error);
gboolean lb_auto_carry_is_done (const LbAutoCarry *self);
/* Whether it ended by running into a part of the same object in @taken. */
gboolean lb_auto_carry_has_joined (const LbAutoCarry *self);
