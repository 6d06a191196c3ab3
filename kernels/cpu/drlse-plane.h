/* Several 2D steps on one tile and its halo, in a scratch copy that stays in cache.
 *
 * One sweep along a row finds its slopes, and with them finishes the row above. Neighbours along
 * the row come from shifting registers, as loads that straddle two cache lines cost twice as much.
 * The region is treated as an image of its own: that is right at the image's border, and elsewhere
 * spoils only the halo. */
#pragma once

#include "cpu/drlse-store.h"

#define PREFETCH_ROWS 4

/* What a sweep leaves for the next two, for each vector of the row. Sweeps take turns between the
 * halves of each pair. */
typedef struct
{
  Real pending; /* the next phi, but for the terms that need the row below */
  Real flux_y[2], normal_x[2], normal_y[2];
} Carry;

typedef struct
{
  const float *above, *centre, *below;
  /* Of the row that is finished: its old values, and the edge map on and around it. */
  const float *old, *edge_above, *edge, *edge_below;
  float *finished;
  const float *upcoming; /* to fetch into the cache */
  int turn;
  int at_border; /* a constant: regions within the image have code that ignores its border */
} Sweep;

INLINE Real
repeat_lane (Real values, int last)
{
  float lanes[LANES];
  REAL_AT (lanes) = values;
  return if_less (splat ((float) last), LANE_NUMBERS, splat (lanes[last]), values);
}

INLINE Real
move_contour (Real next, Real normal_y, int x, const Sweep *rows, const Carry *carry,
              DrlseForces forces)
{
  Real old = REAL_AT (rows->old + x);
  if (!lanes_less (real_abs (old), splat (forces.epsilon)))
    return next;

  /* The contour goes on below, and the plateaus never need the edge map. */
  const float *edge = rows->edge + x,
              *later = edge + PREFETCH_ROWS * (rows->edge_below - rows->edge);
  __builtin_prefetch (later - 1);
  __builtin_prefetch (later + LANES);

  int before = 1 - rows->turn;
  Real normal_x = carry->normal_x[before];
  Real down = REAL_AT (rows->edge_below + x) - REAL_AT (rows->edge_above + x);
  Real pull = mul_add (REAL_AT (edge + 1) - REAL_AT (edge - 1), normal_x,
                       rounded_product (down, carry->normal_y[before]));
  Real bend = (lanes_from (normal_x, carry[1].normal_x[before], 1)
               - lanes_from (carry[-1].normal_x[before], normal_x, LANES - 1))
              + (normal_y - carry->normal_y[rows->turn]);
  return add_contour (next, old, REAL_AT (edge), pull, bend, forces);
}

/* The registers that one vector of a sweep hands to the next. */
typedef struct
{
  Real phi_before, phi;
  Real flux_before, flux, diffused;
} Window;

INLINE void
leave_pending (Carry *carry, const Window *window, Real flux_after, DrlseForces forces)
{
  Real spread = lanes_from (window->flux, flux_after, 1)
                - lanes_from (window->flux_before, window->flux, LANES - 1);
  carry->pending = add_well (window->diffused, spread, forces);
}

/* @last is the row's last lane if it lies in this vector, else -1. */
INLINE void
sweep_vector (int x, int is_first, int last, Window *window, const Sweep *rows, Carry *carry,
              DrlseForces forces)
{
  int starts_image = rows->at_border && is_first, ends_image = rows->at_border && last >= 0;
  Real phi = window->phi, phi_after = last < 0 ? REAL_AT (rows->centre + x + LANES) : phi;
  if (ends_image)
    {
      phi_after = splat (rows->centre[x + last]);
      phi = if_less (splat ((float) last), LANE_NUMBERS, phi_after, phi);
    }
  __builtin_prefetch (rows->upcoming + x);
  if (last >= 0)
    __builtin_prefetch (rows->upcoming + x + last);

  Real left = lanes_from (starts_image ? splat (phi[0]) : window->phi_before, phi, LANES - 1);
  Real right = lanes_from (phi, phi_after, 1);
  Real above = REAL_AT (rows->above + x), below = REAL_AT (rows->below + x);
  Real dx = right - left, dy = below - above, q = steepness_2d (dx, dy);
  Real next = carry->pending, rate;

  /* Normals matter only beside the contour, and most of the image is a plateau far from it. */
  Real nearest = least_size (least_size (left, right), least_size (above, below));
  u32 is_lively = lanes_less (nearest, splat (forces.epsilon)) | lanes_less (splat (GENTLE), q);
  if (__builtin_expect (is_lively == 0, 1))
    rate = cubic_well (q, splat (GENTLE_TAIL));
  else
    {
      Real per_length = real_rsqrt (q);
      Real normal_x = per_length * dx, normal_y = rounded_product (per_length, dy);
      rate = well (q, per_length);
      next = move_contour (next, normal_y, x, rows, carry, forces);
      if (starts_image)
        carry[-1].normal_x[rows->turn] = splat (normal_x[0]);
      if (ends_image)
        {
          normal_x = repeat_lane (normal_x, last);
          carry[1].normal_x[rows->turn] = splat (normal_x[LANES - 1]);
        }
      carry->normal_x[rows->turn] = normal_x;
      carry->normal_y[rows->turn] = normal_y;
    }

  Real flux_x = rounded_product (rate, dx), flux_y = rounded_product (rate, dy);
  REAL_AT (rows->finished + x) = add_well (next, flux_y - carry->flux_y[rows->turn], forces);
  carry->flux_y[rows->turn] = flux_y;

  if (ends_image && last < LANES - 1)
    flux_x = repeat_lane (flux_x, last);
  if (!is_first)
    leave_pending (carry - 1, window, flux_x, forces);
  Real flux_before = starts_image ? splat (flux_x[0]) : is_first ? flux_x : window->flux;
  *window = (Window){ phi, phi_after, flux_before, flux_x,
                      diffuse_2d (phi, (left + right) + (above + below), forces) };
  if (last >= 0)
    leave_pending (carry, window, ends_image ? splat (flux_x[LANES - 1]) : flux_x, forces);
}

INLINE void
sweep_row (int width, const Sweep *rows, Carry *carry, DrlseForces forces)
{
  Window window = { REAL_AT (rows->centre), REAL_AT (rows->centre) };
  if (width <= LANES)
    {
      sweep_vector (0, 1, width - 1, &window, rows, carry, forces);
      return;
    }

  int x = LANES;
  sweep_vector (0, 1, -1, &window, rows, carry++, forces);
#pragma GCC unroll 2
  for (; x + LANES < width; x += LANES)
    sweep_vector (x, 0, -1, &window, rows, carry++, forces);
  sweep_vector (x, 0, (width - 1 - x) & (LANES - 1), &window, rows, carry, forces);
}

/* The rows of some field within a region, by their numbers in the image. */
typedef struct
{
  const float *first;
  int top;
  ptrdiff_t pitch;
} Rows;

#define ROW(rows, y) ((rows).first + ((y) - (rows).top) * (rows).pitch)

/* Finishes the rows from @first up to @end, after two that mean nothing. */
INLINE void
take_step (Rows from, Rows to, Rows edges, Rows upcoming, int first, int end, int width,
           int at_border, Carry *carry, DrlsePass pass)
{
  int last_y = pass.layout.height - 1;
#define WITHIN(y) (at_border ? clampi (y, 0, last_y) : (y))
  for (int y = first - 1; y <= end; y++)
    {
      int centre = WITHIN (y), done = WITHIN (y - 1);
      Sweep rows = { ROW (from, WITHIN (centre - 1)),
                     ROW (from, centre),
                     ROW (from, WITHIN (centre + 1)),
                     ROW (from, done),
                     ROW (edges, WITHIN (done - 1)),
                     ROW (edges, done),
                     ROW (edges, WITHIN (done + 1)),
                     (float *) ROW (to, y - 1),
                     ROW (upcoming, WITHIN (y + PREFETCH_ROWS)),
                     y & 1,
                     at_border };
      sweep_row (width, &rows, carry, pass.forces);
    }
}

INLINE MovedRows
evolve_columns (const float *source, float *target, const float *edges, Tile tile, int left,
                int width, int at_border, DrlsePass pass)
{
  DrlseLayout layout = pass.layout;
  int reach = 2 * pass.steps, top = max (tile.first_y - reach, 0);
  ptrdiff_t stride = (width + 15) / 16 * 16, carried = stride / LANES + 2;

  /* Each step writes its rows one place higher than it read them. */
  int headroom = pass.steps + 2, height = headroom + layout.tile_height + 2 * reach + 1;
  Carry *carry = lb_cpu_scratch (carried * sizeof *carry + height * stride * sizeof (float));
  size_t start = row_start (layout, 0, 0) + left;
  Rows from = { source + start, 0, layout.pitch }, upcoming = from;
  Rows to = { (float *) (carry + carried) + headroom * stride, top, stride };
  for (reach -= 2; reach >= 0; reach -= 2)
    {
      to.first -= stride;
      take_step (from, to, (Rows){ edges + start, 0, layout.pitch }, upcoming,
                 max (tile.first_y - reach, 0), min (tile.end_y + reach, layout.height), width,
                 at_border, carry + 1, pass);
      from = to;
      upcoming.first = target + start;
    }

  return store_slice (ROW (to, tile.first_y) + tile.first_x - left, stride, source, target, tile, 0,
                      pass);
}

static MovedRows
evolve_region (const float *source, float *target, const float *edges, Tile tile, DrlsePass pass)
{
  int reach = 2 * pass.steps, left = max (tile.first_x - reach, 0);
  int width =
      min ((tile.end_x + reach - left + LANES - 1) / LANES * LANES, pass.layout.width - left);
  if (tile.first_x < reach || left + width == pass.layout.width || tile.first_y <= reach
      || tile.end_y + reach + PREFETCH_ROWS >= pass.layout.height)
    return evolve_columns (source, target, edges, tile, left, width, 1, pass);
  return evolve_columns (source, target, edges, tile, left, width, 0, pass);
}
