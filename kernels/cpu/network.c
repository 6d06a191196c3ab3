#include "cpu/lanes.h"

INLINE float
sum_lanes (Real lanes)
{
#if defined(__AVX512DQ__)
  return _mm512_reduce_add_ps (lanes);
#else
  float sum = 0;
  UNROLL
  for (int i = 0; i < LANES; i++)
    sum += lanes[i];
  return sum;
#endif
}

/* The sum of the values less @centre, or of their squares. */
INLINE float
sum_row (const float *row, int count, float centre, int squares)
{
  Real lanes = { 0 };
  int i = 0;
  for (; i + LANES <= count; i += LANES)
    {
      Real value = REAL_AT (row + i) - centre;
      if (squares)
        value *= value;
      lanes += value;
    }
  float sum = sum_lanes (lanes);
  for (; i < count; i++)
    sum += squares ? (row[i] - centre) * (row[i] - centre) : row[i] - centre;
  return sum;
}

INLINE float
greatest_in_row (const float *row, int count)
{
  Real lanes = splat (LEAST_SCORE);
  int i = 0;
  for (; i + LANES <= count; i += LANES)
    lanes = if_less (lanes, REAL_AT (row + i), REAL_AT (row + i), lanes);
  float greatest = LEAST_SCORE;
  UNROLL
  for (int lane = 0; lane < LANES; lane++)
    greatest = fmaxf (greatest, lanes[lane]);
  for (; i < count; i++)
    greatest = fmaxf (greatest, row[i]);
  return greatest;
}

TASK_KERNEL (normalize_rows, RowParams, IN (float, source), IN (float, gain), IN (float, bias),
             OUT (float, target))
{
  size_t first = (size_t) x * p.rows_each, last = min (first + p.rows_each, (size_t) p.rows);
  for (size_t row = first; row < last; row++)
    {
      const float *from = source + row * p.columns;
      float mean = sum_row (from, p.columns, 0, 0) / p.columns;
      float scale = 1 / sqrtf (sum_row (from, p.columns, mean, 1) / p.columns + p.amount);
      for (int i = 0; i < p.columns; i++)
        target[row * p.columns + i] = (from[i] - mean) * scale * gain[i] + bias[i];
    }
  if (p.activation == ACTIVATION_GELU)
    for (size_t i = first * p.columns; i < last * p.columns; i++)
      target[i] = gelu (target[i]);
}

TASK_KERNEL (softmax_rows, RowParams, OUT (float, scores))
{
  size_t first = (size_t) x * p.rows_each, last = min (first + p.rows_each, (size_t) p.rows);
  for (float *row = scores + first * p.columns; row < scores + last * p.columns; row += p.columns)
    {
      float greatest = greatest_in_row (row, p.columns);
      for (int i = 0; i < p.columns; i++)
        row[i] = decay ((row[i] - greatest) * p.amount);
      float scale = 1 / sum_row (row, p.columns, 0, 0);
      for (int i = 0; i < p.columns; i++)
        row[i] *= scale;
    }
}

TASK_KERNEL (softmax_columns, ColumnSoftmaxParams, IN (float, offsets), OUT (float, scores))
{
  float *top = scores + (size_t) y * p.tokens * p.columns + x * COLUMN_TASK;
  const float *offset = offsets + y * p.tokens;
  int count = min (COLUMN_TASK, p.columns - x * COLUMN_TASK);
  float greatest[COLUMN_TASK], total[COLUMN_TASK] = { 0 };
  for (int i = 0; i < count; i++)
    greatest[i] = LEAST_SCORE;
  for (int t = 0; t < p.tokens; t++)
    for (int i = 0; i < count; i++)
      greatest[i] = fmaxf (greatest[i], top[t * p.columns + i] + offset[t]);
  for (int t = 0; t < p.tokens; t++)
    for (int i = 0; i < count; i++)
      {
        float *score = top + t * p.columns + i;
        total[i] += *score = decay ((*score + offset[t] - greatest[i]) * p.gain);
      }
  for (int t = 0; t < p.tokens; t++)
    for (int i = 0; i < count; i++)
      top[t * p.columns + i] /= total[i];
}
