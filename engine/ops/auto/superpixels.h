/* Superpixels that are fine at the strokes and widen with the distance from them, so that an
 * object is covered by about as many whatever its size. */
#pragma once

#include "ops/auto/raster.h"

/* Each partition cuts the raster differently, so that their errors average out. */
#define LB_AUTO_PARTITIONS 3

/* Fills @node_at with each cell's superpixel, and returns their count. */
int lb_auto_find_superpixels (const LbAutoRaster *raster, const LbAutoStroke *strokes,
                              int partition, gint32 *node_at);
