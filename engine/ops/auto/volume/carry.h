/* Carries an outline from its slice through the volume, both ways, by the look of that slice.
 *
 * Each slice starts from the one before, so an object is followed however long it is, and cannot
 * flood: it widens by a cell or two a slice, and not into what lay beside it before. */
#pragma once

#include "ops/auto/volume/contrast.h"
#include "ops/auto/volume/solid.h"

/* An object that is being found, and what is in its way. */
typedef struct
{
  const LbAutoMark *mark;
  const LbAutoContrast *contrast;
  const LbTileMap *taken; /* the labels so far */
  LbLabel yielding;       /* the one of those that it may take from */
} LbAutoTarget;

static inline gboolean
lb_auto_target_is_barred_by (const LbAutoTarget *self, LbLabel label)
{
  return label != 0 && label != self->mark->label && label != self->yielding;
}

typedef struct _LbAutoCarry LbAutoCarry;

/* @outline is a solid, of which the stroke's slice counts. @target must outlive the carry. */
LbAutoCarry *lb_auto_carry_new (const LbAutoTarget *target, const LbTileMap *outline,
                                GError **error);
void lb_auto_carry_free (LbAutoCarry *self);

/* Goes up to @most slices further each way. Returns how many, at least 1, or 0 on failure. */
int lb_auto_carry_advance (LbAutoCarry *self, int most, GError **error);
gboolean lb_auto_carry_is_done (const LbAutoCarry *self);
/* Whether it ended by running into a part of the same object that was there. */
gboolean lb_auto_carry_has_joined (const LbAutoCarry *self);

/* Adds to @solid the slices that have come since the last call. Pixels cost far more than the
 * carry's cells, so ask only for what will be seen. */
void lb_auto_carry_draw (LbAutoCarry *self, LbTileMap *solid);

/* The side of a cell, in pixels of the finest axis. */
int lb_auto_carry_get_side (const LbAutoCarry *self);
/* From 0 to 1: how far the grain inside the painted outline drowns its edge. */
float lb_auto_carry_get_grain (const LbAutoCarry *self);
/* The pixels of the cells that are inside; empty where there are none. */
LbBox lb_auto_carry_get_bounds (const LbAutoCarry *self);
/* The object so far, as a shape. */
LbAutoField lb_auto_carry_sample (const LbAutoCarry *self, const LbAutoGrid *grid);
