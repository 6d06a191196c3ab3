#include "ops/auto/raster.h"

#include "core/parallel.h"
#include "core/vectors.h"

#include <math.h>

#define WIDENING 0.1F /* of a superpixel, for each cell away from the strokes */
#define ANY_WIDTH 1e9F
#define ROWS_IN_PIECE 32

static LbAutoStroke *
measure_strokes (const LbAutoRaster *raster)
{
  typedef struct
  {
    double count, sum[3], squares;
    int low[3], high[3];
  } Moments;
  g_autofree Moments *moments = g_new0 (Moments, raster->n_strokes + 1);
  LbAutoStroke *strokes = g_new0 (LbAutoStroke, raster->n_strokes + 1);
  LbAutoBand all = { { 0 }, { raster->size[0], raster->size[1], raster->size[2] } };

  LB_AUTO_FOR_BAND (all, at, cell)
    {
      gint32 seed = raster->seeds[cell];

      if (seed > 0)
        strokes[seed].cells++;
      else if (raster->masks != NULL)
        seed = raster->masks[cell];
      if (seed <= 0)
        continue;
      moments[seed].count++;
      for (int axis = 0; axis < 3; axis++)
        {
          double place = (double) at[axis] * raster->pitch[axis];

          moments[seed].sum[axis] += place;
          moments[seed].squares += place * place;
          moments[seed].low[axis] =
              moments[seed].count > 1 ? MIN (moments[seed].low[axis], at[axis]) : at[axis];
          moments[seed].high[axis] = MAX (moments[seed].high[axis], at[axis] + 1);
        }
    }
  for (int seed = 1; seed <= raster->n_strokes; seed++)
    {
      double count = MAX (moments[seed].count, 1), variance = moments[seed].squares / count,
             bounds = 1;

      for (int axis = 0; axis < 3; axis++)
        {
          double mean = moments[seed].sum[axis] / count;

          strokes[seed].center[axis] = (float) mean;
          variance -= mean * mean;
          bounds *= moments[seed].high[axis] - moments[seed].low[axis];
        }
      strokes[seed].is_box = count > 0.95 * bounds;
      strokes[seed].label = raster->labels[seed];
      strokes[seed].length = (float) sqrt (12 * MAX (variance, 0) + 1);
      /* A mask stands for the stroke that one would draw in it. */
      if (strokes[seed].cells == 0)
        strokes[seed].length /= 3;
    }
  return strokes;
}

/* Limits how fast @values may rise along one axis. */
LB_VECTORIZED static void
limit_slope (float *values, gsize total, gsize stride, int count, float rise)
{
  for (float *block = values; block < values + total; block += stride * count)
    for (int step = 1; step < 2 * count - 1; step++)
      {
        float *restrict to = block + (step < count ? step : 2 * count - 2 - step) * stride;
        const float *restrict from = step < count ? to - stride : to + stride;

        for (gsize i = 0; i < stride; i++)
          to[i] = MIN (to[i], from[i] + rise);
      }
}

static void
plan_rows (gpointer data, gsize begin, gsize end)
{
  const LbAutoRaster *raster = data;
  int width = raster->size[0];
  float rise = WIDENING * raster->pitch[0];

  for (gsize first = begin * width; first < end * width; first += width)
    {
      float *row = raster->widths + first, last = ANY_WIDTH;
      const gint32 *seeds = raster->seeds + first;
      const gint32 *masks = raster->masks != NULL ? raster->masks + first : seeds;
      gint32 highest = 0;

      for (int x = 0; x < width; x++)
        {
          row[x] = ANY_WIDTH;
          highest = MAX (highest, MAX (seeds[x], masks[x]));
        }
      if (highest == 0)
        continue;
      for (int x = 0; x < width; x++)
        {
          gint32 seed = seeds[x] != 0 ? seeds[x] : masks[x];

          last += rise;
          if (seed > 0)
            last = MIN (last, LB_AUTO_FINEST_WIDTH + raster->strokes[seed].length * WIDENING / 2);
          row[x] = last;
        }
      for (int x = width - 1; x-- > 0;)
        row[x] = last = MIN (row[x], last + rise);
    }
}

static float
mean_of (const float *values, gsize count)
{
  double lanes[8] = { 0 }, sum = 0;
  gsize i = 0;

  for (; i + 8 <= count; i += 8)
    for (int lane = 0; lane < 8; lane++)
      lanes[lane] += values[i + lane];
  for (; i < count; i++)
    sum += values[i];
  for (int lane = 0; lane < 8; lane++)
    sum += lanes[lane];
  return (float) (sum / (double) count);
}

void
lb_auto_raster_measure (LbAutoRaster *self)
{
  gsize total = lb_auto_count_cells (self->size), stride = self->size[0];

  self->mean_gradient = mean_of (self->gradient, total);
  self->strokes = measure_strokes (self);
  self->widths = g_new (float, total);
  lb_parallel_for (total / self->size[0], ROWS_IN_PIECE, plan_rows, self);
  for (int axis = 1; axis < 3; stride *= self->size[axis++])
    limit_slope (self->widths, total, stride, self->size[axis], WIDENING * self->pitch[axis]);
}
