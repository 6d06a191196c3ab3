/* Superpixels that are fine at the strokes and widen with the distance from them, so that an
 * object is covered by about as many whatever its size. */
#pragma once

#include "ops/auto/raster.h"

/* Each partition cuts the raster differently, so that their errors average out. */
#define LB_AUTO_PARTITIONS 3
#define LB_AUTO_COARSEST_PARTITION 1

typedef struct
{
  int first, count;
} LbAutoPartitions;

#define LB_AUTO_MOST_BANDS 6

/* Cuts the raster into bands that no superpixel crosses, so that each is the work of one thread and
 * fits its cache. Returns their count. */
int lb_auto_cut_bands (const LbAutoRaster *raster, int partition,
                       LbAutoBand bands[LB_AUTO_MOST_BANDS]);

/* How a band last grew. The same colours and seedlings give the same again. */
typedef struct
{
  GBytes *seedlings;
  gint32 *node_at;
} LbAutoGrowth;

void lb_auto_growth_clear (LbAutoGrowth *self);

/* Gives each cell of @band its superpixel in @node_at, counted from 0, and returns their count.
 * @last is read and renewed, unless it is NULL. */
int lb_auto_find_superpixels (const LbAutoRaster *raster, LbAutoBand band, int partition,
                              LbAutoGrowth *last, gint32 *node_at);
