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

/* The part of @tile from band @first up to band @end. */
INLINE Tile
cut_bands (Tile tile, int first, int end)
{
  tile.end_y = min (tile.first_y + end * DRLSE_BAND_HEIGHT, tile.end_y);
  tile.first_y += first * DRLSE_BAND_HEIGHT;
  return tile;
}

/* The bands that moved @rows wake, in their own tile or in the one @dy below it. */
INLINE int
bands_woken (u64 rows, int dy, DrlsePass pass)
{
  if (dy < 0)
    return rows & ((1u << pass.margin) - 1) ? 1 << (pass.layout.tile_height / DRLSE_BAND_HEIGHT - 1)
                                            : 0;
  if (dy > 0 || rows == 0)
    return rows >> (pass.layout.tile_height - pass.margin) != 0;

  int first = max (__builtin_ctzll (rows) - pass.margin, 0) / DRLSE_BAND_HEIGHT;
  int last = (63 - __builtin_clzll (rows) + pass.margin) / DRLSE_BAND_HEIGHT;
  return ((2 << last) - (1 << first)) & DRLSE_ALL_BANDS;
}

/* A contour seldom crosses all rows of a tile, so only the span of its live bands evolves. */
static void
take_live_turn (const float *source, float *target, const float *edges, int *schedule, int *touched,
                Tile tile, DrlsePass pass)
{
  int orders = schedule[DRLSE_ORDERS (pass.layout, pass.phase) + tile.index];
  int bands = (tile.end_y - tile.first_y + DRLSE_BAND_HEIGHT - 1) / DRLSE_BAND_HEIGHT;
  int live = orders >> DRLSE_EVOLVE_SHIFT & ((1 << bands) - 1), first = 0;
  MovedRows moved = { { 0 } };
  if (live != 0)
    {
      int end = 32 - __builtin_clz (live);
      first = __builtin_ctz (live);
      live = (1 << end) - (1 << first);
      moved = evolve_region (source, target, edges, cut_bands (tile, first, end), pass);
    }
  for (int band = 0; band < bands; band++)
    if ((orders >> DRLSE_COPY_SHIFT & ~live) >> band & 1)
      copy_tile (source, target, pass.layout, cut_bands (tile, band, band + 1));

  UNROLL
  for (int neighbour = ITSELF - 4; neighbour <= ITSELF + 4; neighbour++)
    {
      u64 rows = (u64) moved.rows[1 + NEIGHBOUR_X (neighbour)] << first * DRLSE_BAND_HEIGHT;
      give_orders (pass, schedule, touched, tile, neighbour,
                   bands_woken (rows, NEIGHBOUR_Y (neighbour), pass) << DRLSE_EVOLVE_SHIFT
                       | (neighbour == ITSELF ? live << DRLSE_COPY_SHIFT : 0));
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
  if (p.layout.depth > 1)
    take_block_turn (source, target, edges, schedule, touched, tile, p);
  else if (p.may_sleep)
    take_live_turn (source, target, edges, schedule, touched, tile, p);
  else
    evolve_region (source, target, edges, tile, p);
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
