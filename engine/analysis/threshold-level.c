/* Every estimate here comes from an even spread of samples, so only the passes that apply them grow
 * with the image. */
#include "analysis/threshold-level.h"

#include <stdlib.h>

#define MAX_SAMPLES 40000
#define BLUR_SIGMA 1.0
/* In deviations of the noise before blurring, which is some three times what is left after. */
#define NOISE_CLEARANCE 1.3f

enum
{
  PLANE_TERMS = 3,
  QUADRIC_TERMS = 6,
};

typedef struct
{
  int count;
  gsize places[MAX_SAMPLES];
  float values[MAX_SAMPLES];
  float scratch[MAX_SAMPLES];
} Samples;

/* Steps of the golden ratio cover the image evenly and never fall in with its width. */
static Samples *
place_samples (const LbFloatBox *grey)
{
  Samples *samples = g_new (Samples, 1);
  samples->count = (int) MIN (grey->count, MAX_SAMPLES);
  for (int i = 0; i < samples->count; i++)
    samples->places[i] = grey->count <= MAX_SAMPLES
                             ? (gsize) i
                             : (gsize) (fmod (i * 0.6180339887498949, 1) * (double) grey->count);
  return samples;
}

static int
compare_floats (const void *a, const void *b)
{
  float first = *(const float *) a, second = *(const float *) b;
  return (first > second) - (first < second);
}

static float
median (float *values, int count)
{
  qsort (values, count, sizeof *values, compare_floats);
  return count > 0 ? values[count / 2] : 0;
}

/* From the differences between neighbours, which the objects hardly touch. */
static float
estimate_noise (const LbFloatBox *grey, Samples *samples)
{
  int count = 0;
  for (int i = 0; i < samples->count; i++)
    if (samples->places[i] > 0)
      {
        const float *value = grey->values + samples->places[i];
        if (isfinite (value[0] - value[-1]))
          samples->scratch[count++] = fabsf (value[0] - value[-1]);
      }
  return median (samples->scratch, count) / (0.6745f * (float) G_SQRT2);
}

static void
replace_non_finite (LbFloatBox *grey, Samples *samples)
{
  int count = 0;
  for (int i = 0; i < samples->count; i++)
    if (isfinite (grey->values[samples->places[i]]))
      samples->scratch[count++] = grey->values[samples->places[i]];
  float usual = median (samples->scratch, count);
  for (gsize i = 0; i < grey->count; i++)
    if (!isfinite (grey->values[i]))
      grey->values[i] = usual;
}

/* Otsu's level for sorted values: the one that puts the two classes' means furthest apart. */
static float
split_sorted (const float *values, int count)
{
  double total = 0, below = 0, best = 0;
  for (int i = 0; i < count; i++)
    total += values[i];

  float level = values[count - 1];
  for (int n = 1; n < count; n++)
    {
      below += values[n - 1];
      double apart = (total - below) / (count - n) - below / n;
      if (apart * apart * n * (count - n) > best)
        {
          best = apart * apart * n * (count - n);
          level = (values[n - 1] + values[n]) / 2;
        }
    }
  return level;
}

static void
find_terms (LbBox box, int x, int y, double terms[QUADRIC_TERMS])
{
  double u = (2.0 * x + 1) / box.width - 1, v = (2.0 * y + 1) / box.height - 1;
  memcpy (terms, (double[]){ 1, u, v, u * u, u * v, v * v }, QUADRIC_TERMS * sizeof *terms);
}

static void
find_sample_terms (LbBox box, gsize place, double terms[QUADRIC_TERMS])
{
  find_terms (box, (int) (place % box.width), (int) (place / box.width % box.height), terms);
}

/* A smooth lighting over x and y, the same in every slice. */
typedef struct
{
  double weights[QUADRIC_TERMS];
} Lighting;

static float
light_at (const Lighting *lighting, const double terms[QUADRIC_TERMS])
{
  double sum = 0;
  for (int t = 0; t < QUADRIC_TERMS; t++)
    sum += lighting->weights[t] * terms[t];
  return (float) sum;
}

/* Fits, by least squares, the samples whose value is not above @limit; then sets each value to its
 * height above the fit. */
static Lighting
fit_lighting (const LbFloatBox *grey, Samples *samples, int n_terms, float limit)
{
  double system[QUADRIC_TERMS][QUADRIC_TERMS + 1] = { { 0 } }, terms[QUADRIC_TERMS];
  for (int i = 0; i < samples->count; i++)
    if (samples->values[i] <= limit)
      {
        find_sample_terms (grey->box, samples->places[i], terms);
        for (int row = 0; row < n_terms; row++)
          for (int t = 0; t <= n_terms; t++)
            system[row][t] +=
                terms[row] * (t < n_terms ? terms[t] : grey->values[samples->places[i]]);
      }

  /* A little damping keeps the terms that the samples say nothing about at 0. */
  for (int t = 1; t < n_terms; t++)
    system[t][t] += 1e-4 * system[0][0];
  for (int pivot = 0; pivot < n_terms; pivot++)
    for (int row = 0; row < n_terms; row++)
      for (int t = n_terms; row != pivot && t >= pivot; t--)
        system[row][t] -= system[pivot][t] * system[row][pivot] / system[pivot][pivot];

  Lighting lighting = { { 0 } };
  for (int t = 0; t < n_terms; t++)
    lighting.weights[t] = system[t][n_terms] / system[t][t];
  for (int i = 0; i < samples->count; i++)
    {
      find_sample_terms (grey->box, samples->places[i], terms);
      samples->values[i] = grey->values[samples->places[i]] - light_at (&lighting, terms);
    }
  return lighting;
}

static float
split_samples (Samples *samples)
{
  memcpy (samples->scratch, samples->values, samples->count * sizeof (float));
  qsort (samples->scratch, samples->count, sizeof (float), compare_floats);
  return split_sorted (samples->scratch, samples->count);
}

static void
read_samples (const LbFloatBox *grey, Samples *samples)
{
  for (int i = 0; i < samples->count; i++)
    samples->values[i] = grey->values[samples->places[i]];
}

static gboolean
has_bright_border (const LbFloatBox *grey, Samples *samples)
{
  read_samples (grey, samples);
  fit_lighting (grey, samples, PLANE_TERMS, INFINITY);
  float level = split_samples (samples);

  int votes = 0;
  double reach_x = 0.9 - 1.0 / grey->box.width, reach_y = 0.9 - 1.0 / grey->box.height;
  for (int i = 0; i < samples->count; i++)
    {
      double terms[QUADRIC_TERMS];
      find_sample_terms (grey->box, samples->places[i], terms);
      if (fabs (terms[1]) >= reach_x || fabs (terms[2]) >= reach_y)
        votes += samples->values[i] > level ? 1 : -1;
    }
  return votes > 0;
}

/* Fits the lighting to what seems background, judges that anew, and so on. */
static void
even_out (LbFloatBox *grey, Samples *samples)
{
  Lighting lighting;
  read_samples (grey, samples);
  for (int round = 0; round < 5; round++)
    lighting = fit_lighting (grey, samples, round < 2 ? PLANE_TERMS : QUADRIC_TERMS,
                             split_samples (samples));

  float *value = grey->values;
  for (int row = 0; row < grey->box.height * grey->box.depth; row++)
    for (int x = 0; x < grey->box.width; x++)
      {
        double terms[QUADRIC_TERMS];
        find_terms (grey->box, x, row % grey->box.height, terms);
        *value++ -= light_at (&lighting, terms);
      }
}

/* Otsu's level of the heights' square roots, so that a few bright objects do not hide the dim
 * ones, kept clear of the noise, so that an empty image stays empty. */
static float
choose_level (Samples *samples, float noise)
{
  float *sorted = samples->scratch, plain = split_samples (samples);
  int n_below = 0;
  while (n_below < samples->count && sorted[n_below] <= plain)
    n_below++;

  /* Heights within the background's own spread all count alike. */
  float spread = fmaxf (-sorted[n_below / 20], 0) * 3 + fmaxf (plain, 0) / 4;
  for (int i = 0; i < samples->count; i++)
    sorted[i] = sqrtf (fmaxf (sorted[i] + spread, 0));
  float root = split_sorted (sorted, samples->count);
  return fmaxf (root * root - spread, NOISE_CLEARANCE * noise);
}

static void
negate (LbFloatBox *grey)
{
  for (gsize i = 0; i < grey->count; i++)
    grey->values[i] = -grey->values[i];
}

float
lb_find_threshold (LbFloatBox *grey, const LbThreshold *settings, const double steps[3])
{
  g_autofree Samples *samples = place_samples (grey);
  float noise = estimate_noise (grey, samples);
  replace_non_finite (grey, samples);
  if (!settings->has_level)
    lb_float_box_blur (grey, BLUR_SIGMA, steps);

  gboolean is_dark = settings->polarity == LB_POLARITY_AUTO
                         ? has_bright_border (grey, samples)
                         : settings->polarity == LB_POLARITY_DARK;
  if (is_dark)
    negate (grey);
  if (settings->has_level)
    return (float) (is_dark ? -settings->level : settings->level);

  /* Rounding alone makes differences of this size, in an image of one value. */
  float rounding = fmaxf (1e-5f * fabsf (grey->values[0]), 1e-25f);
  even_out (grey, samples);
  return choose_level (samples, fmaxf (noise, rounding));
}
