/* Four 2D steps on a narrow band, for the CPU. A task copies the live part of a tile and its halo
 * to scratch memory, and steps it there in strips that are one vector wide. The outer two lanes
 * only find the slopes beside the strip, so a strip needs nothing of its neighbours but phi.
 *
 * A column of 2×2 pixels is described by the bits of one word, with a bit to each pair of rows. */
#include "drlse/formulas.h"
#include "drlse/schedule.h"

#define HALO 8
#define STRIP (LANES - 2)
#define TILE_STRIPS (DRLSE_STRIPS_WIDTH / STRIP)
#define HALO_STRIPS ((HALO - 2 + STRIP - 1) / STRIP)
#define STRIPS (TILE_STRIPS + 2 * HALO_STRIPS)
#define TILE_COLUMNS (DRLSE_STRIPS_WIDTH / 2)
#define SIDE_COLUMNS ((HALO_STRIPS * STRIP + HALO) / 2)
/* The bit of the tile's first rows. Those below leave room for the halo and its margin. */
#define FIRST_BIT HALO
/* Of scratch memory: the pixels before the tile's first, and a row, in whole lines of the cache. */
#define LEAD 16
#define PITCH ((DRLSE_STRIPS_WIDTH + 15) / 16 * 16 + 2 * LEAD)
#define VECTORS (PITCH / LANES)
#define INNER_LANES ((1u << (LANES - 1)) - 2)
#define ROWS (DRLSE_STRIPS_HEIGHT + 2 * HALO)

_Static_assert(DRLSE_STRIPS_WIDTH % STRIP == 0, "a tile is whole strips");

typedef struct
{
  Real flux_x, normal_x, flux_y, normal_y, diffused;
} Slopes;

/* Live rows of one strip, counted from the tile's first pixel. */
typedef struct
{
  int x, first, end;
} Run;

typedef struct
{
  float phi[2][(ROWS + 2) * PITCH]; /* find_slopes () looks two rows ahead */
  Slopes slopes[3 + ROWS];          /* a row's lanes are read with one from the rows around */
  Run runs[STRIPS * ROWS / 4];
  int n_runs;
  u64 needed[VECTORS]; /* the rows that the runs read, for each aligned vector of a row */
} Region;

/* The first lane of a strip, in the tile's first row. */
INLINE float *
local_strip (Region *region, int copy, int x)
{
  return region->phi[copy] + HALO * PITCH + LEAD + x - 1;
}

INLINE ptrdiff_t
global_strip (Tile tile, int x, DrlseLayout layout)
{
  return (ptrdiff_t) row_start (layout, tile.first_y, 0) + tile.first_x + x - 1;
}

/* The bits of the rows from @first, which is even, up to @end. */
INLINE u64
row_bits (int first, int end)
{
  return (1ull << (FIRST_BIT + ((end + 1) >> 1))) - (1ull << (FIRST_BIT + first / 2));
}

/* Takes the first run of rows out of @bits. */
INLINE Run
take_run (u64 *bits, int x, Tile tile, DrlseLayout layout)
{
  u64 carried = *bits + (*bits & -*bits);
  Run run = { x, 2 * (__builtin_ctzll (*bits) - FIRST_BIT),
              min (2 * (__builtin_ctzll (carried) - FIRST_BIT), layout.height - tile.first_y) };
  *bits &= carried;
  return run;
}

/* What the last pass moved in the columns around the tile, of which @moved is the tile's first. */
INLINE void
gather_moved (const int *schedule, Tile tile, DrlsePass pass, u64 *moved)
{
  DrlseLayout layout = pass.layout;
  for (int dx = -(tile.column > 0); dx <= (tile.column < layout.tiles_x - 1); dx++)
    {
      const u32 *own = (const u32 *) schedule + DRLSE_MOVED (layout, pass.phase)
                       + (ptrdiff_t) (tile.index + dx) * TILE_COLUMNS;
      ptrdiff_t line = (ptrdiff_t) layout.tiles_x * TILE_COLUMNS;
      int end = dx > 0 ? SIDE_COLUMNS : TILE_COLUMNS;
      for (int i = dx < 0 ? TILE_COLUMNS - SIDE_COLUMNS : 0; i < end; i++)
        moved[dx * TILE_COLUMNS + i] =
            (tile.row > 0 ? own[i - line] >> (32 - FIRST_BIT) : 0) | (u64) own[i] << FIRST_BIT
            | (tile.row < layout.tiles_y - 1 ? (u64) own[i + line] << (32 + FIRST_BIT) : 0);
    }
}

/* The rows of the strip at @x that have a moved pixel within the margin, and can reach the tile. */
INLINE u64
find_live (const u64 *moved, int x, Tile tile, DrlsePass pass)
{
  if ((u32) (tile.first_x + x) >= (u32) pass.layout.width)
    return 0;

  u64 live = 0;
  for (int i = (x - pass.margin) / 2; i < (x + STRIP + pass.margin) / 2; i++)
    live |= moved[i];
  for (int away = 0; away < pass.margin / 2; away++)
    live |= live << 1 | live >> 1;
  return live
         & row_bits (max (2 - HALO, -tile.first_y),
                     min (DRLSE_STRIPS_HEIGHT + HALO - 2, pass.layout.height - tile.first_y));
}

/* Copies what the runs read into both copies of phi. */
INLINE void
fill_region (Region *region, const float *source, const float *edges, Tile tile, DrlseLayout layout)
{
  for (int i = 0; i < VECTORS; i++)
    for (u64 rows = region->needed[i]; rows != 0;)
      {
        Run run = take_run (&rows, i * LANES - LEAD + 1, tile, layout);
        for (int y = max (run.first, -tile.first_y); y < run.end; y++)
          {
            ptrdiff_t at = global_strip (tile, run.x, layout) + (ptrdiff_t) y * layout.pitch;
            Real values = REAL_AT (source + at);
            __builtin_prefetch (edges + at);
            for (int copy = 0; copy < 2; copy++)
              REAL_AT (local_strip (region, copy, run.x) + y * PITCH) = values;
          }
      }
}

/* Beyond the image, a field repeats the pixels on its border. @last is the lane of the image's last
 * column, and @lanes lie @stride apart. */
INLINE void
repeat_sideways (float *lanes, int stride, int rows, int is_first, int last)
{
  for (int y = 0; is_first && y < rows; y++)
    lanes[y * stride] = lanes[y * stride + 1];
  for (int y = 0; last < LANES && y < rows; y++)
    lanes[y * stride + last + 1] = lanes[y * stride + last];
}

INLINE Real
across (const void *lanes)
{
  return REAL_AT ((const float *) lanes + 1) - REAL_AT ((const float *) lanes - 1);
}

typedef struct
{
  Real dx, dy, q;
} Gradient;

/* Of the row at @phi, which it also diffuses. @rows holds the one above and that row, and moves on.
 */
INLINE Gradient
find_gradient (const float *phi, Real *rows, Real *diffused, DrlseForces forces)
{
  Real left = REAL_AT (phi - 1), right = REAL_AT (phi + 1), below = REAL_AT (phi + PITCH);
  Real dx = right - left, dy = below - rows[0];
  *diffused = diffuse_2d (rows[1], (left + right) + (rows[0] + below), forces);
  rows[0] = rows[1];
  rows[1] = below;
  return (Gradient){ dx, dy, steepness_2d (dx, dy) };
}

/* A row's slopes are one long chain of dependent instructions. Three rows are under way at once,
 * which keeps the processor busy. */
INLINE void
find_slopes (const float *phi, int count, Slopes *slopes, DrlseForces forces)
{
  Real rows[] = { REAL_AT (phi - PITCH), REAL_AT (phi) };
  Gradient own = find_gradient (phi, rows, &slopes[0].diffused, forces);
  Gradient next = find_gradient (phi + PITCH, rows, &slopes[1].diffused, forces);
  Real per_length = real_rsqrt (own.q), tail = well_tail (own.q);
  for (Slopes *end = slopes + count; slopes < end; slopes++, phi += PITCH)
    {
      Real rate = well_from_tail (own.q, per_length, tail);
      slopes->flux_x = rate * own.dx;
      slopes->normal_x = per_length * own.dx;
      slopes->flux_y = rate * own.dy;
      slopes->normal_y = per_length * own.dy;
      own = next;
      per_length = real_rsqrt (own.q);
      tail = well_tail (own.q);
      next = find_gradient (phi + 2 * PITCH, rows, &slopes[2].diffused, forces);
    }
}

/* The pointers are to the run's first row. The sums are ordered as in drlse-plane.h, so that both
 * give the same bits. @top and @bottom are the image's first and last rows. */
INLINE void
finish_rows (const float *phi, float *next, const float *edges, const Slopes *own, Run run,
             int at_border, int top, int bottom, DrlsePass pass)
{
  ptrdiff_t pitch = pass.layout.pitch;
  for (int y = run.first; y < run.end; y++, phi += PITCH, next += PITCH, edges += pitch, own++)
    {
      Real sum = add_well (own->diffused, across (&own->flux_x), pass.forces);
      if (lanes_less (real_abs (REAL_AT (phi)), splat (pass.forces.epsilon)) & INNER_LANES)
        {
          Real down = REAL_AT (edges + (at_border && y == bottom ? 0 : pitch))
                      - REAL_AT (edges - (at_border && y == top ? 0 : pitch));
          Real pull =
              mul_add (across (edges), own->normal_x, rounded_product (down, own->normal_y));
          Real bend = across (&own->normal_x) + (own[1].normal_y - own[-1].normal_y);
          sum = add_contour (sum, REAL_AT (phi), REAL_AT (edges), pull, bend, pass.forces);
        }
      sum = add_well (sum, own[1].flux_y - own[-1].flux_y, pass.forces);
      REAL_AT (next) = inner_lanes (sum, REAL_AT (next));
    }
}

INLINE int
is_at_border (Run run, Tile tile, DrlseLayout layout)
{
  return tile.first_x + run.x == 0 || tile.first_x + run.x + LANES > layout.width
         || tile.first_y + run.first < 2 || tile.first_y + run.end + 2 > layout.height;
}

/* @at_border is a constant: the inner runs have code without the checks. */
INLINE void
step_run (Region *region, Run run, int step, int at_border, const float *edges, Tile tile,
          DrlsePass pass)
{
  int top = -tile.first_y, bottom = pass.layout.height - 1 - tile.first_y;
  int first = run.first - 1, end = run.end + 1;
  int is_first = tile.first_x + run.x == 0, last = pass.layout.width - tile.first_x - run.x;
  float *phi = local_strip (region, step & 1, run.x);
  Slopes *slopes = region->slopes + 2 - run.first;

  if (at_border)
    {
      first = max (first, top);
      end = min (end, bottom + 1);
      repeat_sideways (phi + first * PITCH, PITCH, end - first, is_first, last);
      if (first == top)
        REAL_AT (phi + (top - 1) * PITCH) = REAL_AT (phi + top * PITCH);
      if (end > bottom)
        REAL_AT (phi + (bottom + 1) * PITCH) = REAL_AT (phi + bottom * PITCH);
    }
  find_slopes (phi + first * PITCH, end - first, slopes + first, pass.forces);
  if (at_border && (is_first || last <= STRIP))
    {
      int stride = sizeof *slopes / sizeof (float), outer = last <= STRIP ? last : LANES;
      repeat_sideways ((float *) &slopes[first].flux_x, stride, end - first, is_first, outer);
      repeat_sideways ((float *) &slopes[first].normal_x, stride, end - first, is_first, outer);
    }
  if (at_border && run.first == top)
    slopes[top - 1] = slopes[top];
  if (at_border && run.end > bottom)
    slopes[bottom + 1] = slopes[bottom];
  edges += global_strip (tile, run.x, pass.layout) + (ptrdiff_t) run.first * pass.layout.pitch;
  finish_rows (phi + run.first * PITCH, local_strip (region, ~step & 1, run.x) + run.first * PITCH,
               edges, slopes + run.first, run, at_border, top, bottom, pass);
}

/* The part of a run within @reach of the tile. */
INLINE int
cut_run (Run *run, int reach)
{
  run->first = max (run->first, -reach);
  run->end = min (run->end, DRLSE_STRIPS_HEIGHT + reach);
  return run->first < run->end && run->x + STRIP > -reach && run->x < DRLSE_STRIPS_WIDTH + reach;
}

/* Stores a run, and marks where it has moved. */
INLINE void
store_run (Region *region, Run run, const float *source, float *target, u32 *moves, Tile tile,
           DrlsePass pass)
{
  const float *phi = local_strip (region, pass.steps & 1, run.x);
  ptrdiff_t start = global_strip (tile, run.x, pass.layout);
  RealBits moved = { 0 };
  for (int y = run.first; y < run.end; y++)
    {
      ptrdiff_t at = start + (ptrdiff_t) y * pass.layout.pitch;
      Real value = REAL_AT (phi + y * PITCH), change = real_abs (value - REAL_AT (source + at));
      moved |= (RealBits) (change > tolerance_at (value, pass)) & (1u << (y >> 1));
      memcpy (target + at + 1, phi + y * PITCH + 1, STRIP * sizeof *phi);
    }
  moved &= (RealBits) (LANE_NUMBERS <= (float) (pass.layout.width - tile.first_x - run.x));
  for (int i = 0; i < STRIP / 2; i++)
    moves[run.x / 2 + i] |= moved[2 * i + 1] | moved[2 * i + 2];
}

/* Rows that have fallen asleep are copied once, so that both copies of phi agree. */
INLINE void
copy_stale (u64 stale, int x, const float *source, float *target, Tile tile, DrlseLayout layout)
{
  while (stale != 0)
    for (Run run = take_run (&stale, x, tile, layout); run.first < run.end; run.first++)
      {
        ptrdiff_t at = global_strip (tile, x, layout) + 1 + (ptrdiff_t) run.first * layout.pitch;
        memcpy (target + at, source + at, STRIP * sizeof *source);
      }
}

/* Lists the live runs. Returns whether any lies in the tile itself. */
INLINE int
list_runs (Region *region, const float *source, float *target, int *schedule, Tile tile,
           DrlsePass pass)
{
  u64 moved[TILE_COLUMNS + 2 * SIDE_COLUMNS] = { 0 };
  gather_moved (schedule, tile, pass, moved + SIDE_COLUMNS);
  u32 *evolved = (u32 *) schedule + DRLSE_EVOLVED (pass.layout) + tile.index * TILE_COLUMNS;
  u32 any = 0;
  region->n_runs = 0;
  memset (region->needed, 0, sizeof region->needed);
  for (int strip = -HALO_STRIPS; strip < TILE_STRIPS + HALO_STRIPS; strip++)
    {
      u64 live = find_live (moved + SIDE_COLUMNS, strip * STRIP, tile, pass);
      if (strip >= 0 && strip < TILE_STRIPS)
        {
          copy_stale ((u64) evolved[strip] << FIRST_BIT & ~live, strip * STRIP, source, target,
                      tile, pass.layout);
          any |= evolved[strip] = (u32) (live >> FIRST_BIT);
        }
      for (int i = (LEAD + strip * STRIP - 2) / LANES; i * LANES < LEAD + (strip + 1) * STRIP + 2;
           i++)
        region->needed[i] |= live | live << 1 | live >> 1;
      while (live != 0)
        region->runs[region->n_runs++] = take_run (&live, strip * STRIP, tile, pass.layout);
    }
  return any != 0;
}

/* The MOVED bits of a tile. */
INLINE int
find_sides (const u32 *moves, int margin)
{
  u32 left = 0, right = 0, rows = 0;
  for (int i = 0; i < margin / 2; i++)
    {
      left |= moves[i];
      right |= moves[TILE_COLUMNS - 1 - i];
    }
  for (int i = 0; i < TILE_COLUMNS; i++)
    rows |= moves[i];
  return rows == 0 ? 0
                   : (left ? MOVED_LEFT : 0) | (right ? MOVED_RIGHT : 0)
                         | sides_reached (2 * __builtin_ctz (rows), 64 - 2 * __builtin_clz (rows),
                                          0, DRLSE_STRIPS_HEIGHT, margin, MOVED_TOP);
}

TASK_KERNEL (drlse_step, DrlsePass, IN (float, source), OUT (float, target), IN (float, edges),
             OUT (int, schedule), OUT (int, touched))
{
  if (x == 0)
    begin_pass (p, schedule);
  if (x >= count_live_tiles (p, schedule))
    return;

  Tile tile = live_tile (p, schedule, x);
  Region *region = lb_cpu_scratch (sizeof *region);
  int evolves = list_runs (region, source, target, schedule, tile, p);
  int n_runs = evolves ? region->n_runs : 0;
  if (evolves)
    fill_region (region, source, edges, tile, p.layout);

  for (int step = 0; step < p.steps; step++)
    for (int i = 0; i < n_runs; i++)
      {
        Run *run = &region->runs[i];
        if (!cut_run (run, 2 * (p.steps - 1 - step)))
          continue;
        if (is_at_border (*run, tile, p.layout))
          step_run (region, *run, step, 1, edges, tile, p);
        else
          step_run (region, *run, step, 0, edges, tile, p);
      }

  u32 *moves = (u32 *) schedule + DRLSE_MOVED (p.layout, p.phase + 1) + tile.index * TILE_COLUMNS;
  memset (moves, 0, TILE_COLUMNS * sizeof *moves);
  for (int i = 0; i < n_runs; i++)
    if (cut_run (&region->runs[i], 0))
      store_run (region, region->runs[i], source, target, moves, tile, p);

  int sides = find_sides (moves, p.margin);
  for (int neighbour = ITSELF - 4; neighbour <= ITSELF + 4; neighbour++)
    pass_on (p, schedule, touched, tile, evolves, sides, neighbour);
}
