/* Writing a tile's new values, and noting where they moved. */
#pragma once

#include "drlse/formulas.h"
#include "drlse/schedule.h"

/* By how much a vector's change exceeds what counts as rest. */
INLINE Real
store_vector (const float *values, const float *source, float *target, DrlsePass pass)
{
  Real value = REAL_AT (values);
  REAL_AT (target) = value;
  return real_abs (value - REAL_AT (source)) - tolerance_at (value, pass);
}

/* Stores the tile's part of slice @z, whose rows lie @stride apart in @values. Returns MOVED bits. */
INLINE int
store_slice (const float *values, ptrdiff_t stride, const float *source, float *target, Tile tile, int z,
             DrlsePass pass)
{
  ptrdiff_t start = (ptrdiff_t) row_start (pass.layout, tile.first_y, z) + tile.first_x, pitch = pass.layout.pitch;
  int width = tile.end_x - tile.first_x, height = tile.end_y - tile.first_y, moved = 0;

  /* The last vector overlaps the one before it, or in a narrow tile runs into the padding. */
  int last_x = max (width - LANES, 0);
  u32 in_tile = width < LANES ? (1u << width) - 1 : ~0u;
  if (!pass.may_sleep)
    {
      for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x += LANES)
          REAL_AT (target + start + y * pitch + min (x, last_x)) = REAL_AT (values + y * stride + min (x, last_x));
      return 0;
    }

  for (int next = 0; next < width; next += LANES)
    {
      int x = min (next, last_x);
      Real none = splat (0), most = none, top = none, bottom = none;
      for (int y = 0; y < height; y++)
        {
          ptrdiff_t at = start + y * pitch + x;
          Real excess = store_vector (values + y * stride + x, source + at, target + at, pass);
          most = real_max (most, excess);
          if (__builtin_expect (y < pass.margin, 0))
            top = most;
          if (__builtin_expect (y >= height - pass.margin, 0))
            bottom = real_max (bottom, excess);
        }

      u32 lanes = lanes_less (none, most) & in_tile;
      if (lanes != 0)
        moved |= sides_reached (x + __builtin_ctz (lanes), x + 32 - __builtin_clz (lanes), 0, width, pass.margin, MOVED_LEFT)
                 | sides_reached (z, z + 1, tile.first_z, tile.end_z, pass.margin, MOVED_FRONT)
                 | (lanes_less (none, top) & in_tile ? MOVED_TOP : 0)
                 | (lanes_less (none, bottom) & in_tile ? MOVED_BOTTOM : 0);
    }
  return moved;
}
