#include "ops/auto/sampler.h"

#include "core/parallel.h"
#include "core/statistics.h"
#include "ops/auto/raster.h"
#include "ops/filters/fill-value.h"

#include "auto-types.h"

#define N_PROBES 4096
#define PROBES_IN_PIECE 512
#define N_OUTLIERS 4 /* at each end */
/* Hue tells objects apart better than brightness, which shading changes. */
#define HUE_GAIN 3.0F
#define SLAB_BYTES (32 << 20)
/* Samples stay on the device where they are this small, and take little of its room. */
#define MOST_KEPT_BYTES (16 << 20)
#define MOST_KEPT_SHARE 32

G_STATIC_ASSERT (AUTO_COLORS == LB_AUTO_COLORS);
G_STATIC_ASSERT ((int) AUTO_INT16 == LB_SAMPLE_INT16 && (int) AUTO_FLOAT64 == LB_SAMPLE_FLOAT64);

/* Keeps the smallest values seen, in rising order. */
static void
keep_smallest (double smallest[N_OUTLIERS], double value)
{
  if (value >= smallest[N_OUTLIERS - 1])
    return;
  for (int i = 0; i < N_OUTLIERS; i++)
    if (value < smallest[i])
      {
        double displaced = smallest[i];
        smallest[i] = value;
        value = displaced;
      }
}

static float
to_level (const AutoChannel *channel, double value)
{
  double level = (value - channel->low - channel->low_rest) * channel->levels_per_unit;
  return (float) CLAMP (floor (level + AUTO_ROUNDING), channel->lowest_level,
                        channel->highest_level);
}

static LbRange
add_prompts (LbRange range, const LbImage *image, int c, GArray *prompt_pixels)
{
  for (guint i = 0; i < prompt_pixels->len; i++)
    {
      const int *at = &g_array_index (prompt_pixels, int, 3 * i);
      double value = lb_image_value (image, at[0], at[1], at[2], c);
      if (isfinite (value))
        range = (LbRange){ MIN (range.low, value), MAX (range.high, value) };
    }
  return range;
}

static void
fit_range (const LbImage *image, int c, LbAutoChannelBasis *basis, const double *values,
           GArray *prompt_pixels, AutoChannel *channel)
{
  LbAutoClipping clipping = basis->clipping;
  double lowest[N_OUTLIERS], highest[N_OUTLIERS];

  for (int i = 0; i < N_OUTLIERS; i++)
    lowest[i] = highest[i] = INFINITY;
  for (int i = 0; i < N_PROBES; i++)
    if (isfinite (values[i]))
      {
        keep_smallest (lowest, values[i]);
        keep_smallest (highest, -values[i]);
      }

  basis->probed = (LbRange){ lowest[N_OUTLIERS - 1], -highest[N_OUTLIERS - 1] };
  basis->prompted = add_prompts (basis->probed, image, c, prompt_pixels);

  double low = basis->prompted.low, high = basis->prompted.high;
  if (!(high > low))
    high = low = isfinite (low) ? low : 0;
  low = CLAMP (low, clipping.low, clipping.high);
  high = CLAMP (high, clipping.low, clipping.high);
  channel->low = (float) CLAMP (low, -G_MAXFLOAT, G_MAXFLOAT);
  channel->low_rest = (float) CLAMP (low - channel->low, -G_MAXFLOAT, G_MAXFLOAT);
  channel->levels_per_unit = high > low ? (float) MIN (AUTO_LEVELS / (high - low), G_MAXFLOAT) : 0;
  channel->lowest_level = -AUTO_LEVELS;
  channel->highest_level = 2 * AUTO_LEVELS;
  channel->lowest_level = to_level (channel, clipping.low);
  channel->highest_level = to_level (channel, clipping.high);
}

typedef struct
{
  const LbImage *image;
  LbBox box;
  int channel;
  double *values, *beside;
} Probing;

static void
read_probes (gpointer data, gsize begin, gsize end)
{
  const Probing *task = data;

  for (int i = (int) begin; i < (int) end; i++)
    {
      int at[3];

      lb_place_probe (task->box, i, at);
      task->values[i] = lb_image_value (task->image, at[0], at[1], at[2], task->channel);
      task->beside[i] =
          lb_image_value (task->image, MAX (at[0] - 1, 0), at[1], at[2], task->channel);
    }
}

/* Fills @scores with the probes' standardised levels. Returns the score of one level, and in
 * @noise the deviation that noise gives a score. */
static float
fit_channel (const LbImage *image, LbBox box, GArray *prompt_pixels, int c,
             LbAutoChannelBasis *basis, AutoChannel *channel, float *scores, float *noise)
{
  g_autofree double *values = g_new (double, 3 * N_PROBES);
  double *beside = values + N_PROBES, *jumps = beside + N_PROBES;
  double sum = 0, squares = 0;
  int count = 0;

  lb_parallel_for (N_PROBES, PROBES_IN_PIECE, read_probes,
                   &(Probing){ image, box, c, values, beside });
  fit_range (image, c, basis, values, prompt_pixels, channel);
  for (int i = 0; i < N_PROBES; i++)
    {
      double level = scores[i] = to_level (channel, values[i]);

      if (!isfinite (values[i]) || !isfinite (beside[i]) || values[i] == basis->clipping.fill)
        continue;
      sum += level;
      squares += level * level;
      jumps[count++] = fabs (level - to_level (channel, beside[i]));
    }

  /* The median jump between neighbours of Gaussian noise is 0.954 of its deviation. */
  float jitter = count > 0 ? (float) lb_select_double (jumps, count, (count - 1) / 2) / 0.954F : 0;
  double mean = sum / MAX (count, 1);
  float spread = (float) sqrt (MAX (squares / MAX (count, 1) - mean * mean, 0));
  /* Beside other channels, one that holds only noise is turned down. */
  if (image->info.channels > 1)
    spread = hypotf (spread, 2 * jitter * jitter / (spread + 1));
  float gain = 1 / MAX (spread, AUTO_LEVELS / 30);

  channel->mean_level = (float) mean;
  for (int i = 0; i < N_PROBES; i++)
    scores[i] = isfinite (values[i]) ? gain * (scores[i] - (float) mean) : 0;
  *noise = gain * jitter;
  return gain;
}

/* Finds the direction in which @scores vary most, by power iteration, and takes it out of them. */
static void
extract_component (float *scores, int channels, float *direction)
{
  g_autofree float *along = g_new (float, N_PROBES);

  for (int i = 0; i < N_PROBES; i++)
    along[i] = 0;
  for (int c = 0; c < channels; c++)
    direction[c] = 1 / (float) (c + 1);
  for (int round = 0; round <= 8; round++)
    {
      float norm = 1e-12F;
      for (int c = 0; c < channels; c++)
        {
          for (int i = 0; i < N_PROBES; i++)
            direction[c] += along[i] * scores[c * N_PROBES + i];
          norm += direction[c] * direction[c];
        }
      memset (along, 0, N_PROBES * sizeof *along);
      for (int c = 0; c < channels; c++)
        {
          direction[c] /= sqrtf (norm);
          for (int i = 0; i < N_PROBES; i++)
            along[i] += direction[c] * scores[c * N_PROBES + i];
        }
    }
  for (int c = 0; c < channels; c++)
    for (int i = 0; i < N_PROBES; i++)
      scores[c * N_PROBES + i] -= direction[c] * along[i];
}

static void
fit_mix (const LbImage *image, float *scores, AutoChannel *fitted)
{
  int channels = image->info.channels;
  float hue_gain = image->info.display.is_color ? HUE_GAIN : 1, direction[LB_MAX_CHANNELS];

  for (int k = 0; k < MIN (channels, AUTO_COLORS); k++)
    {
      if (channels > AUTO_COLORS)
        extract_component (scores, channels, direction);
      else
        for (int c = 0; c < channels; c++)
          direction[c] = (c == k ? hue_gain : 0) + (1 - hue_gain) / (float) channels;
      for (int c = 0; c < channels; c++)
        fitted[c].mix[k] = direction[c] / sqrtf ((float) channels);
    }
}

typedef struct
{
  const LbImage *image;
  LbAutoChannelBasis *bases;
  LbBox box;
  GArray *prompt_pixels;
  AutoChannel *fitted;
  float *scores;
  float gains[LB_MAX_CHANNELS], noises[LB_MAX_CHANNELS];
} Fitting;

static void
fit_one_channel (gpointer data, gsize c, gsize end)
{
  Fitting *task = data;

  task->gains[c] =
      fit_channel (task->image, task->box, task->prompt_pixels, (int) c, &task->bases[c],
                   &task->fitted[c], task->scores + c * N_PROBES, &task->noises[c]);
}

void
lb_auto_sampler_init (LbAutoSampler *self, const LbImage *image, const LbAutoClipping *clipping,
                      LbBox box, GArray *prompt_pixels)
{
  int channels = image->info.channels;
  g_autofree float *scores = g_new (float, (gsize) channels *N_PROBES);
  Fitting task = { image,         g_new (LbAutoChannelBasis, channels), box,
                   prompt_pixels, g_new0 (AutoChannel, channels),       scores };

  *self = (LbAutoSampler){ image, task.bases, task.fitted };
  for (int c = 0; c < channels; c++)
    self->bases[c].clipping = clipping[c];
  lb_parallel_for (channels, 1, fit_one_channel, &task);
  fit_mix (image, scores, task.fitted);
  for (int c = 0; c < channels; c++)
    {
      self->noise += task.noises[c] * task.noises[c] / (float) (channels * channels);
      for (int k = 0; k < AUTO_COLORS; k++)
        task.fitted[c].mix[k] *= task.gains[c];
    }
}

void
lb_auto_sampler_clear (LbAutoSampler *self)
{
  g_clear_pointer (&self->channels, lb_buffer_unref);
  g_clear_pointer (&self->kept, lb_buffer_unref);
  g_clear_pointer (&self->fitted, g_free);
  g_clear_pointer (&self->bases, g_free);
}

gboolean
lb_auto_sampler_suits (const LbAutoSampler *self, const LbAutoClipping *clipping,
                       GArray *prompt_pixels)
{
  for (int c = 0; c < self->image->info.channels; c++)
    {
      const LbAutoChannelBasis *basis = &self->bases[c];
      LbRange prompted = add_prompts (basis->probed, self->image, c, prompt_pixels);

      /* The fill follows from the image. */
      if (clipping[c].low != basis->clipping.low || clipping[c].high != basis->clipping.high
          || prompted.low != basis->prompted.low || prompted.high != basis->prompted.high)
        return FALSE;
    }
  return TRUE;
}

static gsize
count_bytes (const LbImage *image, LbBox box)
{
  return lb_extent_count (lb_box_extent (box)) * image->info.channels
         * lb_sample_size (image->info.type);
}

static LbBuffer *
send_samples (const LbImage *image, LbQueue *queue, LbBox box)
{
  LbExtent whole = image->info.extent;
  gsize pixel = image->info.channels * lb_sample_size (image->info.type);

  /* Whole slices follow each other in memory, and go in one copy. */
  int together = box.height == whole.height ? box.depth : 1;
  gsize row_bytes = box.width * pixel;
  LbBuffer *samples = lb_queue_alloc (queue, count_bytes (image, box));
  for (int z = 0; z < box.depth; z += together)
    {
      LbRows rows = { (gsize) z * box.height * row_bytes, row_bytes, whole.width * pixel, row_bytes,
                      (gsize) box.height * together };
      gsize first = ((gsize) (box.z + z) * whole.height + box.y) * whole.width + box.x;
      lb_queue_write_rows (queue, samples, rows, (const guint8 *) image->data + first * pixel);
    }
  return samples;
}

void
lb_auto_sampler_keep (LbAutoSampler *self, LbQueue *queue, LbBox box)
{
  const LbImage *image = self->image;

  if (lb_queue_get_traits (queue)->is_host)
    {
      self->kept_box = lb_box_whole (image->info.extent);
      self->kept = lb_queue_upload (queue, image->data, count_bytes (image, self->kept_box));
    }
  else if (count_bytes (image, box)
           <= MIN (lb_queue_get_room (queue) / MOST_KEPT_SHARE, MOST_KEPT_BYTES))
    self->kept = send_samples (image, queue, self->kept_box = box);
}

static gboolean
has_kept (const LbAutoSampler *self, LbBox box)
{
  return self->kept != NULL && lb_box_contains (self->kept_box, box);
}

/* The samples of @box on the device, and where in them it lies. */
static LbBuffer *
find_samples (const LbAutoSampler *self, LbQueue *queue, LbBox box, AutoGatherParams *params)
{
  gboolean is_kept = has_kept (self, box);
  LbBox all = is_kept ? self->kept_box : box;

  lb_auto_box_corners (
      (LbBox){ box.x - all.x, box.y - all.y, box.z - all.z, box.width, box.height, box.depth },
      params->origin, params->end);
  params->row = all.width;
  params->rows = all.height;
  return is_kept ? lb_buffer_ref (self->kept) : send_samples (self->image, queue, box);
}

/* How many layers of cells along @axis cross to the device at once. */
static int
count_layers (const LbAutoSampler *self, LbQueue *queue, const LbAutoGrid *grid, int axis)
{
  LbBox box = lb_auto_grid_box (grid);
  if (has_kept (self, box))
    return grid->size[axis];

  guint64 room = MIN (lb_queue_get_room (queue) / 2, SLAB_BYTES);
  return (int) CLAMP (room * grid->size[axis] / count_bytes (self->image, box), 1,
                      (guint64) grid->size[axis]);
}

void
lb_auto_sampler_gather (LbAutoSampler *self, LbQueue *queue, const LbAutoGrid *grid,
                        LbBuffer *colors)
{
  const LbImageInfo *info = &self->image->info;
  int axis = grid->size[2] > 1 ? 2 : 1, layers = count_layers (self, queue, grid, axis);
  const char *kernel = lb_auto_grid_is_coarse (grid) ? "auto_gather" : "auto_convert";
  AutoGatherParams params = { .channels = info->channels, .type = info->type };

  if (self->channels == NULL)
    self->channels = lb_queue_upload (queue, self->fitted, info->channels * sizeof (AutoChannel));
  memcpy (params.size, grid->size, sizeof params.size);
  memcpy (params.factor, grid->factor, sizeof params.factor);
  for (; params.first[axis] < grid->size[axis]; params.first[axis] += layers)
    {
      int high[3] = { grid->size[0], grid->size[1], grid->size[2] };
      high[axis] = MIN (params.first[axis] + layers, high[axis]);
      g_autoptr (LbBuffer) samples =
          find_samples (self, queue, lb_auto_grid_pixels (grid, params.first, high), &params);
      lb_queue_launch (
          queue, &(LbLaunch){ "auto", kernel, lb_box_extent (lb_auto_box (params.first, high)),
                              .buffers = { samples, self->channels, colors }, LB_PARAMS (params) });
    }
}
