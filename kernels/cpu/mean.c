/* The masked mean on the CPU. A task takes a tile of a slice through the sums along y and x and
 * the division, a row at a time, so only a volume's sums along z ever leave the cache. */
#include "mean-columns.h"
#include "mean-rows.h"
#ifndef WIDE
#include "mean-direct.h"
#endif

/* Under this count, floats divide sums of bytes exactly. */
#define FLOAT_COUNT_LIMIT 16384

/* Sums along z. A task is a tile of one row, through all the area's slices. */
TASK_KERNEL (sum_windows, SumParams, IN (u8, source), IN (u8, mask), OUT (sum_t, sums))
{
  int left = p.area.x + x * p.tile_width;
  y += p.area.y;
  Columns columns = {
    .samples = source,
    .mask = p.is_masked ? mask : NULL,
    .type = p.source_type,
    .axis = axis_of (p.source, p.channels, 2),
    .start = sample_index (p.source, p.channels, left, y, p.source.z),
    .count = min (p.tile_width, p.area.x + p.area.width - left) * p.channels,
    .radius = p.radius,
    .first = p.area.z,
    .last = p.area.z + p.area.depth - 1,
  };
  columns.work = lb_cpu_scratch (columns_work_rows (p.radius, p.area.depth) * padded (columns.count)
                                 * sizeof (sum_t));

  const sum_t *previous = NULL;
  for (z = columns.first; z <= columns.last; z++)
    {
      sum_t *row = sums + sample_index (p.target, p.channels, left, y, z);
      sum_columns (row, previous, &columns, z);
      previous = row;
    }
}

/* The windows' sums over one tile. */
typedef struct
{
  Columns columns;
  sum_t *row;  /* the tile's columns and the radius to both sides, zero outside the image */
  sum_t *held; /* the part of that inside */
  sum_t *sums;
} Windows;

typedef struct
{
  int left, width, top, bottom, z;
  int radius_x; /* no more than the image's width */
  size_t pitch; /* of rows in scratch memory */
} Tile;

#define WINDOWS_ROWS 2

static Windows
start_windows (const u8 *samples, const u8 *mask, int type, const MeanParams *p, const Tile *tile,
               sum_t *scratch)
{
  int first = max (tile->left - tile->radius_x, 0);
  int end = min (tile->left + tile->width + tile->radius_x, p->image.width);
  Windows windows = {
    .columns = { samples, mask, type, axis_of (p->sums, p->channels, 1),
                 sample_index (p->sums, p->channels, first, p->sums.y, tile->z),
                 (end - first) * p->channels, p->radius, tile->top, tile->bottom,
                 scratch + WINDOWS_ROWS * tile->pitch },
    .row = scratch,
    .sums = scratch + tile->pitch,
  };
  memset (scratch, 0, tile->pitch * sizeof *scratch);

  /* The columns are read and written for every row, so it is they that start on a cache line. */
  int before = (first - (tile->left - tile->radius_x)) * p->channels;
  windows.row += -before & 15;
  windows.held = windows.row + before;
  return windows;
}

static void
move_windows (Windows *windows, const MeanParams *p, const Tile *tile, sum_t *spare, int y)
{
  sum_columns (windows->held, windows->held, &windows->columns, y);
  sum_along_row (windows->sums, windows->row, spare, tile->width * p->channels, p->channels,
                 tile->radius_x);
}

INLINE double
rounded (double mean, int is_float)
{
  return is_float ? mean : floor (mean + 0.5);
}

/* Each sum has its own count, counts[i] * factor. A count of 0 is outside the mask. */
static void
divide_by_counts (u8 *target, int type, const sum_t *sums, const sum_t *counts, sum_t factor,
                  int count, int fits_float)
{
  if (fits_float)
    FOR_COLUMNS ({
      float n = (float) max (counts[i] * factor, 1);
      target[i] = (u8) (int) (((float) sums[i] + 0.5f * n + 0.25f) / n);
    });
  else
    WITH_SAMPLE_TYPE (type, FOR_COLUMNS (WRITABLE_SAMPLES (target)[i] = (sample_t) rounded (
                                             (double) sums[i] / max (counts[i] * factor, 1),
                                             IS_FLOAT (sample_t))));
}

/* Multiplies where that is exact: the half added to an integer sum keeps the product clear of
 * whole numbers by more than it can be wrong. */
static void
divide_by_count (u8 *target, int type, const sum_t *sums, sum_t n, int count, int fits_float)
{
#ifdef WIDE
  WITH_SAMPLE_TYPE (type, FOR_COLUMNS (WRITABLE_SAMPLES (target)[i] =
                                           (sample_t) rounded (sums[i] / n, IS_FLOAT (sample_t))));
#else
  double half = (n >> 1) + 0.5, inverse = 1.0 / n;
  if (fits_float)
    FOR_COLUMNS (target[i] = (u8) (int) (((float) sums[i] + (float) half) * (float) inverse));
  else
    WITH_SAMPLE_TYPE (type, FOR_COLUMNS (WRITABLE_SAMPLES (target)[i] =
                                             (sample_t) floor ((sums[i] + half) * inverse)));
#endif
}

static void
keep_unmasked (u8 *target, int type, const u8 *source, const u8 *mask, int count)
{
  WITH_SAMPLE_TYPE (type, FOR_COLUMNS ({
                      sample_t mean = SAMPLES (target)[i], old = SAMPLES (source)[i];
                      WRITABLE_SAMPLES (target)[i] = mask[i] ? mean : old;
                    }));
}

/* In a plane, @values is the source and @weights the mask; in a volume, their sums along z. */
TASK_KERNEL (mean_tile, MeanParams, IN (u8, source), IN (u8, mask), IN (u8, values),
             IN (u8, weights), OUT (u8, target))
{
  Tile tile = { .left = p.area.x + x * p.tile_width,
                .top = p.area.y + y * p.tile_height,
                .z = p.area.z + z,
                .radius_x = min (p.radius, p.image.width) };
  tile.width = min (p.tile_width, p.area.x + p.area.width - tile.left);
  tile.bottom = min (tile.top + p.tile_height, p.area.y + p.area.height) - 1;
  tile.pitch = padded ((size_t) (tile.width + 2 * tile.radius_x) * p.channels) + 16;

  size_t own = (WINDOWS_ROWS + columns_work_rows (p.radius, p.tile_height)) * tile.pitch;
  sum_t *spare = lb_cpu_scratch ((2 * tile.pitch + (p.is_masked ? 2 : 1) * own) * sizeof (sum_t));
  sum_t *widths = spare + tile.pitch, *scratch = widths + tile.pitch;

  int is_plane = p.image.depth == 1, count = tile.width * p.channels;
  Windows sums = start_windows (values, is_plane && p.is_masked ? mask : NULL,
                                is_plane ? p.type : SUM_TYPE, &p, &tile, scratch);
  Windows counts = sums;
  if (p.is_masked)
    counts = start_windows (weights, NULL, is_plane ? UINT8 : SUM_TYPE, &p, &tile, scratch + own);

  /* Without a mask, the count changes along a row only where the border cuts the window. */
  int inner_first = clampi (p.radius - tile.left, 0, tile.width) * p.channels;
  int inner_end = clampi (p.image.width - p.radius - tile.left, 0, tile.width) * p.channels;
  inner_end = max (inner_end, inner_first);
  for (int i = 0; i < count; i++)
    if (i < inner_first || i >= inner_end)
      widths[i] = window_length (tile.left + i / p.channels, p.radius, p.image.width);

  int size = 0, length = 2 * p.radius + 1;
  WITH_SAMPLE_TYPE (p.type, size = sizeof (sample_t));
  sum_t slices = window_length (tile.z, p.radius, p.image.depth);
  int fits_float = p.type == UINT8 && (double) slices * length * length < FLOAT_COUNT_LIMIT;

  for (y = tile.top; y <= tile.bottom; y++)
    {
      u8 *out = target + sample_index (p.target, p.channels, tile.left, y, tile.z) * size;
      move_windows (&sums, &p, &tile, spare, y);
      if (p.is_masked)
        {
          size_t in = sample_index (p.source, p.channels, tile.left, y, tile.z);
          move_windows (&counts, &p, &tile, spare, y);
          divide_by_counts (out, p.type, sums.sums, counts.sums, 1, count, fits_float);
          keep_unmasked (out, p.type, source + in * size, mask + in, count);
          continue;
        }

      sum_t lines = slices * window_length (y, p.radius, p.image.height);
      divide_by_counts (out, p.type, sums.sums, widths, lines, inner_first, fits_float);
      if (inner_end > inner_first)
        divide_by_count (out + inner_first * size, p.type, sums.sums + inner_first, lines * length,
                         inner_end - inner_first, fits_float);
      divide_by_counts (out + inner_end * size, p.type, sums.sums + inner_end, widths + inner_end,
                        lines, count - inner_end, fits_float);
    }
}
