/* Sums over a window that moves along a row of interleaved channels:
 * sums[i] = row[i] + row[i + step] + ..., with 2 * radius + 1 terms. */
#pragma once

#if !defined(WIDE) && defined(__AVX2__)
#include <immintrin.h>
#define HAVE_SCAN 1
#endif

/* Up to this radius adding the terms is quicker than doubling, though not than scanning. */
#define DIRECT_RADIUS 2

INLINE void
sum_directly (sum_t *sums, const sum_t *row, int count, int step, int terms)
{
  FOR_COLUMNS ({
    sum_t sum = row[i];
    UNROLL
    for (int k = 1; k < terms; k++)
      sum += (row + k * step)[i];
    sums[i] = sum;
  });
}

/* Builds the window from runs of 1, 2, 4... terms. It vectorises for any step, and subtracts
 * nothing, so it suits floats. */
static void
sum_by_doubling (sum_t *sums, const sum_t *row, sum_t *spare, int outputs, int step, int terms)
{
  const sum_t *runs = row;
  memcpy (sums, row, outputs * sizeof *sums);
  for (int half = 1, taken = 1; 2 * half < terms; half *= 2)
    {
      const sum_t *later = runs + half * step;
      int count = outputs + (terms - 2 * half) * step;
      FOR_COLUMNS (spare[i] = runs[i] + later[i]);
      runs = spare;

      if (terms & 2 * half)
        {
          later = runs + taken * step;
          count = outputs;
          FOR_COLUMNS (sums[i] += later[i]);
          taken += 2 * half;
        }
    }
}

#ifdef HAVE_SCAN
#ifdef __AVX512F__
#define LANES 16
#define PICK(values, lanes)                                                                        \
  ((Ints) _mm512_permutexvar_epi32 ((__m512i) (lanes), (__m512i) (values)))
#else
#define LANES 8
#define PICK(values, lanes)                                                                        \
  ((Ints) _mm256_permutevar8x32_epi32 ((__m256i) (values), (__m256i) (lanes)))
#endif

typedef u32 Ints __attribute__ ((vector_size (4 * LANES), aligned (4), may_alias));

/* The running sum, a vector at a time: the changes from each window to the next are totalled
 * inside the register, and then the last vector's final windows are added. */
INLINE void
sum_by_scanning (sum_t *sums, const sum_t *row, int count, int step, int terms)
{
  Ints lanes, carried_lanes, last = { 0 };
  for (int lane = 0; lane < LANES; lane++)
    {
      lanes[lane] = lane;
      carried_lanes[lane] = LANES - step + lane % step;
    }
  for (int c = 0; c < step; c++)
    {
      sum_t sum = 0;
      for (int k = 0; k < terms; k++)
        sum += row[c + k * step];
      last[LANES - step + c] = sums[c] = sum;
    }

  for (int i = 0; i < count - step; i += LANES)
    {
      Ints changes = *(const Ints *) (row + i + terms * step) - *(const Ints *) (row + i);
      UNROLL
      for (u32 shift = step; shift < LANES; shift *= 2)
        changes += PICK (changes, lanes - shift) & (Ints) (lanes >= shift);
      last = changes + PICK (last, carried_lanes);
      *(Ints *) (sums + step + i) = last;
    }
}
#endif

/* @sums and @row need room for a vector past their ends; @spare is as long as @row. */
static void
sum_along_row (sum_t *sums, const sum_t *row, sum_t *spare, int count, int step, int radius)
{
  int terms = 2 * radius + 1;
#ifdef HAVE_SCAN
  if (step == 1)
    sum_by_scanning (sums, row, count, 1, terms);
  else if (step == 3)
    sum_by_scanning (sums, row, count, 3, terms);
  else if (step < LANES)
    sum_by_scanning (sums, row, count, step, terms);
  if (step < LANES)
    return;
#endif

  if (radius == 1)
    sum_directly (sums, row, count, step, 3);
  else if (radius == DIRECT_RADIUS)
    sum_directly (sums, row, count, step, 2 * DIRECT_RADIUS + 1);
  else
    sum_by_doubling (sums, row, spare, count, step, terms);
}
