#include "core/statistics.h"

#include "core/parallel.h"

#include <stdlib.h>

#define BLOCK 2048
#define BLOCKS_IN_PIECE 128
#define QUANTILE_SAMPLES 65536

/* The samples of one channel, or of all, in the first time point. */
typedef struct
{
  LbSampleType type;
  const guint8 *first;
  gsize stride, count;
} Samples;

static Samples
select_samples (const LbImage *image, int channel)
{
  const LbImageInfo *info = &image->info;
  gsize pixels = lb_extent_count (info->extent);
  if (channel == LB_ALL_CHANNELS)
    return (Samples){ info->type, image->data, 1, pixels * info->channels };
  return (Samples){ info->type,
                    (const guint8 *) image->data + channel * lb_sample_size (info->type),
                    info->channels, pixels };
}

static void
read_samples (const Samples *samples, gsize first, gsize count, double *out)
{
  gsize offset = first * samples->stride * lb_sample_size (samples->type);
  lb_samples_to_double (samples->type, samples->first + offset, samples->stride, count, out);
}

typedef struct
{
  double min, max, sum;
  gsize count;
} Tally;

typedef struct
{
  Samples samples;
  Tally *pieces;
} Survey;

static void
tally_pieces (gpointer data, gsize begin, gsize end)
{
  Survey *survey = data;
  double values[BLOCK];
  for (gsize piece = begin; piece < end; piece++)
    {
      Tally tally = { INFINITY, -INFINITY };
      gsize last = MIN ((piece + 1) * BLOCKS_IN_PIECE * BLOCK, survey->samples.count);
      for (gsize first = piece * BLOCKS_IN_PIECE * BLOCK; first < last; first += BLOCK)
        {
          gsize count = MIN (BLOCK, last - first);
          read_samples (&survey->samples, first, count, values);
          for (gsize i = 0; i < count; i++)
            if (isfinite (values[i]))
              tally = (Tally){ MIN (tally.min, values[i]), MAX (tally.max, values[i]),
                               tally.sum + values[i], tally.count + 1 };
        }
      survey->pieces[piece] = tally;
    }
}

LbStatistics
lb_image_statistics (const LbImage *image, int channel)
{
  Samples samples = select_samples (image, channel);
  gsize n_pieces = LB_CEIL_DIV (samples.count, BLOCKS_IN_PIECE * BLOCK);
  g_autofree Tally *pieces = g_new (Tally, n_pieces);
  lb_parallel_for (n_pieces, 1, tally_pieces, &(Survey){ samples, pieces });

  Tally all = { INFINITY, -INFINITY };
  for (gsize i = 0; i < n_pieces; i++)
    all = (Tally){ MIN (all.min, pieces[i].min), MAX (all.max, pieces[i].max),
                   all.sum + pieces[i].sum, all.count + pieces[i].count };
  if (all.count == 0)
    return (LbStatistics){ 0 };
  return (LbStatistics){ all.min, all.max, all.sum / all.count, all.count };
}

static int
compare_doubles (const void *a, const void *b)
{
  double left = *(const double *) a, right = *(const double *) b;
  return (left > right) - (left < right);
}

void
lb_sort_doubles (double *values, gsize count)
{
  qsort (values, count, sizeof *values, compare_doubles);
}

/* Hoare's selection. Pivots are drawn by lot, so that no order of the values is slow. */
double
lb_select_double (double *values, gsize count, gsize rank)
{
  gssize low = 0, high = (gssize) count - 1, wanted = (gssize) rank;

  for (guint64 lot = 1; low < high; lot = lot * 6364136223846793005U + 1)
    {
      double pivot = values[low + (lot >> 24) % (high - low + 1)];
      gssize left = low, right = high;

      while (left <= right)
        {
          while (values[left] < pivot)
            left++;
          while (values[right] > pivot)
            right--;
          if (left > right)
            break;

          double moved = values[left];
          values[left++] = values[right];
          values[right--] = moved;
        }
      low = right < wanted ? left : low;
      high = wanted < left ? right : high;
    }
  return values[wanted];
}

void
lb_image_quantiles (const LbImage *image, int channel, const double *fractions, int count,
                    double *values)
{
  Samples samples = select_samples (image, channel);
  gsize gap = LB_CEIL_DIV (samples.count, QUANTILE_SAMPLES), kept = 0;
  g_autofree double *sorted = g_new (double, QUANTILE_SAMPLES);

  /* A fixed stride could fall in step with the rows or the channels, so each is jittered. */
  guint32 jitter = 1;
  for (gsize first = 0; first < samples.count; first += gap)
    {
      jitter = jitter * 1664525 + 1013904223;
      read_samples (&samples, first + (jitter >> 8) % MIN (gap, samples.count - first), 1,
                    &sorted[kept]);
      kept += isfinite (sorted[kept]) != 0;
    }

  lb_sort_doubles (sorted, kept);
  for (int i = 0; i < count; i++)
    values[i] = kept > 0 ? sorted[lround (CLAMP (fractions[i], 0, 1) * (kept - 1))] : 0;
}
