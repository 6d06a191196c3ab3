/* One 3D step on one tile. It marches along z, and keeps the slopes of three slices. */
#pragma once

#include "cpu/drlse-store.h"

typedef enum
{
  FLUX_X,
  FLUX_Y,
  FLUX_Z,
  NORMAL_X,
  NORMAL_Y,
  NORMAL_Z,
  DIFFUSED,
  SLOPE_FIELDS
} SlopeField;

/* Offsets to a row's neighbours, or 0 at the image's border. */
typedef struct
{
  ptrdiff_t above, below, front, back;
} RowNeighbours;

INLINE RowNeighbours
row_neighbours (DrlseLayout layout, int y, int z, ptrdiff_t pitch, ptrdiff_t to_front,
                ptrdiff_t to_back)
{
  return (RowNeighbours){ y > 0 ? -pitch : 0, y < layout.height - 1 ? pitch : 0,
                          z > 0 ? to_front : 0, z < layout.depth - 1 ? to_back : 0 };
}

/* The values before and after those at @values, whose first is in column @x. */
INLINE void
load_sides (const float *values, int x, int width, Real *left, Real *right)
{
  *left = REAL_AT (values - 1);
  *right = REAL_AT (values + 1);
  if (x == 0)
    *left = if_less (LANE_NUMBERS, splat (1), REAL_AT (values), *left);
  if (x + LANES >= width)
    *right = if_less (LANE_NUMBERS, splat ((float) (width - 1 - x)), *right, REAL_AT (values));
}

/* A row of slopes holds each field in turn, @stride apart. */
INLINE void
find_row_slopes (const float *phi, RowNeighbours to, int first, int end, float *slopes,
                 ptrdiff_t stride, DrlsePass pass)
{
  for (int x = first; x < end; x += LANES, slopes += LANES)
    {
      Real left, right, centre = REAL_AT (phi + x);
      load_sides (phi + x, x, pass.layout.width, &left, &right);
      Real above = REAL_AT (phi + x + to.above), below = REAL_AT (phi + x + to.below);
      Real front = REAL_AT (phi + x + to.front), back = REAL_AT (phi + x + to.back);
      __builtin_prefetch (phi + x + 2 * to.back);
      Real dx = right - left, dy = below - above, dz = back - front;
      Real q = steepness_3d (dx, dy, dz), per_length = real_rsqrt (q), rate = well (q, per_length);
      REAL_AT (slopes + FLUX_X * stride) = rate * dx;
      REAL_AT (slopes + FLUX_Y * stride) = rate * dy;
      REAL_AT (slopes + FLUX_Z * stride) = rate * dz;
      REAL_AT (slopes + NORMAL_X * stride) = per_length * dx;
      REAL_AT (slopes + NORMAL_Y * stride) = per_length * dy;
      REAL_AT (slopes + NORMAL_Z * stride) = per_length * dz;
      REAL_AT (slopes + DIFFUSED * stride) =
          diffuse_3d (centre, (left + right) + (above + below) + (front + back), pass.forces);
    }
}

INLINE Real
divergence (const float *along_x, RowNeighbours to, ptrdiff_t stride, int x, int width)
{
  Real left, right;
  const float *along_y = along_x + stride, *along_z = along_y + stride;
  load_sides (along_x, x, width, &left, &right);
  return (right - left) + (REAL_AT (along_y + to.below) - REAL_AT (along_y + to.above))
         + (REAL_AT (along_z + to.back) - REAL_AT (along_z + to.front));
}

INLINE void
finish_row (const float *phi, const float *edges, RowNeighbours to, const float *slopes,
            RowNeighbours to_slopes, ptrdiff_t stride, Tile tile, float *finished, DrlsePass pass)
{
  int width = pass.layout.width;
  for (int x = tile.first_x; x < tile.end_x; x += LANES, slopes += LANES, finished += LANES)
    {
      Real spread = divergence (slopes + FLUX_X * stride, to_slopes, stride, x, width);
      Real next = add_well (REAL_AT (slopes + DIFFUSED * stride), spread, pass.forces);
      Real old = REAL_AT (phi + x);
      if (lanes_less (real_abs (old), splat (pass.forces.epsilon)))
        {
          const float *edge = edges + x, *normal = slopes + NORMAL_X * stride;
          Real pull =
              (REAL_AT (edge + 1) - REAL_AT (edge - 1)) * REAL_AT (normal)
              + (REAL_AT (edge + to.below) - REAL_AT (edge + to.above)) * REAL_AT (normal + stride)
              + (REAL_AT (edge + to.back) - REAL_AT (edge + to.front))
                    * REAL_AT (normal + 2 * stride);
          next = add_contour (next, old, REAL_AT (edge), pull,
                              divergence (normal, to_slopes, stride, x, width), pass.forces);
        }
      REAL_AT (finished) = next;
    }
}

/* Returns the MOVED bits. */
static int
evolve_block (const float *source, float *target, const float *edges, Tile tile, DrlsePass pass)
{
  DrlseLayout layout = pass.layout;
  int left = max (tile.first_x - 1, 0), right = min (tile.end_x + 1, layout.width);
  int top = max (tile.first_y - 1, 0), bottom = min (tile.end_y + 1, layout.height);
  ptrdiff_t slice = (ptrdiff_t) layout.height * layout.pitch;
  ptrdiff_t stride = (layout.tile_width + 2 + 15) / 16 * 16, row_size = SLOPE_FIELDS * stride;
  ptrdiff_t slice_size = (bottom - top) * row_size;
  float *finished =
      lb_cpu_scratch ((layout.tile_height * stride + 3 * slice_size) * sizeof (float));
  float *slopes = finished + layout.tile_height * stride;

  int moved = 0, sloped = max (tile.first_z - 1, 0);
  for (int z = tile.first_z; z < tile.end_z; z++)
    {
      for (; sloped <= min (z + 1, layout.depth - 1); sloped++)
        for (int y = top; y < bottom; y++)
          find_row_slopes (source + row_start (layout, y, sloped),
                           row_neighbours (layout, y, sloped, layout.pitch, -slice, slice), left,
                           right, slopes + sloped % 3 * slice_size + (y - top) * row_size, stride,
                           pass);

      for (int y = tile.first_y; y < tile.end_y; y++)
        {
          size_t start = row_start (layout, y, z);
          finish_row (source + start, edges + start,
                      row_neighbours (layout, y, z, layout.pitch, -slice, slice),
                      slopes + z % 3 * slice_size + (y - top) * row_size + tile.first_x - left,
                      row_neighbours (layout, y, z, row_size, ((z + 2) % 3 - z % 3) * slice_size,
                                      ((z + 1) % 3 - z % 3) * slice_size),
                      stride, tile, finished + (y - tile.first_y) * stride, pass);
        }

      MovedRows slice_moved = store_slice (finished, stride, source, target, tile, z, pass);
      u32 rows = slice_moved.rows[1];
      if (rows != 0)
        moved |= (slice_moved.rows[0] ? MOVED_LEFT : 0) | (slice_moved.rows[2] ? MOVED_RIGHT : 0)
                 | sides_reached (__builtin_ctz (rows), 32 - __builtin_clz (rows), 0,
                                  tile.end_y - tile.first_y, pass.margin, MOVED_TOP)
                 | sides_reached (z, z + 1, tile.first_z, tile.end_z, pass.margin, MOVED_FRONT);
    }
  return moved;
}
