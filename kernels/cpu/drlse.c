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

TASK_KERNEL (drlse_step, DrlsePass, IN (float, source), OUT (float, target), IN (float, edges),
             OUT (int, schedule), OUT (int, touched))
{
  if (x == 0)
    begin_pass (p, schedule);
  if (x >= count_live_tiles (p, schedule))
    return;

  Tile tile = live_tile (p, schedule, x);
  int evolves = must_evolve (p, schedule, tile), moved = 0;
  if (!evolves)
    copy_tile (source, target, p.layout, tile);
  else if (p.layout.depth > 1)
    moved = evolve_block (source, target, edges, tile, p);
  else
    moved = evolve_region (source, target, edges, tile, p);

  if (p.may_sleep)
    UNROLL
  for (int neighbour = 0; neighbour < NEIGHBOURHOOD; neighbour++)
    pass_on (p, schedule, touched, tile, evolves, moved, neighbour);
}

/* Sums down the columns first, which vectorises without a reduction in each row. */
static DrlseSummary
sum_up (const float *values, int width, int height, int pitch)
{
  int areas[DRLSE_SQUARE] = { 0 }, contours[DRLSE_SQUARE] = { 0 };
  u32 peaks[DRLSE_SQUARE] = { 0 };
  for (int y = 0; y < height; y++, values += pitch)
    for (int i = 0; i < width; i++)
      DRLSE_SUM_UP (areas[i], contours[i], peaks[i], values[i], float_bits (values[i]));

  DrlseSummary summary = { .is_fresh = 1 };
  for (int i = 0; i < width; i++)
    {
      summary.area += areas[i];
      summary.contour += contours[i];
      summary.peak = max (summary.peak, peaks[i]);
    }
  return summary;
}

TASK_KERNEL (drlse_survey, DrlsePass, IN (float, phi), IN (int, touched),
             OUT (DrlseSummary, summaries))
{
  int across = (p.layout.width + DRLSE_SQUARE - 1) / DRLSE_SQUARE;
  int down = (p.layout.height + DRLSE_SQUARE - 1) / DRLSE_SQUARE;
  int end_row = min ((y + 1) * DRLSE_SQUARE, p.layout.height);
  for (int square = 0; square < across; square++)
    {
      int first = square * DRLSE_SQUARE, width = min (DRLSE_SQUARE, p.layout.width - first);
      DrlseSummary summary = { 0 };
      if (is_touched (p, touched, square, y, z))
        summary = sum_up (phi + row_start (p.layout, y * DRLSE_SQUARE, z) + first, width,
                          end_row - y * DRLSE_SQUARE, p.layout.pitch);
      summaries[(z * down + y) * across + square] = summary;
    }
}
