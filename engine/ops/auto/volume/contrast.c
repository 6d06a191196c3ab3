#include "ops/auto/volume/contrast.h"

#include "core/statistics.h"
#include "core/vectors.h"
#include "ops/filters/fill-value.h"

#define N_PROBES 2048
#define N_OUTLIERS 4 /* at each end */
#define MOST_TAPS 3  /* along each side of a cell */
#define CELLS_IN_RUN 256

/* A range reaches this many deviations of the stroke either way. So that a clear edge stays where
 * it is, it also reaches past this share of the stroke's surroundings, with room to spare. */
#define DEVIATIONS 8
#define SURROUNDINGS_SHARE 0.6
#define SURROUNDINGS_GAIN 1.3
#define LEAST_SURROUNDINGS 12

/* The surroundings of a long stroke hold all sorts, and it tells its object's spread well. */
#define MOST_DEVIATIONS 12
#define CLOSE_DEVIATIONS 5
#define LONG_STROKE 12
/* Where its deviation is this many times the median one, a part has strayed, as across the fat in a
 * kidney. A close range then goes by the median. */
#define STRAY_RATIO 2.5

/* No tone speaks for an object as clearly as one can against it: its neighbours may look alike. */
#define MOST_FOR 1.0F
#define MOST_AGAINST 2.0F
/* The share of the outside that may have any tone. */
#define UNSEEN_SHARE 0.2F

typedef struct
{
  const LbImage *image;
  const LbAutoMark *mark;
  int channel, count;
  GRand *random;
  gint64 offered;
  double values[N_PROBES];
} Probes;

static void
probe (Probes *self, int x, int y, int z)
{
  LbAutoClipping clipping = self->mark->task->clipping[self->channel];
  double value = lb_image_value (self->image, x, y, z, self->channel);
  if (!isfinite (value))
    return;

  /* Once full, it keeps an even sample of all that it is offered. */
  gint64 slot = self->offered < N_PROBES ? self->count++
                                         : (gint64) (g_rand_double (self->random) * self->offered);
  self->offered++;
  if (slot < N_PROBES)
    self->values[slot] = CLAMP (value, clipping.low, clipping.high);
}

static void
probe_pixel (gpointer data, int x, int y, int z, LbLabel number)
{
  probe (data, x, y, z);
}

/* A dab of a few pixels tells little of the noise without its neighbours. */
static void
probe_with_neighbours (gpointer data, int x, int y, int z, LbLabel number)
{
  Probes *self = data;
  const LbAutoMark *mark = self->mark;
  LbExtent extent = self->image->info.extent;

  probe (self, x, y, z);
  for (int way = -1; way <= 1; way += 2)
    for (int axis = 0; axis < 3; axis++)
      {
        int u = CLAMP (x + way * (axis == 0), 0, extent.width - 1),
            v = CLAMP (y + way * (axis == 1), 0, extent.height - 1),
            w = CLAMP (z + way * (axis == 2), 0, extent.depth - 1);
        if (axis != mark->axis && lb_tile_map_get (mark->map, u, v, w).label != number)
          probe (self, u, v, w);
      }
}

static void
probe_box (Probes *self, LbBox box)
{
  self->offered = self->count = 0;
  for (int i = 0; i < N_PROBES; i++)
    {
      int at[3];
      lb_place_probe (box, i, at);
      probe (self, at[0], at[1], at[2]);
    }
}

static double
select_probe (Probes *self, int rank)
{
  return lb_select_double (self->values, MAX (self->count, 1), rank);
}

/* Widens the span from @low to @high to the probes, but for @skipped at each end. */
static void
span_probes (Probes *self, int skipped, double *low, double *high)
{
  if (self->count > 2 * skipped)
    {
      *low = fmin (*low, select_probe (self, skipped));
      *high = fmax (*high, select_probe (self, self->count - 1 - skipped));
    }
}

/* How far from @usual that @share of the probes lie. It spoils them. */
static double
find_deviation (Probes *self, double usual, double share)
{
  for (int i = 0; i < self->count; i++)
    self->values[i] = fabs (self->values[i] - usual);
  return select_probe (self, (int) (share * self->count));
}

static void
choose_range (LbAutoContrast *self, const LbAutoMark *mark, gboolean is_close, Probes *probes)
{
  const LbAutoTask *task = mark->task;
  double low = INFINITY, high = -INFINITY, squares = 0;

  probes->offered = probes->count = 0;
  probes->values[0] = 0;
  lb_auto_mark_visit (mark, is_close ? probe_pixel : probe_with_neighbours, probes);
  span_probes (probes, 0, &low, &high);
  double usual = select_probe (probes, probes->count / 2);
  for (int i = 0; i < probes->count; i++)
    squares += pow (probes->values[i] - usual, 2) / probes->count;

  double spread = sqrt (squares), median = find_deviation (probes, usual, 0.5);
  if (is_close && median > 0 && spread > STRAY_RATIO * median)
    spread = median;

  LbBox near = lb_auto_box_surround (self->image, mark->box, MAX (mark->length, LEAST_SURROUNDINGS),
                                     lb_box_whole (self->image->info.extent));
  probe_box (probes, lb_auto_box_slab (near, mark->axis, mark->place, 1));
  span_probes (probes, N_OUTLIERS, &low, &high);
  double most = mark->length >= LONG_STROKE && spread > 0 ? MOST_DEVIATIONS * spread : INFINITY;
  double around = SURROUNDINGS_GAIN * find_deviation (probes, usual, SURROUNDINGS_SHARE);
  double reach = is_close ? CLOSE_DEVIATIONS * spread : CLAMP (around, DEVIATIONS * spread, most);

  probe_box (probes, task->bounds);
  span_probes (probes, N_OUTLIERS, &low, &high);
  if ((is_close || !task->has_range) && reach > 0)
    {
      low = MAX (low, usual - reach);
      high = MIN (high, usual + reach);
    }
  if (!(high > low) || !isfinite (high - low))
    high = (low = usual) + MAX (fabs (usual), 1);
  self->channels[probes->channel].low = low;
  self->channels[probes->channel].high = high;
  self->channels[probes->channel].usual = (float) CLAMP ((usual - low) / (high - low), 0, 1);
}

void
lb_auto_contrast_init (LbAutoContrast *self, const LbAutoMark *mark, gboolean is_close)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (0);
  Probes probes = { mark->task->problem->image, mark, .random = random };

  self->image = probes.image;
  self->clipping = mark->task->clipping;
  self->is_narrow = is_close && mark->length >= LONG_STROKE;
  for (; probes.channel < self->image->info.channels; probes.channel++)
    choose_range (self, mark, self->is_narrow, &probes);
}

LbAutoContrast
lb_auto_contrast_widen (const LbAutoContrast *self, double share)
{
  LbAutoContrast wide = *self;

  for (int c = 0; c < self->image->info.channels; c++)
    {
      double low = self->channels[c].low, high = self->channels[c].high, span = high - low;
      double lower = CLAMP (self->clipping[c].low, low - share * span, low);
      double higher = CLAMP (self->clipping[c].high, high, high + share * span);

      if (!isfinite (higher - lower))
        continue;
      wide.channels[c].low = lower;
      wide.channels[c].high = higher;
      wide.channels[c].usual =
          (float) ((low + self->channels[c].usual * span - lower) / (higher - lower));
    }
  return wide;
}

gboolean
lb_auto_contrast_covers (const LbAutoContrast *self, int x, int y, int z)
{
  for (int c = 0; c < self->image->info.channels; c++)
    {
      double value = lb_image_value (self->image, x, y, z, c);
      value = CLAMP (value, self->clipping[c].low, self->clipping[c].high);
      if (value < self->channels[c].low || value > self->channels[c].high)
        return FALSE;
    }
  return TRUE;
}

typedef struct
{
  const LbAutoContrast *contrast;
  const guint8 *samples; /* the channel's first */
  gsize pixel_size;
  double low, gain;
  LbAutoField field;
} Reading;

/* Adds to @sums the tones of @count pixels of a row, from @x on and @step apart. */
LB_VECTORIZED static void
add_taps (const Reading *reading, int x, int y, int z, int step, int count, float *restrict sums)
{
  const LbImage *image = reading->contrast->image;
  gsize pixel = ((gsize) z * image->info.extent.height + y) * image->info.extent.width + x;
  double values[CELLS_IN_RUN];

  lb_samples_to_double (image->info.type, reading->samples + pixel * reading->pixel_size,
                        (gsize) step * image->info.channels, count, values);
  for (int i = 0; i < count; i++)
    {
      /* An infinite value gives NaN, as NaN does. */
      float share = (float) ((values[i] - reading->low) * reading->gain + (values[i] - values[i]));

      share = share > 0 ? share : 0;
      sums[i] += share < 1 ? share : 1;
    }
}

/* Reads @count cells of a row, from the cell @u on. */
static void
read_run (const Reading *reading, int u, int v, int w, int count)
{
  const LbAutoGrid *grid = &reading->field.grid;
  float *tones = reading->field.values + lb_auto_grid_index (grid, u, v, w);

  if (!lb_auto_grid_is_coarse (grid))
    {
      add_taps (reading, grid->origin[0] + u, grid->origin[1] + v, grid->origin[2] + w, 1, count,
                tones);
      return;
    }

  LbBox box = lb_auto_grid_pixels (grid, (int[]){ u, v, w }, (int[]){ u + count, v + 1, w + 1 });
  int side = grid->factor[0], stride[3], n_rows = 0;
  /* The last cell may be cut short. */
  int last_side = box.width - (count - 1) * side;

  for (int axis = 0; axis < 3; axis++)
    stride[axis] = LB_CEIL_DIV (grid->factor[axis], MOST_TAPS);
  for (int z = box.z; z < box.z + box.depth; z += stride[2])
    for (int y = box.y; y < box.y + box.height; y += stride[1], n_rows++)
      for (int tap = 0; tap < MIN (side, box.width); tap += stride[0])
        add_taps (reading, box.x + tap, y, z, side, count - (tap >= last_side), tones);

  int n_taps = n_rows * LB_CEIL_DIV (side, stride[0]),
      n_last_taps = n_rows * LB_CEIL_DIV (last_side, stride[0]);
  for (int i = 0; i < count - 1; i++)
    tones[i] /= (float) n_taps;
  tones[count - 1] /= (float) n_last_taps;
}

static void
read_row (gpointer data, int v, int w)
{
  const Reading *reading = data;
  int width = reading->field.grid.size[0];

  for (int u = 0; u < width; u += CELLS_IN_RUN)
    read_run (reading, u, v, w, MIN (width - u, CELLS_IN_RUN));
}

LbAutoField
lb_auto_read_channel (const LbAutoContrast *self, int channel, const LbAutoGrid *grid)
{
  gsize size = lb_sample_size (self->image->info.type);
  double low = self->channels[channel].low;
  Reading reading = { self,
                      (const guint8 *) self->image->data + channel * size,
                      size * self->image->info.channels,
                      low,
                      1 / (self->channels[channel].high - low),
                      lb_auto_field_new (grid, 0) };

  lb_auto_grid_for_rows (grid, read_row, &reading);
  return reading.field;
}

LbAutoField
lb_auto_read_tones (const LbAutoContrast *self, const LbAutoGrid *grid)
{
  int channels = self->image->info.channels;
  if (channels == 1)
    return lb_auto_read_channel (self, 0, grid);

  LbAutoField tones = lb_auto_field_new (grid, 0);
  for (int c = 0; c < channels; c++)
    {
      g_auto (LbAutoField) channel = lb_auto_read_channel (self, c, grid);
      LB_AUTO_FOR_CELLS (&tones, cell)
      tones.values[cell] += lb_auto_square (channel.values[cell] - self->channels[c].usual);
    }
  LB_AUTO_FOR_CELLS (&tones, cell)
  tones.values[cell] = sqrtf (tones.values[cell] / (float) channels);
  return tones;
}

/* The share of each bin in @shape, smoothed by @least bins or a part of the tones' own spread. */
static void
count_tones (const LbAutoField *tones, const LbAutoField *shape, float least, float part,
             float *shares)
{
  double counts[LB_AUTO_TONE_BINS] = { 0 }, total = 1e-9, sum = 0, squares = 0;

  LB_AUTO_FOR_CELLS (tones, cell)
  if (shape->values[cell] > 0)
    {
      float place = tones->values[cell] * LB_AUTO_TONE_BINS;
      counts[CLAMP ((int) place, 0, LB_AUTO_TONE_BINS - 1)]++;
      total++;
      sum += place;
      squares += place * place;
    }

  double sigma = MAX (least, part * sqrt (MAX (squares / total - pow (sum / total, 2), 0)));
  double bell[LB_AUTO_TONE_BINS];
  for (int apart = 0; apart < LB_AUTO_TONE_BINS; apart++)
    bell[apart] = exp (-0.5 * pow (apart / sigma, 2));
  for (int bin = 0; bin < LB_AUTO_TONE_BINS; bin++)
    {
      double share = 0, weights = 0;
      for (int other = 0; other < LB_AUTO_TONE_BINS; other++)
        {
          double weight = bell[ABS (bin - other)];
          share += weight * counts[other] / total;
          weights += weight;
        }
      shares[bin] = (float) (share / weights);
    }
}

void
lb_auto_likeness_init (LbAutoLikeness *self, const LbAutoField *tones, const LbAutoField *inside,
                       const LbAutoField *outside, float blend)
{
  const float rare = 1e-3F;
  float own[LB_AUTO_TONE_BINS], others[LB_AUTO_TONE_BINS];

  float contrast = blend > 0 ? LB_AUTO_TONE_BINS
                                   * fabsf (lb_auto_field_quantile (tones, inside, 0.5)
                                            - lb_auto_field_quantile (tones, outside, 0.5))
                             : 0;

  count_tones (tones, inside, MAX (blend * contrast, 1), 0.35F, own);
  count_tones (tones, outside, 1.5F, 0, others);
  for (int bin = 0; bin < LB_AUTO_TONE_BINS; bin++)
    {
      float other = (1 - UNSEEN_SHARE) * others[bin] + UNSEEN_SHARE / LB_AUTO_TONE_BINS;
      float logit = logf ((own[bin] + rare) / (other + rare));
      self->logits[bin] = CLAMP (logit, -MOST_AGAINST, MOST_FOR);
    }
}
