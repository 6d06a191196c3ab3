/* Two 2D steps in one pass, for NVIDIA's GPUs. A warp marches down a tile on its own, with no
 * barrier and no local memory: the rows that the first step finishes feed the second, and
 * neighbours along a row come by shuffles. The outer four pixels on each side are the halo.
 *
 * A step is one long chain of dependent instructions, and rows overlap only in straight code. So
 * rows come in lots, and one branch for a whole lot spares the plateaus the contour's terms. Where
 * tiles sleep, few plateaus are left, and no branch at all is faster.
 *
 * The including program defines ROW_WIDTH, MAY_SLEEP and RESIDENT_GROUPS. */
#include "drlse/row.h"

#define HALO 4
#define WARPS (DRLSE_MARCH_THREADS / 32)
#define LANE (THREAD % 32)
#define LOT HALO /* rows; it divides the height of a tile */
/* Without a branch to stop it, the compiler leaves the loads to the end of the loop. */
#define LOTS_AHEAD (MAY_SLEEP ? 2 : 1)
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

/* Puts a lot of @rows, the first of which is row @y, through a step. Each becomes the next phi of
 * the row two above it. A lot is lively while the contour meets any row that the step holds, which
 * finds every normal that a row on the contour needs. */
INLINE void
advance_lot (Step *step, Row *rows, int y, const Row *edge, Place place, DrlseForces forces)
{
  float least = fminf (least_size (step->phi[0]), least_size (step->phi[1]));
  EACH_IN_LOT (j)
  least = fminf (least, least_size (rows[j]));
  if (MAY_SLEEP || warp_ballot (least < forces.epsilon) != 0)
    {
      EACH_IN_LOT (j)
      rows[j] = advance (step, rows[j], y + j - 1, 1, edge + j, place, forces);
    }
  else
    {
      EACH_IN_LOT (j)
      rows[j] = advance (step, rows[j], y + j - 1, 0, edge + j, place, forces);
    }
}

/* The rows of a field on their way from memory: the lot behind, the present one, and those ahead.
 */
typedef struct
{
  Row rows[(2 + LOTS_AHEAD) * LOT];
  GLOBAL const float *next;
  int next_y;
} Feed;

/* Rows beyond the image repeat the nearest. */
INLINE void
move_up (Feed *feed, Place place, int pitch)
{
  UNROLL
  for (int j = 0; j < (1 + LOTS_AHEAD) * LOT; j++)
    feed->rows[j] = feed->rows[LOT + j];
  EACH_IN_LOT (j)
  {
    feed->rows[(1 + LOTS_AHEAD) * LOT + j] = ROW_AT (feed->next);
    feed->next += !place.at_border || (u32) feed->next_y++ < (u32) place.height - 1 ? pitch : 0;
  }
}

INLINE Feed
start_feed (GLOBAL const float *field, int y, Place place, DrlseLayout layout)
{
  Feed feed = { { { { 0 } } },
                field + row_start (layout, max (y, 0), 0) + nearest_column (place.x, layout),
                y };
  UNROLL
  for (int lot = 0; lot < LOTS_AHEAD; lot++)
    move_up (&feed, place, layout.pitch);
  return feed;
}

/* Stores the rows from @y on. Returns the MOVED bits along y. */
INLINE int
store_lot (const Row *rows, const Row *old, GLOBAL float *to, int y, Tile tile, Place place,
           DrlsePass pass)
{
  int moved = 0;
  EACH_IN_LOT (j)
  {
    int is_own = (place.x >= tile.first_x) & (place.x < tile.end_x)
                 & (!place.at_border | (y + j < tile.end_y));
    int sides = sides_reached (y + j, y + j + 1, tile.first_y, tile.end_y, pass.margin, MOVED_TOP);
    if (is_own)
      *(GLOBAL Row *) (to + j * pass.layout.pitch) = rows[j];
    if (MAY_SLEEP)
      moved |= is_own & has_moved (rows[j], old[j], place.columns, pass) ? sides : 0;
  }
  return moved;
}

typedef struct
{
  int y;           /* the first row of the lot that is due */
  Feed phi, edges; /* the edge map comes one row behind */
  Step first, second;
  GLOBAL float *target;
  int moved;
} March;

/* The first lot only fills the first step, and the next the second. */
INLINE void
take_lot (March *march, int lots_taken, Tile tile, Place place, DrlsePass pass)
{
  int y = march->y, pitch = pass.layout.pitch;
  march->y += LOT;
  move_up (&march->phi, place, pitch);
  move_up (&march->edges, place, pitch);

  Row rows[LOT];
  EACH_IN_LOT (j)
  rows[j] = march->phi.rows[LOT + j];
  advance_lot (&march->first, rows, y, march->edges.rows + 2, place, pass.forces);
  if (lots_taken == 0)
    return;

  DrlseForces none = { 0, 0, 0, 0, 0 };
  advance_lot (&march->second, rows, y - 2, march->edges.rows, place,
               pass.steps > 1 ? pass.forces : none);
  if (lots_taken == 1)
    return;

  march->moved |= store_lot (rows, march->phi.rows, march->target, y - LOT, tile, place, pass);
  march->target += LOT * pitch;
}

/* Returns this thread's MOVED bits. */
INLINE int
march_down (GLOBAL const float *source, GLOBAL float *target, GLOBAL const float *edges, Tile tile,
            Place place, DrlsePass pass)
{
  int y = tile.first_y - HALO, lots_taken = 0;
  March march = { y, start_feed (source, y, place, pass.layout),
                  start_feed (edges, y - 1, place, pass.layout) };
  march.target =
      target + row_start (pass.layout, tile.first_y, 0) + nearest_column (place.x, pass.layout);
  if (MAY_SLEEP)
    {
      take_lot (&march, 0, tile, place, pass);
      take_lot (&march, 1, tile, place, pass);
    }
  do
    take_lot (&march, MAY_SLEEP ? 2 : lots_taken++, tile, place, pass);
  while (march.y < tile.end_y + HALO);

  int sides = sides_reached (place.x, place.x + ROW_WIDTH, tile.first_x, tile.end_x, pass.margin,
                             MOVED_LEFT);
  return march.moved ? march.moved | sides : 0;
}

INLINE void
copy_tile (GLOBAL const float *source, GLOBAL float *target, Tile tile, int x, DrlseLayout layout)
{
  size_t at = row_start (layout, tile.first_y, 0) + x;
  for (int y = tile.first_y; y < tile.end_y && x >= tile.first_x && x < tile.end_x;
       y++, at += layout.pitch)
    *(GLOBAL Row *) (target + at) = ROW_AT (source + at);
}

GROUP_KERNEL (drlse_step, DrlsePass, DRLSE_MARCH_THREADS, IN (float, source), OUT (float, target),
              IN (float, edges), OUT (int, schedule), OUT (int, touched))
{
  AWAIT_EARLIER_LAUNCH ();
  p.may_sleep = MAY_SLEEP;
  DrlseLayout layout = p.layout;
  int count = count_live_tiles (p, schedule), groups = GROUP_COUNT (x, 0);
  if (GROUP_ID (x, 0) == 0 && THREAD == 0)
    begin_pass (p, schedule);

  /* A short list spreads over the multiprocessors, while in a dense pass a group reads one stretch
   * of memory. The shuffle tells the compiler that the slot is the same for the whole warp. */
  int warp = (int) warp_from (THREAD / 32, 0);
  int slot = MAY_SLEEP ? warp * groups + GROUP_ID (x, 0) : GROUP_ID (x, 0) * WARPS + warp;
  Tile tile = live_tile (p, schedule, min (slot, layout.tiles - 1));
  while (slot < count)
    {
      int x = tile.first_x - HALO + LANE * ROW_WIDTH, moved = 0;
      int evolves = must_evolve (p, schedule, tile);
      Place inner = { x, ROW_WIDTH, layout.height, 0 },
            outer = { x, layout.width - x, layout.height, 1 };
      if (!evolves)
        copy_tile (source, target, tile, x, layout);
      else if (tile.first_x > 0 && tile.end_x + HALO <= layout.width && tile.first_y > HALO
               && tile.end_y + HALO + LOTS_AHEAD * LOT <= layout.height)
        moved = march_down (source, target, edges, tile, inner, p);
      else
        moved = march_down (source, target, edges, tile, outer, p);

      if (MAY_SLEEP)
        {
          int sides = 0;
          UNROLL
          for (int side = MOVED; side <= MOVED_BOTTOM; side *= 2)
            sides |= warp_ballot (moved & side) ? side : 0;
          if (LANE < NEIGHBOURHOOD)
            pass_on (p, schedule, touched, tile, evolves, sides, LANE);
        }
      slot += groups * WARPS;
      tile = live_tile (p, schedule, min (slot, layout.tiles - 1));
    }
}
