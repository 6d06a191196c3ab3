/* Two 2D steps in one pass, for NVIDIA's GPUs. A warp marches down a tile on its own, with no
 * barrier and no local memory: the rows that the first step finishes feed the second, and
 * neighbours along a row come by shuffles. The outer four pixels on each side are the halo.
 *
 * A step is one long chain of dependent instructions, and rows overlap only in straight code. So
 * rows come in lots, and one branch for a whole lot spares the plateaus the contour's terms, and
 * the edge map with them.
 *
 * The including program defines ROW_WIDTH and RESIDENT_GROUPS. */
#include "drlse/row.h"

#define HALO 4
#define WARPS (DRLSE_MARCH_THREADS / 32)
#define LANE (THREAD % 32)
#define LOT HALO /* rows; a tile is whole lots */
#define LEAST_LOTS 2
#define EACH_IN_LOT(j)                                                                             \
  UNROLL                                                                                           \
  for (int j = 0; j < LOT; j++)

typedef struct
{
  int x;
  int columns; /* that lie in the image; may exceed the row */
  int height;
  int at_border; /* of the tile, and a constant: the inner tiles have code without the checks */
} Place;

/* What a step keeps of the rows behind the one it is given. */
typedef struct
{
  Row phi[2];  /* in each pair, the older comes first */
  Row pending; /* the next phi, but for the terms that need the row below */
  Row flux_y[2], normal_y[2];
  Row normal_x;
} Step;

/* The values to the left and right of each. */
INLINE void
find_sides (Row row, Place place, Row *left, Row *right)
{
  if (place.at_border)
    row = repeat_border (row, place.columns);
  float before = bits_float (warp_up (float_bits (row.at[ROW_WIDTH - 1]), 1));
  float after = bits_float (warp_down (float_bits (row.at[0]), 1));
  if (place.at_border)
    {
      before = place.x > 0 ? before : row.at[0];
      after = place.columns > ROW_WIDTH ? after : row.at[ROW_WIDTH - 1];
    }
  EACH_COLUMN (i)
  {
    left->at[i] = BEFORE (row, i, before);
    right->at[i] = AFTER (row, i, after);
  }
}

INLINE Row
difference_across (Row row, Place place)
{
  Row left, right;
  find_sides (row, place, &left, &right);
  EACH_COLUMN (i)
  right.at[i] -= left.at[i];
  return right;
}

INLINE void
move_contour (Row *next, const Step *step, Row normal_y, const Row *edge, Place place,
              DrlseForces forces)
{
  Row slope_x = difference_across (edge[1], place),
      bend_x = difference_across (step->normal_x, place);
  EACH_COLUMN (i)
  {
    float pull = mul_add (slope_x.at[i], step->normal_x.at[i],
                          (edge[2].at[i] - edge[0].at[i]) * step->normal_y[1].at[i]);
    float bend = bend_x.at[i] + (normal_y.at[i] - step->normal_y[0].at[i]);
    next->at[i] = add_contour (next->at[i], step->phi[0].at[i], edge[1].at[i], pull, bend, forces);
  }
}

/* Takes the row of phi below @y, and gives the next phi of the row above @y. @edge holds the edge
 * map's three rows around that one. @is_lively is a constant. */
INLINE Row
advance (Step *step, Row below, int y, int is_lively, const Row *edge, Place place,
         DrlseForces forces)
{
  Row above = step->phi[0], centre = step->phi[1], left, right;
  if (place.at_border && y == 0)
    above = centre;
  if (place.at_border && y >= place.height - 1)
    below = centre;
  find_sides (centre, place, &left, &right);

  int is_beyond = place.at_border && y == place.height;
  Row flux_x, flux_y, normal_x, normal_y, next;
  EACH_COLUMN (i)
  {
    float dx = right.at[i] - left.at[i], dy = below.at[i] - above.at[i];
    float q = steepness_2d (dx, dy), per_length = real_rsqrt (q), rate = well (q, per_length);
    flux_x.at[i] = rounded_product (rate, dx);
    flux_y.at[i] = is_beyond ? step->flux_y[1].at[i] : rounded_product (rate, dy);
    normal_x.at[i] = rounded_product (per_length, dx);
    normal_y.at[i] = is_beyond ? step->normal_y[1].at[i] : rounded_product (per_length, dy);
    next.at[i] = add_well (step->pending.at[i], flux_y.at[i] - step->flux_y[0].at[i], forces);
  }
  if (is_lively)
    move_contour (&next, step, normal_y, edge, place, forces);

  Row spread_x = difference_across (flux_x, place);
  EACH_COLUMN (i)
  {
    float sum = (left.at[i] + right.at[i]) + (above.at[i] + below.at[i]);
    step->pending.at[i] = add_well (diffuse_2d (centre.at[i], sum, forces), spread_x.at[i], forces);
  }

  int is_first = place.at_border && y == 0;
  step->phi[0] = centre;
  step->phi[1] = below;
  step->flux_y[0] = is_first ? flux_y : step->flux_y[1];
  step->flux_y[1] = flux_y;
  if (is_lively)
    {
      step->normal_y[0] = is_first ? normal_y : step->normal_y[1];
      step->normal_y[1] = normal_y;
      step->normal_x = normal_x;
    }
  return next;
}

/* Rows beyond the image repeat the nearest. @column is the thread's place in the first row. */
INLINE Row
load_row (GLOBAL const float *column, int y, Place place, int pitch)
{
  return ROW_AT (column
                 + (ptrdiff_t) (place.at_border ? clampi (y, 0, place.height - 1) : y) * pitch);
}

/* Puts a lot of @rows, the first of which is row @y, through a step. Each becomes the next phi of
 * the row two above it. A lot is lively while the contour meets any row that the step holds, which
 * finds every normal that a row on the contour needs. */
INLINE void
advance_lot (Step *step, Row *rows, int y, GLOBAL const float *edges, int is_first, Place place,
             int pitch, DrlseForces forces)
{
  Row edge[LOT + 2];
  float least = fminf (least_size (step->phi[0]), least_size (step->phi[1]));
  EACH_IN_LOT (j)
  least = fminf (least, least_size (rows[j]));
  if (warp_ballot (least < forces.epsilon) != 0)
    {
      UNROLL
      for (int j = 0; j < LOT + 2; j++)
        edge[j] = load_row (edges, y - 3 + j, place, pitch);
      /* The contour likely goes on into the next lot. */
      if (is_first)
        PREFETCH (edges + (ptrdiff_t) clampi (y + 3 + LANE % LOT, 0, place.height - 1) * pitch);
      EACH_IN_LOT (j)
      rows[j] = advance (step, rows[j], y + j - 1, 1, edge + j, place, forces);
    }
  else
    {
      EACH_IN_LOT (j)
      rows[j] = advance (step, rows[j], y + j - 1, 0, edge + j, place, forces);
    }
}

/* The first lot only fills the first step, and the next the second. */
INLINE void
march_down (GLOBAL const float *source, GLOBAL float *target, GLOBAL const float *edges, Tile tile,
            Place place, DrlsePass pass)
{
  int pitch = pass.layout.pitch, is_own = place.x >= tile.first_x && place.x < tile.end_x;
  DrlseForces none = { 0, 0, 0, 0, 0 };
  Step first = { { { { 0 } } } }, second = first;
  Row coming[LOT];
  EACH_IN_LOT (j)
  coming[j] = load_row (source, tile.first_y - HALO + j, place, pitch);
  PREFETCH (source + (ptrdiff_t) min (tile.first_y + LANE % LOT, place.height - 1) * pitch);

  for (int y = tile.first_y - HALO; y < tile.end_y + HALO; y += LOT)
    {
      Row rows[LOT];
      EACH_IN_LOT (j)
      rows[j] = coming[j];
      if (y + 2 * LOT < tile.end_y + HALO)
        PREFETCH (source + (ptrdiff_t) min (y + 2 * LOT + LANE % LOT, place.height - 1) * pitch);
      advance_lot (&first, rows, y, edges, 1, place, pitch, pass.forces);
      EACH_IN_LOT (j)
      coming[j] = load_row (source, y + LOT + j, place, pitch);
      if (y < tile.first_y)
        continue;

      advance_lot (&second, rows, y - 2, edges, 0, place, pitch,
                   pass.steps > 1 ? pass.forces : none);
      EACH_IN_LOT (j)
      if (is_own && y > tile.first_y && (!place.at_border || y - LOT + j < tile.end_y))
        *(GLOBAL Row *) (target + (ptrdiff_t) (y - LOT + j) * pitch) = rows[j];
    }
}

/* The lots in the last @rows rows of tiles. */
INLINE int
count_lots (int rows, DrlseLayout layout)
{
  int lots = (layout.height + LOT - 1) / LOT, spare = max (lots - LEAST_LOTS * layout.tiles_y, 0);
  float share = fast_divide ((float) rows, (float) layout.tiles_y);
  int covered = LEAST_LOTS * rows + (int) ((float) spare * share * share);
  return rows < layout.tiles_y ? covered : lots;
}

/* The layout's height is only the mean. The first tiles are tall, and waste little on their halos;
 * the last are short, so that all warps end together. Passes take turns in direction, and so begin
 * with what is still in the cache. */
INLINE Tile
find_tapered_tile (DrlsePass pass, int slot)
{
  DrlseLayout layout = pass.layout;
  Tile tile = find_tile (layout, slot);
  int lots = count_lots (layout.tiles_y, layout), left = layout.tiles_y - tile.row;
  int with = count_lots (left, layout), without = count_lots (left - 1, layout);
  tile.first_y = LOT * (pass.phase % 2 ? without : lots - with);
  tile.end_y = min (tile.first_y + LOT * (with - without), layout.height);
  return tile;
}

GROUP_KERNEL (drlse_step, DrlsePass, DRLSE_MARCH_THREADS, IN (float, source), OUT (float, target),
              IN (float, edges), OUT (int, schedule), OUT (int, touched))
{
  AWAIT_EARLIER_LAUNCH ();
  p.layout.depth = 1;
  DrlseLayout layout = p.layout;
  /* The shuffle tells the compiler that the slot is the same for the whole warp. */
  int slot = GROUP_ID (x, 0) * WARPS + (int) warp_from (THREAD / 32, 0);
  if (slot >= layout.tiles)
    return;

  Tile tile = find_tapered_tile (p, slot);
  int x = tile.first_x - HALO + LANE * ROW_WIDTH;
  size_t column = row_start (layout, 0, 0) + nearest_column (x, layout);
  Place inner = { x, ROW_WIDTH, layout.height, 0 },
        outer = { x, layout.width - x, layout.height, 1 };
  if (tile.first_x > 0 && tile.end_x + HALO <= layout.width && tile.first_y >= HALO + LOT
      && tile.end_y + HALO + LOT <= layout.height)
    march_down (source + column, target + column, edges + column, tile, inner, p);
  else
    march_down (source + column, target + column, edges + column, tile, outer, p);
}
