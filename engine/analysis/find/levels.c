#include "analysis/find/levels.h"

#include "core/statistics.h"

/* An image with less than this share of the learnt range is taken for empty, not for dim. */
#define EMPTY_RANGE 0.25f

static void
measure_range (const LbImage *image, int channel, float *low, float *high)
{
  double ends[2];
  lb_image_quantiles (image, channel, (double[]){ 0.002, 0.998 }, 2, ends);
  if (ends[1] <= ends[0])
    {
      LbStatistics all = lb_image_statistics (image, channel);
      ends[0] = all.min, ends[1] = all.max;
    }
  *low = (float) CLAMP (ends[0], -1e37, 1e37);
  *high = (float) CLAMP (ends[1], -1e37, 1e37);
}

static void
measure_ranges (LbLevels *self, const LbImage *image)
{
  gboolean together = image->info.display.is_color || lb_levels_are_grey (self);
  for (int c = 0; c < 3; c++)
    if (together && c > 0)
      self->low[c] = self->low[0], self->high[c] = self->high[0];
    else
      measure_range (image, together ? LB_ALL_CHANNELS : (int) self->channels[c], &self->low[c],
                     &self->high[c]);
}

/* How far the examples lie from the channel's median, as a share of its range. Never NaN, which
 * would leave the channels without an order. */
static double
measure_prominence (const LbImage *image, int channel, const GPtrArray *examples)
{
  double median, sum = 0;
  float low, high;
  lb_image_quantiles (image, channel, (double[]){ 0.5 }, 1, &median);
  measure_range (image, channel, &low, &high);
  for (guint e = 0; e < examples->len; e++)
    {
      const LbRegion *example = examples->pdata[e];
      for (guint i = 0; i < example->runs->len; i++)
        {
          LbRun run = lb_region_runs (example)[i];
          double value = lb_image_value (image, run.x + run.length / 2, run.y, run.z, channel);
          sum += isfinite (value) ? value - median : 0;
        }
    }
  return high > low && !isnan (sum) ? fabs (sum) / (high - low) : -1;
}

LbLevels
lb_levels_choose (const LbImage *image, const GPtrArray *examples)
{
  int count = image->info.channels;
  LbLevels self = { .channels = { 0, (float) MIN (1, count - 1), (float) MIN (2, count - 1) } };
  if (count > 3)
    {
      double prominence[LB_MAX_CHANNELS];
      for (int c = 0; c < count; c++)
        prominence[c] = measure_prominence (image, c, examples);
      for (int c = 0, taken = 0; c < count; c++)
        {
          int rank = 0;
          for (int other = 0; other < count; other++)
            rank +=
                other < c ? prominence[other] >= prominence[c] : prominence[other] > prominence[c];
          if (rank < 3)
            self.channels[taken++] = (float) c;
        }
    }
  measure_ranges (&self, image);
  return self;
}

LbLevels
lb_levels_adapt (const LbLevels *learnt, const LbImage *image, gboolean is_same_type)
{
  LbLevels self = *learnt;
  measure_ranges (&self, image);
  for (int c = 0; is_same_type && c < 3; c++)
    if (self.high[c] - self.low[c] < EMPTY_RANGE * (learnt->high[c] - learnt->low[c]))
      self.low[c] = learnt->low[c], self.high[c] = learnt->high[c];
  return self;
}

/* Values beyond the range keep their order, but cannot drown the rest. */
static inline float
compress (double value)
{
  if (!isfinite (value))
    return 0;
  return (float) (value > 1 ? 1 + log (MIN (value, 100)) : MAX (value, -0.5));
}

/* A pixel is shared between the two cells nearest to it. */
typedef struct
{
  int cells[2];
  float shares[2];
} Share;

static Share *
share_out (int from, int to)
{
  Share *shares = g_new (Share, from);
  g_autofree float *totals = g_new0 (float, to);
  for (int i = 0; i < from; i++)
    {
      double at = CLAMP ((i + 0.5) * to / from - 0.5, 0, to - 1);
      float beyond = (float) (at - floor (at));
      shares[i] = (Share){ { (int) at, MIN ((int) at + 1, to - 1) }, { 1 - beyond, beyond } };
      for (int k = 0; k < 2; k++)
        totals[shares[i].cells[k]] += shares[i].shares[k];
    }
  for (int i = 0; i < from; i++)
    for (int k = 0; k < 2; k++)
      shares[i].shares[k] /= totals[shares[i].cells[k]];
  return shares;
}

float *
lb_levels_read (const LbLevels *self, const LbImage *image, int which, LbBox box, LbExtent extent,
                GError **error)
{
  const LbImageInfo *info = &image->info;
  g_autofree float *plane = lb_try_new (float, lb_extent_count (extent), error);
  if (plane == NULL || !lb_memory_check (32.0 * (box.width + box.height + box.depth), error))
    return NULL;

  g_autofree Share *along_x = share_out (box.width, extent.width);
  g_autofree Share *along_y = share_out (box.height, extent.height);
  g_autofree Share *along_z = share_out (box.depth, extent.depth);
  g_autofree double *samples = g_new (double, box.width);
  g_autofree float *row = g_new (float, extent.width);
  double low = self->low[which], gain = self->high[which] > low ? 1 / (self->high[which] - low) : 0;
  for (int z = 0; z < box.depth; z++)
    for (int y = 0; y < box.height; y++)
      {
        gsize pixel =
            ((gsize) (box.z + z) * info->extent.height + box.y + y) * info->extent.width + box.x;
        gsize sample = pixel * info->channels + (gsize) self->channels[which];
        lb_samples_to_double (info->type,
                              (const char *) image->data + sample * lb_sample_size (info->type),
                              info->channels, box.width, samples);
        memset (row, 0, extent.width * sizeof *row);
        for (int x = 0; x < box.width; x++)
          {
            float value = compress ((samples[x] - low) * gain);
            for (int k = 0; k < 2; k++)
              row[along_x[x].cells[k]] += along_x[x].shares[k] * value;
          }
        for (int k = 0; k < 4; k++)
          {
            float share = along_z[z].shares[k / 2] * along_y[y].shares[k % 2];
            gsize line = (gsize) along_z[z].cells[k / 2] * extent.height + along_y[y].cells[k % 2];
            for (int x = 0; share > 0 && x < extent.width; x++)
              plane[line * extent.width + x] += share * row[x];
          }
      }
  return g_steal_pointer (&plane);
}
