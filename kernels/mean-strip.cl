/* The mean of a grey or colour plane without a mask, in one pass over a GPU's memory.
 *
 * A group walks down a strip. Each thread keeps the running sums of a few columns in registers,
 * and shows them and their total to the others in local memory. It then adds up its first window
 * directly, from those totals, and slides it over its own pixels. */
#include "cutout.h"

#include "mean-strip.h"

#ifndef ON_CPU

#define MAX_CHANNELS 3
#define MAX_SAMPLES (STRIP_RUN * MAX_CHANNELS)
#define MAX_WORDS 3
#define TOTAL STRIP_RUN

/* Neighbouring threads have neighbouring words, so any shift reads without bank conflicts. */
#define SHOWN(thread, pixel, channel)                                                              \
  shown[((pixel) *channels + (channel)) * STRIP_THREADS + (thread)]

INLINE void
load_run (u64 *words, GLOBAL const u64 *source, StripParams p, int run, int y, int n_words)
{
  int runs = p.source.width / STRIP_RUN;
  int is_held = run >= 0 && run < runs && y >= p.source.y && y < p.source.y + p.source.height;
  GLOBAL const u64 *from = source + ((ptrdiff_t) (y - p.source.y) * runs + run) * n_words;
  UNROLL
  for (int i = 0; i < n_words; i++)
    words[i] = is_held ? from[i] : 0;
}

INLINE u32
sample_of (const u64 *words, int index, int size)
{
  int bit = 8 * size * index;
  return ((u32) (words[bit / 64] >> (bit & 32)) >> (bit & 31)) & ((1u << 8 * size) - 1);
}

/* 2³² / count, a little low, so that a quotient made with it is right or one too small. */
INLINE u32
inverse_of (u32 count)
{
  return (u32) fast_divide (4294963200.0f, (float) count);
}

INLINE u32
divide (u32 sum, u32 count, u32 inverse)
{
  u32 above = (u32) ((u64) sum * inverse >> 32) + 1;
  return above - ((sum - above * count) >> 31);
}

/* The window of the pixel just before the thread's own. */
INLINE void
sum_first_window (u32 *window, LOCAL_POINTER const u32 *shown, int radius, int channels)
{
  int whole = radius / STRIP_RUN, part = radius % STRIP_RUN;
  UNROLL
  for (int c = 0; c < channels; c++)
    window[c] = SHOWN (THREAD - whole - 1, STRIP_RUN - 1, c);
  for (int k = 0; k < part; k++)
    {
      UNROLL
      for (int c = 0; c < channels; c++)
        window[c] +=
            SHOWN (THREAD - whole - 1, STRIP_RUN - 2 - k, c) + SHOWN (THREAD + whole, k, c);
    }
  for (int k = 0; k < whole; k++)
    {
      UNROLL
      for (int c = 0; c < channels; c++)
        window[c] += SHOWN (THREAD - 1 - k, TOTAL, c) + SHOWN (THREAD + k, TOTAL, c);
    }
}

INLINE void
write_run (GLOBAL u64 *to, LOCAL_POINTER const u32 *shown, int radius, const u32 *counts,
           const u32 *inverses, int channels, int size)
{
  u32 window[MAX_CHANNELS], halves[2 * MAX_WORDS] = { 0 };
  sum_first_window (window, shown, radius, channels);
  UNROLL
  for (int j = 0; j < STRIP_RUN; j++)
    {
      int in = j + radius, out = j - radius - 1, last = STRIP_RUN - 1;
      UNROLL
      for (int c = 0; c < channels; c++)
        {
          window[c] += SHOWN (THREAD + in / STRIP_RUN, in & last, c)
                       - SHOWN (THREAD - (last - out) / STRIP_RUN, out & last, c);
          int bit = 8 * size * (j * channels + c);
          halves[bit / 32] += divide (window[c] + counts[j] / 2, counts[j], inverses[j])
                              << bit % 32;
        }
    }
  UNROLL
  for (int i = 0; i < channels * size; i++)
    to[i] = halves[2 * i] | (u64) halves[2 * i + 1] << 32;
}

/* @channels and @size, the bytes of a sample, are constants, so all the arrays are registers. */
INLINE void
mean_strip (GLOBAL const u64 *source, GLOBAL u64 *target, LOCAL_POINTER u32 *shown, StripParams p,
            int strip, int band, int channels, int size)
{
  int margin = p.radius / STRIP_RUN + 1, runs = p.source.width / STRIP_RUN;
  int n_words = channels * size, n_samples = STRIP_RUN * channels;
  int run = THREAD < p.runs + 2 * margin ? strip * p.runs + THREAD - margin : -1;
  int writes = THREAD >= margin && THREAD < margin + p.runs && run < runs;
  int top = p.top + band * p.rows, bottom = min (top + p.rows - 1, p.bottom);

  u32 columns[MAX_SAMPLES] = { 0 }, counts[STRIP_RUN] = { 0 }, inverses[STRIP_RUN] = { 0 };
  u64 entering[MAX_WORDS], leaving[MAX_WORDS] = { 0 };
#pragma unroll 4
  for (int y = max (top - p.radius, 0); y < min (top + p.radius, p.height); y++)
    {
      load_run (entering, source, p, run, y, n_words);
      UNROLL
      for (int i = 0; i < n_samples; i++)
        columns[i] += sample_of (entering, i, size);
    }
  load_run (entering, source, p, run, top + p.radius, n_words);

  for (int y = top, counted_rows = 0; y <= bottom; y++)
    {
      u32 totals[MAX_CHANNELS] = { 0 };
      UNROLL
      for (int i = 0; i < n_samples; i++)
        {
          columns[i] += sample_of (entering, i, size) - sample_of (leaving, i, size);
          SHOWN (THREAD, i / channels, i % channels) = columns[i];
          totals[i % channels] += columns[i];
        }
      UNROLL
      for (int c = 0; c < channels; c++)
        SHOWN (THREAD, TOTAL, c) = totals[c];

      /* The next row's loads travel while this one is written. */
      load_run (entering, source, p, run, y + 1 + p.radius, n_words);
      load_run (leaving, source, p, run, y - p.radius, n_words);

      if (window_length (y, p.radius, p.height) != counted_rows)
        {
          counted_rows = window_length (y, p.radius, p.height);
          UNROLL
          for (int j = 0; j < STRIP_RUN; j++)
            {
              int x = clampi (p.source.x + run * STRIP_RUN + j, 0, p.width - 1);
              counts[j] = counted_rows * window_length (x, p.radius, p.width);
              inverses[j] = inverse_of (counts[j]);
            }
        }

      BARRIER ();
      if (writes)
        write_run (target + ((size_t) (y - p.target.y) * runs + run) * n_words, shown, p.radius,
                   counts, inverses, channels, size);
      BARRIER ();
    }
}

#define STRIP_KERNEL(name, channels, size)                                                         \
  GROUP_KERNEL (name, StripParams, STRIP_THREADS, IN (u64, source), OUT (u64, target))             \
  {                                                                                                \
    GROUP_POSITION;                                                                                \
    LOCAL u32 shown[(STRIP_RUN + 1) * (channels) *STRIP_THREADS];                                  \
    mean_strip (source, target, shown, p, x, y, channels, size);                                   \
  }

/* The usual images alone: each of these takes some OpenCL drivers seconds to build. */
STRIP_KERNEL (mean_grey8, 1, 1)
STRIP_KERNEL (mean_rgb8, 3, 1)
STRIP_KERNEL (mean_grey16, 1, 2)

#endif
