/* Writing a tile's new values, and noting where they moved. */
#pragma once

#include "drlse/formulas.h"
#include "drlse/schedule.h"

/* A bit for each row that has moved: near the left side, anywhere, and near the right side. */
typedef struct
{
  u32 rows[3];
} MovedRows;

/* Stores the tile's part of slice @z, whose rows lie @stride apart in @values. A tile that may
 * sleep has at most 32 rows. */
INLINE MovedRows
store_slice (const float *values, ptrdiff_t stride, const float *source, float *target, Tile tile,
             int z, DrlsePass pass)
{
  ptrdiff_t start = (ptrdiff_t) row_start (pass.layout, tile.first_y, z) + tile.first_x,
            pitch = pass.layout.pitch;
  int width = tile.end_x - tile.first_x, height = tile.end_y - tile.first_y;
  MovedRows moved = { { 0 } };

  /* The last vector overlaps the one before it, or in a narrow tile runs into the padding. */
  int last_x = max (width - LANES, 0);
  if (!pass.may_sleep)
    {
      for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x += LANES)
          REAL_AT (target + start + y * pitch + min (x, last_x)) =
              REAL_AT (values + y * stride + min (x, last_x));
      return moved;
    }

  for (int next = 0; next < width; next += LANES)
    {
      int x = min (next, last_x);
      RealBits rows = { 0 }, row = rows + 1;
      for (int y = 0; y < height; y++, row <<= 1)
        {
          ptrdiff_t at = start + y * pitch + x;
          Real value = REAL_AT (values + y * stride + x);
          REAL_AT (target + at) = value;
          rows |=
              row
              & (RealBits) (real_abs (value - REAL_AT (source + at)) > tolerance_at (value, pass));
        }

      rows &= (RealBits) (LANE_NUMBERS < (float) width);
      for (int lane = 0; lane < LANES; lane++)
        moved.rows[1] |= rows[lane];
      for (int lane = 0; lane < min (pass.margin - x, LANES); lane++)
        moved.rows[0] |= rows[lane];
      for (int lane = max (width - pass.margin - x, 0); lane < LANES; lane++)
        moved.rows[2] |= rows[lane];
    }
  return moved;
}
