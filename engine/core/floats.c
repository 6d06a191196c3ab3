#include "core/floats.h"

#include "core/parallel.h"

#define VALUES_IN_PIECE 4096
#define BLUR_LANES 16

/* The lines along one axis. */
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
for_each_axis (float *values, LbExtent extent, const double steps[3], double sigma,
               LbParallelFunc func)
{
  int lengths[] = { extent.width, extent.height, extent.depth };
  gsize stride = 1;
  for (int a = 0; a < 3; stride *= lengths[a++])
    if (lengths[a] > 1)
      {
        Lines lines = { values, lengths[a], stride, steps[a], sigma };
        lb_parallel_for (lb_extent_count (extent) / lengths[a],
                         LB_CEIL_DIV (VALUES_IN_PIECE, lengths[a] * BLUR_LANES) * BLUR_LANES, func,
                         &lines);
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
      int count = 0, alike = 1;

      /* A level line stays as it is, and round an object most are. */
      while (alike < lines->length && values[alike * lines->stride] == values[0])
        alike++;
      if (alike == lines->length)
        continue;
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
lb_floats_distance (float *values, LbExtent extent, const double steps[3])
{
  for_each_axis (values, extent, steps, 0, spread_distances);
  for (gsize i = 0; i < lb_extent_count (extent); i++)
    values[i] = sqrtf (values[i]);
}

#define BLUR_ROUNDS 3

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
lb_floats_blur (float *values, LbExtent extent, double sigma, const double steps[3])
{
  for_each_axis (values, extent, steps, sigma, blur_lines);
}
