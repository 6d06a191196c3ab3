/* One reading of one object, at full size: a map of phi from -1 to 1 that is positive inside. */
#pragma once

#include "ops/auto/result.h"
#include "ops/auto/volume/field.h"

#define LB_AUTO_OUTSIDE (-1.0F)
/* Phi goes from 0 to 1 over this many pixels. */
#define LB_AUTO_RAMP 1.5F

LbTileMap *lb_auto_solid_new (LbExtent extent);
/* The object @label of @result. */
LbTileMap *lb_auto_solid_from_result (const LbAutoResult *result, LbLabel label);
/* As a shape, by the pixel in the middle of each cell. */
LbAutoField lb_auto_solid_sample (const LbTileMap *self, const LbAutoGrid *grid);
/* The box round the pixels inside, of those in @within. */
LbBox lb_auto_solid_bounds (const LbTileMap *self, LbBox within);

typedef struct
{
  double first, second, common; /* pixels */
} LbAutoOverlap;

LbAutoOverlap lb_auto_solids_overlap (const LbTileMap *first, const LbTileMap *second, LbBox box);

/* Smooths and grows it as the level set of a pass would, within @bounds. */
gboolean lb_auto_solid_restyle (LbTileMap *self, const LbImage *image, LbAutoOutlineStyle style,
                                LbBox bounds, GError **error);

/* Adds tile @index to @result as the object @label. Of other objects' pixels it takes only those
 * of @yielding. */
void lb_auto_solid_merge_tile (const LbTileMap *self, int index, LbLabel label, LbLabel yielding,
                               LbAutoResult *result);
