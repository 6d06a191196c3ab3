/* DRLSE for the CPU: a task is one tile's turn, or the survey of one row of squares. */
#include "cpu/drlse-plane.h"
#include "cpu/drlse-volume.h"

INLINE void
copy_tile (const float *source, float *target, DrlseLayout layout, Tile tile)
{
  for (int z = tile.first_z; z < tile.end_z; z++)
    for (int y = tile.first_y; y < tile.end_y; y++)
      {
        size_t first = row_start (layout, y, z) + tile.first_x;
        memcpy (target + first, source + first, (tile.end_x - tile.first_x) * sizeof *source);
      }
}

static void
take_block_turn (const float *source, float *target, const float *edges, int *schedule,
                 int *touched, Tile tile, DrlsePass pass)
{
  int evolves = must_evolve (pass, schedule, tile), moved = 0;
  if (evolves)
    moved = evolve_block (source, target, edges, tile, pass);
  else
    copy_tile (source, target, pass.layout, tile);
  for (int neighbour = 0; pass.may_sleep && neighbour < NEIGHBOURHOOD; neighbour++)
    pass_on (pass, schedule, touched, tile, evolves, moved, neighbour);
}

TASK_KERNEL (drlse_step, DrlsePass, IN (float, source), OUT (float, target), IN (float, edges),
             OUT (int, schedule), OUT (int, touched))
{
  if (x == 0)
    begin_pass (p, schedule);
  if (x >= count_live_tiles (p, schedule))
    return;

  Tile tile = live_tile (p, schedule, x);
  if (p.layout.depth > 1)
    take_block_turn (source, target, edges, schedule, touched, tile, p);
  else
    evolve_region (source, target, edges, tile, p);
}

typedef int RealInts __attribute__ ((vector_size (4 * LANES)));

/* DRLSE_SUM_UP in vectors. Lanes beyond the width count as the outside. */
static DrlseSummary
sum_up (const float *values, int width, int height, int pitch)
{
  RealInts areas = { 0 }, contours = { 0 }, peaks = { 0 };
  for (int y = 0; y < height; y++, values += pitch)
    for (int x = 0; x < width; x += LANES)
      {
        Real phi = REAL_AT (values + x);
        if (x + LANES > width)
          phi = if_less (LANE_NUMBERS, splat ((float) (width - x)), phi, splat (-1));
        Real clamped = -real_max (-real_max (phi, splat (-1)), splat (-1));
        RealInts size = (RealInts) real_abs (phi), is_peak = size > peaks;
        areas += __builtin_convertvector(clamped * DRLSE_AREA_UNIT, RealInts) + DRLSE_AREA_UNIT;
        contours -= real_abs (phi) < 1;
        peaks = (size & is_peak) | (peaks & ~is_peak);
      }

  DrlseSummary summary = { .is_fresh = 1 };
  for (int i = 0; i < LANES; i++)
    {
      summary.area += areas[i];
      summary.contour += contours[i];
      summary.peak = max (summary.peak, (u32) peaks[i]);
    }
  return summary;
}

static DrlseSamples
take_samples (const float *values, int width, int height, int pitch)
{
  DrlseSamples samples = { { 0 } };
  for (int y = 0; y < height; y += DRLSE_SAMPLE_STRIDE)
    for (int x = 0; x < width; x += DRLSE_SAMPLE_STRIDE)
      samples.rows[y / DRLSE_SAMPLE_STRIDE] |= (values[(ptrdiff_t) y * pitch + x] > 0)
                                               << x / DRLSE_SAMPLE_STRIDE;
  return samples;
}

TASK_KERNEL (drlse_survey, DrlsePass, IN (float, phi), IN (int, touched),
             OUT (DrlseSummary, summaries), OUT (DrlseSamples, samples))
{
  int across = (p.layout.width + DRLSE_SQUARE - 1) / DRLSE_SQUARE;
  int down = (p.layout.height + DRLSE_SQUARE - 1) / DRLSE_SQUARE;
  int height = min (DRLSE_SQUARE, p.layout.height - y * DRLSE_SQUARE);
  summaries += (z * down + y) * across;
  samples += (z * down + y) * across;
  for (int square = 0; square < across; square++)
    {
      int first = square * DRLSE_SQUARE, width = min (DRLSE_SQUARE, p.layout.width - first);
      const float *values = phi + row_start (p.layout, y * DRLSE_SQUARE, z) + first;
      summaries[square] = (DrlseSummary){ 0 };
      if (!is_touched (p, touched, square, y, z))
        continue;
      summaries[square] = sum_up (values, width, height, p.layout.pitch);
      samples[square] = take_samples (values, width, height, p.layout.pitch);
    }
}
