/* The masked mean for any image: sums over the window, an axis at a time, then a division. The
 * mask's own sums are the counts. Sums are ints here, where they fit, and doubles in mean-wide.
 *
 * A running sum of floats would carry a NaN, or the rounding of one huge value, down the whole
 * line. So lines are cut into blocks of the window's length, and a window is the end of one block
 * plus the start of the next (van Herk): nothing is ever subtracted. The blocks are tied to the
 * image, so every chunk rounds alike. */
#include "cutout.h"

#include "mean.h"

#ifdef WIDE
typedef double sum_t;
#define SUM_TYPE FLOAT64
#else
typedef i32 sum_t;
#define SUM_TYPE INT32
#endif

#ifndef ON_CPU
INLINE sum_t
masked_sample (GLOBAL const u8 *source, GLOBAL const u8 *mask, SumParams p, size_t index)
{
  sum_t value = 0;
  if (!p.is_masked || mask[index])
    WITH_SAMPLE_TYPE (p.source_type, value = (sum_t) SAMPLES (source)[index]);
  return value;
}

/* An item is one block of one line. */
ITEM_KERNEL (sum_windows, SumParams, IN (u8, source), IN (u8, mask), OUT (sum_t, sums))
{
  Axis from = axis_of (p.source, p.channels, p.axis), to = axis_of (p.target, p.channels, p.axis);
  Axis wanted = axis_of (p.area, p.channels, p.axis);
  int length = 2 * p.radius + 1, column = x / p.channels, channel = x % p.channels;
  int start = (wanted.first / length + (p.axis == 0 ? column : p.axis == 1 ? y : z)) * length;
  int first = max (start, wanted.first), last = min (start + length - 1, wanted.last);

  x = p.area.x + (p.axis == 0 ? 0 : column);
  y = p.area.y + (p.axis == 1 ? 0 : y);
  z = p.area.z + (p.axis == 2 ? 0 : z);
  size_t in = sample_index (p.source, p.channels, x, y, z) + channel - wanted.first * from.stride;
  size_t out = sample_index (p.target, p.channels, x, y, z) + channel - wanted.first * to.stride;

  sum_t sum = 0;
  for (int at = last, next = min (start + p.radius, from.last); at >= first; at--)
    {
      for (; next >= max (at - p.radius, from.first); next--)
        sum += masked_sample (source, mask, p, in + next * from.stride);
      sums[out + at * to.stride] = sum;
    }

  sum = 0;
  for (int at = first, next = start + p.radius + 1; at <= last; at++)
    {
      for (; next <= min (at + p.radius, from.last); next++)
        sum += masked_sample (source, mask, p, in + next * from.stride);
      sums[out + at * to.stride] += sum;
    }
}

/* Integers round half up. */
INLINE sum_t
quotient (sum_t sum, sum_t count, int is_float)
{
#ifdef WIDE
  return is_float ? sum / count : floor (sum / count + 0.5);
#else
  sum += count / 2;
  return (sum < 0 ? sum - count + 1 : sum) / count;
#endif
}

/* An item is a sample of the area. */
ITEM_KERNEL (divide_sums, MeanParams, IN (u8, source), IN (u8, mask), IN (sum_t, sums),
             IN (sum_t, counts), OUT (u8, target))
{
  y += p.area.y;
  z += p.area.z;
  size_t in = sample_index (p.source, p.channels, p.area.x, y, z) + x;
  size_t at = sample_index (p.sums, p.channels, p.area.x, y, z) + x;
  size_t out = sample_index (p.target, p.channels, p.area.x, y, z) + x;
  if (p.is_masked && !mask[in])
    {
      WITH_SAMPLE_TYPE (p.type, WRITABLE_SAMPLES (target)[out] = SAMPLES (source)[in]);
      return;
    }

  sum_t count = p.is_masked
                    ? counts[at]
                    : (sum_t) window_length (p.area.x + x / p.channels, p.radius, p.image.width)
                          * window_length (y, p.radius, p.image.height)
                          * window_length (z, p.radius, p.image.depth);
  WITH_SAMPLE_TYPE (p.type, WRITABLE_SAMPLES (target)[out] =
                                (sample_t) quotient (sums[at], count, IS_FLOAT (sample_t)));
}
#endif
