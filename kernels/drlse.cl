/* What DRLSE needs beside its steps, which have a program for each shape of GPU group. */
#include "dialect.h"
#include "drlse/schedule.h"
#include "drlse/survey.h"

/* From packed rows to padded ones; x counts from the pixel before a row's first. */
ITEM_KERNEL (drlse_pad, DrlseLayout, IN (float, packed), OUT (float, padded))
{
  size_t row = ((size_t) z * p.height + y) * p.width;
  padded[row_start (p, y, z) + x - 1] = packed[row + clampi (x - 1, 0, p.width - 1)];
}

ITEM_KERNEL (drlse_pack, DrlseLayout, IN (float, padded), OUT (float, packed))
{
  packed[((size_t) z * p.height + y) * p.width + x] = padded[row_start (p, y, z) + x];
}

/* Whether a pass has worked on any part of a square since the last survey. */
INLINE int
is_touched (DrlsePass pass, GLOBAL const int *touched, int x, int y, int z)
{
  DrlseLayout layout = pass.layout;
  int last_column = (min ((x + 1) * DRLSE_SQUARE, layout.width) - 1) / layout.tile_width;
  int last_row = (min ((y + 1) * DRLSE_SQUARE, layout.height) - 1) / layout.tile_height;
  int found = !pass.may_sleep;
  for (int row = y * DRLSE_SQUARE / layout.tile_height; row <= last_row; row++)
    for (int column = x * DRLSE_SQUARE / layout.tile_width; column <= last_column; column++)
      found |= touched[(z / layout.tile_depth * layout.tiles_y + row) * layout.tiles_x + column];
  return found;
}

#ifndef ON_CPU
/* A thread reads four pixels at once, and the first of them may be a sample. */
#define SURVEY_ACROSS (DRLSE_SQUARE / DRLSE_SAMPLE_STRIDE)

GROUP_KERNEL (drlse_survey, DrlsePass, DRLSE_SURVEY_THREADS, IN (float, phi), IN (int, touched),
              OUT (DrlseSummary, summaries), OUT (DrlseSamples, samples))
{
  GROUP_POSITION;
  LOCAL DrlseSummary total;
  LOCAL u32 inside[SURVEY_ACROSS]; /* a column of samples each */
  DrlseSummary own = { is_touched (p, touched, x, y, z), 0, 0, 0 };
  if (THREAD == 0)
    total = own;
  BARRIER ();

  int column = x * DRLSE_SQUARE + THREAD % SURVEY_ACROSS * 4;
  u32 own_samples = 0;
  if (own.is_fresh && column < p.layout.width)
    {
      UNROLL
      for (int down = 0; down < DRLSE_SQUARE; down += DRLSE_SAMPLE_STRIDE)
        {
          int row = y * DRLSE_SQUARE + THREAD / SURVEY_ACROSS + down;
          size_t at = row_start (p.layout, min (row, p.layout.height - 1), z) + column;
          float4 four = *(GLOBAL const float4 *) (phi + at);
          float values[] = { four.x, four.y, four.z, four.w };
          UNROLL
          for (int i = 0; i < 4; i++)
            {
              /* What lies beyond the image counts as the outside. */
              float value = row < p.layout.height && column + i < p.layout.width ? values[i] : -1;
              DRLSE_SUM_UP (own.area, own.contour, own.peak, value, float_bits (value));
              own_samples |= (u32) (i == 0 && value > 0) << down / DRLSE_SAMPLE_STRIDE;
            }
        }
      ATOMIC_ADD (&total.area, own.area);
      ATOMIC_ADD (&total.contour, own.contour);
      ATOMIC_MAX (&total.peak, own.peak);
    }
  if (THREAD < SURVEY_ACROSS)
    inside[THREAD] = own_samples;
  BARRIER ();

  int square = (z * GROUP_COUNT (y, 1) + y) * GROUP_COUNT (x, 0) + x;
  if (THREAD == 0)
    summaries[square] = total;
  if (own.is_fresh && THREAD < SURVEY_ACROSS)
    {
      u32 row = 0;
      for (int i = 0; i < SURVEY_ACROSS; i++)
        row |= (inside[i] >> THREAD & 1) << i;
      samples[square].rows[THREAD] = (u16) row;
    }
}
#endif
