/* Sums over a window that moves down many columns at once, along y or z. */
#pragma once

typedef struct
{
  const u8 *samples, *mask; /* the mask may be NULL */
  int type;
  Axis axis;
  size_t start; /* the index of the first column's sample at axis.first */
  int count, radius;
  int first, last; /* the positions that will be asked for, in order */
  sum_t *work;     /* columns_work_rows() rows of padded (count) sums */
} Columns;

/* Keeps every row of scratch memory on a cache line, with room for a vector past its end. */
INLINE size_t
padded (size_t count)
{
  return (count + 31) / 16 * 16;
}

INLINE int
has_line (const Columns *columns, int position)
{
  return position >= columns->axis.first && position <= columns->axis.last;
}

INLINE size_t
line_start (const Columns *columns, int position)
{
  return columns->start + (position - columns->axis.first) * columns->axis.stride;
}

/* Reads the sample whatever the mask says, since a branch would keep the loop from vectorising. */
#define MASKED(index) keep_if ((sum_t) SAMPLES (samples)[index], mask[index])

INLINE sum_t
keep_if (sum_t value, u8 keep)
{
  return keep ? value : 0;
}

#define FOR_COLUMNS(...)                                                                           \
  do                                                                                               \
    {                                                                                              \
      INDEPENDENT for (int i = 0; i < count; i++) { __VA_ARGS__; }                                 \
    }                                                                                              \
  while (0)

/* @to may be @from. */
static void
add_line (sum_t *to, const sum_t *from, const Columns *columns, int position)
{
  const u8 *samples = columns->samples, *mask = columns->mask;
  size_t at = line_start (columns, position);
  int count = columns->count;
  if (!has_line (columns, position))
    memmove (to, from, count * sizeof *to);
  else if (mask != NULL)
    WITH_SAMPLE_TYPE (columns->type, FOR_COLUMNS (to[i] = from[i] + MASKED (at + i)));
  else
    WITH_SAMPLE_TYPE (columns->type,
                      FOR_COLUMNS (to[i] = from[i] + (sum_t) SAMPLES (samples)[at + i]));
}

static void
sum_lines (sum_t *sums, const Columns *columns, int first, int last)
{
  memset (sums, 0, columns->count * sizeof *sums);
  for (int at = max (first, columns->axis.first); at <= min (last, columns->axis.last); at++)
    add_line (sums, sums, columns, at);
}

#ifdef WIDE

INLINE int
columns_work_rows (int radius, int positions)
{
  return 1 + min (2 * radius + 1, positions);
}

/* The block's first call fills in, backwards, the sums of its ends; see mean.cl. */
static void
sum_columns (sum_t *sums, const sum_t *previous, const Columns *columns, int position)
{
  int radius = columns->radius, count = columns->count;
  int start = position - position % (2 * radius + 1);
  int first = max (start, columns->first), last = min (start + 2 * radius, columns->last);
  size_t pitch = padded (count);
  sum_t *next_block = columns->work, *ends = columns->work + pitch;

  if (position == first)
    {
      sum_t *end = ends + (last - first) * pitch;
      memset (end, 0, count * sizeof *end);
      for (int at = min (start + radius, columns->axis.last);
           at >= max (last - radius, columns->axis.first); at--)
        add_line (end, end, columns, at);
      for (int at = last - 1; at >= first; at--, end -= pitch)
        add_line (end - pitch, end, columns, at - radius);
      sum_lines (next_block, columns, start + radius + 1, position + radius);
    }
  else
    add_line (next_block, next_block, columns, position + radius);

  const sum_t *end = ends + (position - first) * pitch;
  FOR_COLUMNS (sums[i] = end[i] + next_block[i]);
}

#else

INLINE int
columns_work_rows (int radius, int positions)
{
  return 0;
}

/* Ints are exact, so they can run: @previous, which may be @sums, holds the last position's. */
static void
sum_columns (sum_t *sums, const sum_t *previous, const Columns *columns, int position)
{
  const u8 *samples = columns->samples, *mask = columns->mask;
  int entering = position + columns->radius, leaving = position - columns->radius - 1;
  size_t in = line_start (columns, entering), out = line_start (columns, leaving);
  int count = columns->count, type = columns->type;

  if (position == columns->first)
    sum_lines (sums, columns, leaving + 1, entering);
  else if (!has_line (columns, leaving))
    add_line (sums, previous, columns, entering);
  else if (!has_line (columns, entering))
    WITH_SAMPLE_TYPE (type, FOR_COLUMNS (sums[i] = previous[i]
                                                   - keep_if ((sum_t) SAMPLES (samples)[out + i],
                                                              mask == NULL || mask[out + i])));
  else if (mask != NULL)
    WITH_SAMPLE_TYPE (type,
                      FOR_COLUMNS (sums[i] = previous[i] + (MASKED (in + i) - MASKED (out + i))));
  else
    WITH_SAMPLE_TYPE (type, FOR_COLUMNS (sums[i] = previous[i]
                                                   + ((sum_t) SAMPLES (samples)[in + i]
                                                      - (sum_t) SAMPLES (samples)[out + i])));
}

#endif
