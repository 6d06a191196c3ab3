/* Writing a tile's new values, and noting where they moved. */
#pragma once

#include "drlse/formulas.h"
#include "drlse/schedule.h"

/* Stores @values, which begin at the tile's first column, and returns the row's MOVED bits. */
INLINE int
store_row (const float *values, const float *source, float *target, Tile tile, int y, int z,
           DrlsePass pass)
{
  size_t start = row_start (pass.layout, y, z) + tile.first_x;
  int width = tile.end_x - tile.first_x, first_moved = width, end_moved = 0;

  /* The last vector overlaps the one before it, or in a narrow tile runs into the padding. */
  u32 in_tile = width < LANES ? (1u << width) - 1 : ~0u;
  for (int next = 0; next < width; next += LANES)
    {
      int x = min (next, max (width - LANES, 0));
      Real value = REAL_AT (values + x);
      REAL_AT (target + start + x) = value;
      if (!pass.may_sleep)
        continue;

      Real change = real_abs (value - REAL_AT (source + start + x));
      u32 moved = lanes_less (tolerance_at (value, pass), change) & in_tile;
      first_moved = moved ? min (first_moved, x + __builtin_ctz (moved)) : first_moved;
      end_moved = moved ? x + 32 - __builtin_clz (moved) : end_moved;
    }

  int halo = pass.layout.halo;
  return end_moved == 0
             ? 0
             : sides_reached (first_moved, end_moved, 0, width, halo, MOVED_LEFT)
                   | sides_reached (y, y + 1, tile.first_y, tile.end_y, halo, MOVED_TOP)
                   | sides_reached (z, z + 1, tile.first_z, tile.end_z, halo, MOVED_FRONT);
}
