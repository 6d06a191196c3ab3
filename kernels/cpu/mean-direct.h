/* The direct form, for a small radius on a plane of bytes without a mask. Its sums fit 16 bits, so
 * a vector holds twice as many, and the compiler turns its fixed divisor into a product. */
#pragma once

INLINE void
average_inside (u8 *restrict out, const u16 *columns, int count, int step, int terms)
{
  FOR_COLUMNS ({
    u16 sum = terms * terms / 2;
    UNROLL
    for (int k = 0; k < terms; k++)
      sum += (columns + k * step)[i];
    out[i] = (u8) (sum / (terms * terms));
  });
}

/* Pixels @first to @end of a row, whose windows the border cuts. @columns starts at the radius
 * before @left, as @out does at @left. */
static void
average_border (u8 *out, const u16 *columns, const MeanParams *p, int left, int first, int end,
                int rows)
{
  for (int x = first; x < end; x++)
    for (int c = 0, n = rows * window_length (x, p->radius, p->image.width); c < p->channels; c++)
      {
        int i = (x - left) * p->channels + c, sum = n / 2;
        for (int k = 0; k <= 2 * p->radius; k++)
          sum += columns[i + k * p->channels];
        out[i] = (u8) (sum / n);
      }
}

TASK_KERNEL (mean_direct, MeanParams, IN (u8, source), OUT (u8, target))
{
  int left = p.area.x + x * p.tile_width,
      right = min (left + p.tile_width, p.area.x + p.area.width);
  int top = p.area.y + y * p.tile_height,
      bottom = min (top + p.tile_height, p.area.y + p.area.height);
  int first = max (left - p.radius, 0),
      count = (min (right + p.radius, p.image.width) - first) * p.channels;

  /* A row of zeros stands for those beyond the image. */
  int before = (first - left + p.radius) * p.channels, lead = -before & 31;
  size_t length = lead + (size_t) (right - left + 2 * p.radius) * p.channels;
  u16 *scratch = memset (lb_cpu_scratch (3 * length), 0, 3 * length);
  u16 *columns = scratch + lead, *held = columns + before;
  const u8 *zeros = (const u8 *) (scratch + length);

  for (y = top - 2 * p.radius; y < bottom; y++)
    {
      int in = y + p.radius, out = y - p.radius - 1;
      const u8 *entering = in >= 0 && in < p.image.height
                               ? source + sample_index (p.source, p.channels, first, in, 0)
                               : zeros;
      const u8 *leaving =
          out >= 0 && y > top ? source + sample_index (p.source, p.channels, first, out, 0) : zeros;
      FOR_COLUMNS (held[i] += entering[i] - leaving[i]);
      if (y < top)
        continue;

      int rows = window_length (y, p.radius, p.image.height);
      int inner = rows > 2 * p.radius ? clampi (p.radius, left, right) : right;
      int inner_end = clampi (p.image.width - p.radius, inner, right);
      u8 *row = target + sample_index (p.target, p.channels, left, y, 0);
      average_border (row, columns, &p, left, left, inner, rows);
      average_border (row, columns, &p, left, inner_end, right, rows);

      int skip = (inner - left) * p.channels, samples = (inner_end - inner) * p.channels;
      if (p.radius == 1)
        average_inside (row + skip, columns + skip, samples, p.channels, 3);
      else if (p.radius == 2)
        average_inside (row + skip, columns + skip, samples, p.channels, 5);
      else
        average_inside (row + skip, columns + skip, samples, p.channels, 2 * MAX_DIRECT_RADIUS + 1);
    }
}
