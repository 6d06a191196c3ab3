/* Several 2D steps on one tile and its halo, in a scratch copy that stays in cache.
 *
 * One sweep along a row finds its slopes, and with them finishes the row above. Neighbours along
 * the row come from shifting registers, as loads that straddle two cache lines cost twice as much.
 * The region is treated as an image of its own: that is right at the image's border, and elsewhere
 * spoils only the halo. */
#pragma once

#include "cpu/drlse-store.h"

#define PREFETCH_ROWS 4

/* What one sweep leaves for the next two. */
typedef struct
{
  float *pending; /* the next phi, but for the terms that need the row below */
  float *flux_y, *older_flux_y;
  float *normal_x, *older_normal_x;
  float *normal_y, *older_normal_y;
} Carry;

#define CARRIED_ROWS ((int) (sizeof (Carry) / sizeof (float *)))

typedef struct
{
  const float *above, *centre, *below;
  /* Of the row that is finished: its old values, and the edge map on and around it. */
  const float *old, *edge_above, *edge, *edge_below;
  float *finished;
  const float *upcoming;
} Sweep;

INLINE Real
repeat_lane (Real values, int last)
{
  float lanes[LANES];
  REAL_AT (lanes) = values;
  return if_less (splat ((float) last), LANE_NUMBERS, splat (lanes[last]), values);
}

INLINE Real
move_contour (Real next, Real normal_y, int x, const Sweep *rows, Carry carry, DrlseForces forces)
{
  Real old = REAL_AT (rows->old + x);
  if (!lanes_less (real_abs (old), splat (forces.epsilon)))
    return next;

  const float *edge = rows->edge + x, *normal_x = carry.normal_x + x;
  Real pull = (REAL_AT (edge + 1) - REAL_AT (edge - 1)) * REAL_AT (normal_x)
              + (REAL_AT (rows->edge_below + x) - REAL_AT (rows->edge_above + x))
                    * REAL_AT (carry.normal_y + x);
  Real bend = (REAL_AT (normal_x + 1) - REAL_AT (normal_x - 1))
              + (normal_y - REAL_AT (carry.older_normal_y + x));
  return add_contour (next, old, REAL_AT (edge), pull, bend, forces);
}

/* The registers that one vector of a sweep hands to the next. */
typedef struct
{
  Real phi_before, phi;
  Real flux_before, flux, diffused;
} Window;

INLINE void
leave_pending (float *pending, const Window *window, Real flux_after, DrlseForces forces)
{
  Real spread = lanes_from (window->flux, flux_after, 1)
                - lanes_from (window->flux_before, window->flux, LANES - 1);
  REAL_AT (pending) = add_well (window->diffused, spread, forces);
}

/* @last is the row's last lane if it lies in this vector, else -1. */
INLINE void
sweep_vector (int x, int is_first, int last, Window *window, const Sweep *rows, Carry carry,
              DrlseForces forces)
{
  Real phi = window->phi;
  Real phi_after = last < 0 ? REAL_AT (rows->centre + x + LANES) : splat (rows->centre[x + last]);
  if (last >= 0)
    phi = if_less (splat ((float) last), LANE_NUMBERS, phi_after, phi);
  __builtin_prefetch (rows->upcoming + x);

  Real left = lanes_from (window->phi_before, phi, LANES - 1),
       right = lanes_from (phi, phi_after, 1);
  Real above = REAL_AT (rows->above + x), below = REAL_AT (rows->below + x);
  Real dx = right - left, dy = below - above, q = steepness_2d (dx, dy);
  Real next = REAL_AT (carry.pending + x), rate;

  /* Normals matter only beside the contour, and most of the image is a plateau far from it. */
  Real nearest = least_size (least_size (left, right), least_size (above, below));
  if (__builtin_expect (
          !(lanes_less (nearest, splat (forces.epsilon)) | lanes_less (splat (GENTLE), q)), 1))
    rate = gentle_well (q);
  else
    {
      Real per_length = real_rsqrt (q);
      Real normal_x = per_length * dx, normal_y = rounded_product (per_length, dy);
      rate = if_less (splat (GENTLE), q, well (q, per_length), gentle_well (q));
      next = move_contour (next, normal_y, x, rows, carry, forces);
      REAL_AT (carry.older_normal_x + x) = normal_x;
      REAL_AT (carry.older_normal_y + x) = normal_y;
      if (is_first)
        carry.older_normal_x[-1] = normal_x[0];
      if (last >= 0)
        carry.older_normal_x[x + last + 1] = carry.older_normal_x[x + last];
    }

  Real flux_x = rounded_product (rate, dx), flux_y = rounded_product (rate, dy);
  REAL_AT (rows->finished + x) = add_well (next, flux_y - REAL_AT (carry.older_flux_y + x), forces);
  REAL_AT (carry.older_flux_y + x) = flux_y;

  if (last >= 0 && last < LANES - 1)
    flux_x = repeat_lane (flux_x, last);
  if (!is_first)
    leave_pending (carry.pending + x - LANES, window, flux_x, forces);
  *window = (Window){ phi, phi_after, is_first ? splat (flux_x[0]) : window->flux, flux_x,
                      diffuse (phi, (left + right) + (above + below), 4.0f, forces) };
  if (last >= 0)
    leave_pending (carry.pending + x, window, splat (flux_x[LANES - 1]), forces);
}

INLINE void
sweep_row (int width, const Sweep *rows, Carry carry, DrlseForces forces)
{
  Window window = { splat (rows->centre[0]), REAL_AT (rows->centre) };
  if (width <= LANES)
    {
      sweep_vector (0, 1, width - 1, &window, rows, carry, forces);
      return;
    }

  int x = LANES;
  sweep_vector (0, 1, -1, &window, rows, carry, forces);
#pragma GCC unroll 2
  for (; x + LANES < width; x += LANES)
    sweep_vector (x, 0, -1, &window, rows, carry, forces);
  sweep_vector (x, 0, (width - 1 - x) & (LANES - 1), &window, rows, carry, forces);
}

/* Returns the MOVED bits. */
static int
evolve_region (const float *source, float *target, const float *edges, Tile tile, DrlsePass pass)
{
  DrlseLayout layout = pass.layout;
  int reach = 2 * pass.steps, last_y = layout.height - 1;
  int left = max (tile.first_x - reach, 0), top = max (tile.first_y - reach, 0);
  int width = min ((tile.end_x + reach - left + LANES - 1) / LANES * LANES, layout.width - left);
  ptrdiff_t stride = (width + 15) / 16 * 16 + 16;

  /* Each step writes its rows one place higher than it read them, and begins with two rows that
   * mean nothing. */
  int headroom = CARRIED_ROWS + pass.steps + 3;
  float *scratch =
      lb_cpu_scratch ((headroom + layout.tile_height + 2 * reach + 1) * stride * sizeof (float));
  float *carried = scratch + 16, *to = scratch + (headroom + 1) * stride;
  Carry carry = { carried,
                  carried + stride,
                  carried + 2 * stride,
                  carried + 3 * stride,
                  carried + 4 * stride,
                  carried + 5 * stride,
                  carried + 6 * stride };
  const float *from = source + row_start (layout, top, 0) + left;
  const float *edge = edges + row_start (layout, 0, 0) + left;
  ptrdiff_t pitch = layout.pitch, from_pitch = pitch;

  for (int step = 0; step < pass.steps; step++)
    {
      reach -= 2;
      to -= stride;
      int first = max (tile.first_y - reach, 0), end = min (tile.end_y + reach, layout.height);
      for (int y = first - 1; y <= end; y++)
        {
          int centre = clampi (y, 0, last_y), done = max (y - 1, first);
          const float *row = from + (centre - top) * from_pitch, *edge_row = edge + done * pitch;
          int upcoming = min (y + PREFETCH_ROWS, min (end + 1, last_y));
          Sweep rows = {
            centre > 0 ? row - from_pitch : row,         row,
            centre < last_y ? row + from_pitch : row,    from + (done - top) * from_pitch,
            done > 0 ? edge_row - pitch : edge_row,      edge_row,
            done < last_y ? edge_row + pitch : edge_row, to + (y - 1 - top) * stride,
            from + (upcoming - top) * from_pitch
          };
          sweep_row (width, &rows, carry, pass.forces);
          carry =
              (Carry){ carry.pending,  carry.older_flux_y,   carry.flux_y,  carry.older_normal_x,
                       carry.normal_x, carry.older_normal_y, carry.normal_y };
        }
      from = to;
      from_pitch = stride;
    }

  int moved = 0;
  for (int y = tile.first_y; y < tile.end_y; y++)
    moved |=
        store_row (to + (y - top) * stride + tile.first_x - left, source, target, tile, y, 0, pass);
  return moved;
}
