/* Layer normalisation and softmax on a GPU, where neighbouring threads share a row. Their number is
 * a power of two. */
#pragma once

#include "network/activations.h"

#ifndef ON_CPU
/* The sum or the greatest of the values of a row's threads. The whole group must call it. */
INLINE float
reduce_row (LOCAL_POINTER float *shared, float value, int threads, int wants_greatest)
{
  int step = 1;
#ifdef HAVE_WARPS
  for (; step < min (threads, 32); step *= 2)
    {
      float other = bits_float (warp_xor (float_bits (value), step));
      value = wants_greatest ? fmaxf (value, other) : value + other;
    }
#endif
  BARRIER ();
  shared[THREAD] = value;
  BARRIER ();
  int first = THREAD & -threads;
  value = shared[first];
  for (int i = first + step; i < first + threads; i += step)
    value = wants_greatest ? fmaxf (value, shared[i]) : value + shared[i];
  return value;
}

/* Threads past the last row have no columns, but still take part in the barriers. */
#define ROW_POSITION                                                                               \
  GROUP_POSITION;                                                                                  \
  LOCAL float shared[ROW_GROUP];                                                                   \
  const int threads = ROW_GROUP / p.rows_each, first = THREAD % threads;                           \
  const int row = x * p.rows_each + THREAD / threads, end = row < p.rows ? p.columns : 0;          \
  const size_t start = (size_t) row * p.columns

GROUP_KERNEL (normalize_rows, RowParams, ROW_GROUP, IN (float, source), IN (float, gain),
              IN (float, bias), OUT (float, target))
{
  ROW_POSITION;
  float sum = 0, squares = 0;
  for (int i = first; i < end; i += threads)
    sum += source[start + i];
  float mean = reduce_row (shared, sum, threads, 0) / p.columns;
  for (int i = first; i < end; i += threads)
    squares += (source[start + i] - mean) * (source[start + i] - mean);
  float scale = 1 / sqrtf (reduce_row (shared, squares, threads, 0) / p.columns + p.amount);
  for (int i = first; i < end; i += threads)
    target[start + i] =
        activate ((source[start + i] - mean) * scale * gain[i] + bias[i], p.activation);
}

GROUP_KERNEL (softmax_rows, RowParams, ROW_GROUP, OUT (float, scores))
{
  ROW_POSITION;
  float greatest = LEAST_SCORE, sum = 0;
  for (int i = first; i < end; i += threads)
    greatest = fmaxf (greatest, scores[start + i]);
  greatest = reduce_row (shared, greatest, threads, 1);
  for (int i = first; i < end; i += threads)
    sum += decay ((scores[start + i] - greatest) * p.amount);
  float scale = 1 / reduce_row (shared, sum, threads, 0);
  for (int i = first; i < end; i += threads)
    scores[start + i] = decay ((scores[start + i] - greatest) * p.amount) * scale;
}
#endif
