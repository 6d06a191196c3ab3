/* The ROW_WIDTH pixels along x that a GPU thread holds, and moves with one instruction. */
#pragma once

#include "drlse/formulas.h"
#include "drlse/schedule.h"

typedef struct __attribute__ ((aligned (4 * ROW_WIDTH)))
{
  float at[ROW_WIDTH];
} Row;

#define EACH_COLUMN(i)                                                                             \
  UNROLL                                                                                           \
  for (int i = 0; i < ROW_WIDTH; i++)
#define ROW_AT(pointer) (*(GLOBAL const Row *) (pointer))
#define BEFORE(row, i, outer) (i > 0 ? (row).at[max (i - 1, 0)] : (outer))
#define AFTER(row, i, outer) (i < ROW_WIDTH - 1 ? (row).at[min (i + 1, ROW_WIDTH - 1)] : (outer))

#ifdef ON_CUDA
/* Holds a kernel to the registers that leave room for this many groups on a multiprocessor. */
#undef GROUP_SIZE
#define GROUP_SIZE(threads) __launch_bounds__ (threads, RESIDENT_GROUPS)
#endif

/* A thread outside the image reads the nearest row inside it. */
INLINE int
nearest_column (int x, DrlseLayout layout)
{
  return clampi (x, 0, (layout.width - 1) & -ROW_WIDTH);
}

/* Where the image ends after @columns pixels of a row, every field repeats its last one. */
INLINE Row
repeat_border (Row row, int columns)
{
  EACH_COLUMN (i)
  if (i > 0 && i >= columns)
    row.at[i] = row.at[max (i - 1, 0)];
  return row;
}

/* The smallest |phi|. */
INLINE float
least_size (Row phi)
{
  float least = fabsf (phi.at[0]);
  EACH_COLUMN (i)
  if (i > 0)
    least = fminf (least, fabsf (phi.at[i]));
  return least;
}

INLINE int
has_moved (Row phi, Row old, int columns, DrlsePass pass)
{
  int moved = 0;
  EACH_COLUMN (i)
  moved |=
      (i == 0 || i < columns) & (fabsf (phi.at[i] - old.at[i]) > tolerance_at (phi.at[i], pass));
  return moved;
}
