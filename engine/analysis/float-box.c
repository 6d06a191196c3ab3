#include "analysis/float-box.h"

#include "core/parallel.h"

LbFloatBox
lb_float_box_new (LbBox box, const LbRegion *region, float inside, float outside)
{
  if (!lb_memory_reserve ((double) box.width * box.height * box.depth * sizeof (float)))
    return (LbFloatBox){ 0 };

  gsize count = lb_extent_count (lb_box_extent (box));
  LbFloatBox self = { box, count, g_new (float, count) };
  for (gsize i = 0; i < count; i++)
    self.values[i] = outside;
  if (region != NULL)
    lb_float_box_fill (&self, region, inside);
  return self;
}

void
lb_float_box_fill (LbFloatBox *self, const LbRegion *region, float value)
{
  for (guint i = 0; i < region->runs->len; i++)
    {
      LbRun run = lb_region_runs (region)[i];
      float *row = self->values + lb_box_offset (self->box, run.x, run.y, run.z);
      for (int x = 0; x < run.length; x++)
        row[x] = value;
    }
}

void
lb_float_box_clear (LbFloatBox *self)
{
  g_clear_pointer (&self->values, g_free);
}

void
lb_relative_steps (const double *spacing, LbExtent extent, double steps[3])
{
  double finest = spacing ? MIN (spacing[0], spacing[1]) : 1;
  if (spacing != NULL && extent.depth > 1)
    finest = MIN (finest, spacing[2]);
  for (int a = 0; a < 3; a++)
    steps[a] = spacing ? spacing[a] / finest : 1;
}

/* The lines of a patch along one axis. */
typedef struct
{
  float *values;
  int length;
  gsize stride;
  double step, sigma;
} Lines;

static inline float *
line_start (const Lines *lines, gsize line)
{
  return lines->values + line / lines->stride * lines->stride * lines->length
         + line % lines->stride;
}

static void
for_each_axis (LbFloatBox *self, const double steps[3], double sigma, LbParallelFunc func)
{
  int lengths[] = { self->box.width, self->box.height, self->box.depth };
  gsize stride = 1;
  for (int a = 0; a < 3; stride *= lengths[a++])
    if (lengths[a] > 1)
      {
        Lines lines = { self->values, lengths[a], stride, steps[a], sigma };
        lb_parallel_for (self->count / lengths[a], MAX (65536 / lengths[a], 64), func, &lines);
      }
}

/* The parabola over one pixel, and where it becomes the lowest. */
typedef struct
{
  double apex, height, from;
} Parabola;

/* Felzenszwalb and Huttenlocher (2012): squared distances are the lower envelope of parabolas. */
static void
spread_distances (gpointer data, gsize begin, gsize end)
{
  const Lines *lines = data;
  g_autofree Parabola *envelope = g_new (Parabola, lines->length);
  for (gsize line = begin; line < end; line++)
    {
      float *values = line_start (lines, line);
      int count = 0;
      for (int i = 0; i < lines->length; i++)
        {
          Parabola new = { i * lines->step, values[i * lines->stride], -INFINITY };
          if (isinf (new.height))
            continue;
          for (; count > 0; count--)
            {
              const Parabola *old = &envelope[count - 1];
              new.from =
                  ((new.height - old->height) / (new.apex - old->apex) + new.apex + old->apex) / 2;
              if (new.from > old->from)
                break;
            }
          envelope[count++] = new;
        }

      for (int i = 0, lowest = 0; count > 0 && i < lines->length; i++)
        {
          double at = i * lines->step;
          while (lowest + 1 < count && envelope[lowest + 1].from < at)
            lowest++;
          double apart = at - envelope[lowest].apex;
          values[i * lines->stride] = (float) (apart * apart + envelope[lowest].height);
        }
    }
}

void
lb_float_box_distance (LbFloatBox *self, const double steps[3])
{
  for_each_axis (self, steps, 0, spread_distances);
  for (gsize i = 0; i < self->count; i++)
    self->values[i] = sqrtf (self->values[i]);
}

#define BLUR_ROUNDS 3
#define BLUR_LANES 16

/* Exponential smoothing there and back, over several lines at once to hide its latency. */
static void
smooth_lanes (float (*lanes)[BLUR_LANES], int length, float keep)
{
  /* The addend keeps a decaying tail clear of the denormal numbers, which are slow. */
  const float tiny = 1e-30f;
  for (int round = 0; round < BLUR_ROUNDS; round++)
    {
      float last[BLUR_LANES];
      memcpy (last, lanes[length - 1], sizeof last);
      for (int i = 1; i < length; i++)
        for (int l = 0; l < BLUR_LANES; l++)
          lanes[i][l] += keep * (lanes[i - 1][l] - lanes[i][l]) + tiny;
      /* What the way back would bring from beyond the border, so that no side is favoured. */
      for (int l = 0; l < BLUR_LANES; l++)
        lanes[length - 1][l] = last[l] + (lanes[length - 1][l] - last[l]) / (1 + keep);
      for (int i = length - 2; i >= 0; i--)
        for (int l = 0; l < BLUR_LANES; l++)
          lanes[i][l] += keep * (lanes[i + 1][l] - lanes[i][l]);
    }
}

static void
blur_lines (gpointer data, gsize begin, gsize end)
{
  const Lines *lines = data;
  /* One round has the variance 2 keep / (1 - keep)². */
  double variance = pow (lines->sigma / lines->step, 2) / BLUR_ROUNDS;
  float keep = (float) (variance / (variance + 1 + sqrt (2 * variance + 1)));

  g_autofree gpointer room = g_new0 (float, (gsize) lines->length *BLUR_LANES);
  float (*lanes)[BLUR_LANES] = room;
  for (gsize first = begin; first < end; first += BLUR_LANES)
    {
      int n_lanes = (int) MIN (BLUR_LANES, end - first);
      float *starts[BLUR_LANES];
      for (int l = 0; l < n_lanes; l++)
        starts[l] = line_start (lines, first + l);

      for (int i = 0; i < lines->length; i++)
        for (int l = 0; l < n_lanes; l++)
          lanes[i][l] = starts[l][i * lines->stride];
      smooth_lanes (lanes, lines->length, keep);
      for (int i = 0; i < lines->length; i++)
        for (int l = 0; l < n_lanes; l++)
          starts[l][i * lines->stride] = lanes[i][l];
    }
}

void
lb_float_box_blur (LbFloatBox *self, double sigma, const double steps[3])
{
  for_each_axis (self, steps, sigma, blur_lines);
}

LbRegion *
lb_float_box_above (const LbFloatBox *self, float level, LbLabel label)
{
  LbRegion *region = lb_region_new (label);
  LbBox box = self->box;
  const float *row = self->values;
  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y; y < box.y + box.height; y++, row += box.width)
      for (int x = 0; x < box.width; x++)
        {
          int first = x;
          while (x < box.width && row[x] > level)
            x++;
          if (x > first)
            lb_region_add (region, (LbRun){ box.x + first, y, z, x - first });
        }
  return region;
}

LbFloatBox
lb_region_depth (const LbRegion *region, LbBox within, const double steps[3])
{
  LbBox box = lb_box_surround (region->box, 1, (double[]){ 1, 1, 1 }, within);
  LbFloatBox depth = lb_float_box_new (box, region, INFINITY, 0);
  lb_float_box_distance (&depth, steps);
  return depth;
}

float
lb_region_paint_core (const LbRegion *piece, const double steps[3], double share, double least,
                      LbTileMap *cores)
{
  g_auto (LbFloatBox) depth = lb_region_depth (piece, lb_box_whole (cores->extent), steps);
  float deepest = 0;
  for (gsize i = 0; i < depth.count; i++)
    deepest = fmaxf (deepest, depth.values[i]);
  if (isinf (deepest))
    deepest = 1;

  double level = MIN (MAX (share * deepest, least), 0.75 * deepest);
  g_autoptr (LbRegion) core = lb_float_box_above (&depth, (float) level, piece->label);
  lb_region_paint (core, cores, piece->label);
  return deepest;
}

LbBox
lb_box_surround (LbBox box, double distance, const double steps[3], LbBox within)
{
  int margin[3];
  for (int a = 0; a < 3; a++)
    margin[a] = (int) fmin (ceil (distance / steps[a]), LB_MAX_SIDE);
  LbBox grown = {
    box.x - margin[0],         box.y - margin[1],          box.z - margin[2],
    box.width + 2 * margin[0], box.height + 2 * margin[1], box.depth + 2 * margin[2]
  };
  return lb_box_intersect (grown, within);
}
