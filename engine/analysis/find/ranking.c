#include "analysis/find/ranking.h"

#include "analysis/find/pixel-classifier.h"

#define PENALTY 12.0f

void
lb_ranking_free (LbRanking *self)
{
  g_free (self->inside);
  g_free (self->outline);
  g_free (self->features);
  g_free (self);
}

LbRanking *
lb_ranking_new (const LbRankers *rankers, const LbScaleSpace *space, const float *classifier,
                const LbReference *reference, LbJob *job, GError **error)
{
  g_autoptr (LbRanking) self = g_new (LbRanking, 1);
  *self = (LbRanking){ rankers, space, reference };
  if (classifier != NULL)
    {
      if ((self->inside = lb_try_new (float, space->count, error)) == NULL
          || (self->outline = lb_try_new (float, space->count, error)) == NULL)
        return NULL;
      lb_pixel_classifier_run (classifier, space, self->inside, self->outline, job);
    }
  if (!lb_job_check (job, error)
      || (self->features = lb_pixel_features_new (space, self->inside, self->outline, error))
             == NULL)
    return NULL;

  double sums[LB_N_PIXEL_FEATURES] = { 0 };
  for (gsize i = 0; i < space->count; i++)
    for (int c = 0; c < LB_N_PIXEL_FEATURES; c++)
      sums[c] += self->features[i][c];
  for (int c = 0; c < LB_N_PIXEL_FEATURES; c++)
    self->mean[c] = (float) (sums[c] / (double) space->count);
  return g_steal_pointer (&self);
}

/* The mean difference in looks, in the examples' spreads. Shape and the classifier are left out. */
static float
measure_distance (const LbProfile *a, const LbProfile *b, const LbProfile *spread)
{
  LbPixelFeatures apart[] = {
    (a->mean - b->mean) / (spread->mean + 0.02f),
    (a->spread - b->spread) / (spread->spread + 0.01f),
    (a->inner - b->inner) / (spread->inner + 0.02f),
    (a->edge - b->edge) / (spread->edge + 0.02f),
    (a->outer - b->outer) / (spread->outer + 0.02f),
    (a->step - b->step) / (spread->step + 0.005f),
  };
  gsize count = G_N_ELEMENTS (apart);
  float sum = 0;
  for (gsize i = 0; i < count; i++)
    for (int c = 0; c < LB_PIXEL_INSIDE; c++)
      sum += fabsf (apart[i][c]);
  return sum / (float) (count * LB_PIXEL_INSIDE);
}

static float
measure_whole_distance (const LbProfile *a, const LbProfile *b, const LbProfile *spread)
{
  float size = (a->size - b->size) / (spread->size + 0.1f);
  float elongation = (a->elongation - b->elongation) / (spread->elongation + 0.1f);
  return measure_distance (a, b, spread) + (fabsf (size) + fabsf (elongation)) / 6 + 1e-3f;
}

float
lb_reference_penalty (const LbReference *self, const LbProfile *profile)
{
  float nearness = 0; /* to a rejected object, against that to the typical one */
  for (int i = 0; i < (int) self->n_rejected; i++)
    nearness = fmaxf (nearness,
                      1
                          - measure_whole_distance (profile, &self->rejected[i], &self->spread)
                                / measure_whole_distance (profile, &self->typical, &self->spread));

  /* A ring's outline is longer than that of the disc which holds it. */
  float too_solid = self->typical.roughness - self->spread.roughness - 0.1f - profile->roughness;
  /* A corner of the background can pass for a huge object that the border cuts. */
  float too_large = profile->size - self->typical.size - 0.7f;
  return PENALTY
         * (nearness + self->has_holes * fmaxf (too_solid, 0)
            + profile->border * fmaxf (too_large, 0));
}

/* About the logarithm of the ratio, but from -2 to 2. */
static inline float
compare (float a, float b)
{
  return 2 * (a - b) / (a + b + 0.004f);
}

/* From -1 to 1. */
static inline float
against (float value, float unit)
{
  return value / (fabsf (value) + unit + 1e-4f);
}

#define N_TRAITS 12

/* What makes any object an object, whatever its brightness and contrast. */
static void
list_traits (const LbRanking *self, const LbProfile *p, float sign, float *out)
{
  float contrast = p->mean[LB_PIXEL_BRIGHTNESS] - p->outer[LB_PIXEL_BRIGHTNESS];
  float slope = p->edge[LB_PIXEL_SLOPE], steepness = p->absolute_step[LB_PIXEL_BRIGHTNESS];
  const float traits[N_TRAITS] = {
    p->roughness,
    p->elongation,
    p->irregularity,
    compare (slope, p->mean[LB_PIXEL_SLOPE]),
    compare (slope, p->inner[LB_PIXEL_SLOPE]),
    compare (slope, p->outer[LB_PIXEL_SLOPE]),
    compare (slope, self->mean[LB_PIXEL_SLOPE]),
    p->edge_spread[LB_PIXEL_SLOPE] / (slope + 0.002f),
    sign * p->step[LB_PIXEL_BRIGHTNESS] / (steepness + 1e-4f),
    against (sign * contrast, 2 * p->spread[LB_PIXEL_BRIGHTNESS]),
    against (sign * contrast, 2 * p->edge_spread[LB_PIXEL_BRIGHTNESS]),
    against (sign * (p->mean[LB_PIXEL_BRIGHTNESS] - self->mean[LB_PIXEL_BRIGHTNESS]), 0.2f),
  };
  memcpy (out, traits, sizeof traits);
}

static inline float
tint_distance (const LbPixelFeatures *a, const LbPixelFeatures *b)
{
  float red = (*a)[LB_PIXEL_RED] - (*b)[LB_PIXEL_RED],
        yellow = (*a)[LB_PIXEL_YELLOW] - (*b)[LB_PIXEL_YELLOW];
  return sqrtf (red * red + yellow * yellow);
}

static void
list_comparisons (const LbProfile *p, const LbReference *reference, float *out)
{
  const LbProfile *t = &reference->typical;
  float sign = lb_profile_polarity (t);
  float unit = fabsf (t->mean[LB_PIXEL_BRIGHTNESS] - t->outer[LB_PIXEL_BRIGHTNESS])
               + t->spread[LB_PIXEL_BRIGHTNESS] + reference->spread.mean[LB_PIXEL_BRIGHTNESS];
  const float comparisons[] = {
    p->size - t->size,
    fabsf (p->size - t->size) / (reference->spread.size + 0.25f),
    reference->spread.size,
    p->mean[LB_PIXEL_INSIDE],
    p->spread[LB_PIXEL_INSIDE],
    p->inner[LB_PIXEL_INSIDE],
    p->edge[LB_PIXEL_INSIDE],
    p->edge_spread[LB_PIXEL_INSIDE],
    p->outer[LB_PIXEL_INSIDE],
    t->mean[LB_PIXEL_INSIDE],
    compare (p->mean[LB_PIXEL_OUTLINE], t->mean[LB_PIXEL_OUTLINE]),
    compare (p->edge[LB_PIXEL_OUTLINE], t->edge[LB_PIXEL_OUTLINE]),
    compare (p->edge[LB_PIXEL_OUTLINE], p->inner[LB_PIXEL_OUTLINE]),
    compare (p->edge[LB_PIXEL_OUTLINE], p->outer[LB_PIXEL_OUTLINE]),
    compare (p->edge[LB_PIXEL_OUTLINE], p->edge_spread[LB_PIXEL_OUTLINE]),
    compare (p->edge[LB_PIXEL_SLOPE], t->edge[LB_PIXEL_SLOPE]),
    compare (p->mean[LB_PIXEL_GRAIN], t->mean[LB_PIXEL_GRAIN]),
    against (sign * (p->mean[LB_PIXEL_BRIGHTNESS] - t->mean[LB_PIXEL_BRIGHTNESS]), unit),
    against (sign * (p->outer[LB_PIXEL_BRIGHTNESS] - t->outer[LB_PIXEL_BRIGHTNESS]), unit),
    against (tint_distance (&p->mean, &t->mean), tint_distance (&t->mean, &t->outer) + unit / 4),
    against (measure_distance (p, t, &reference->spread), 1.5f),
  };
  G_STATIC_ASSERT (2 * N_TRAITS + 4 + G_N_ELEMENTS (comparisons) == LB_RANKER_INPUTS);
  memcpy (out, comparisons, sizeof comparisons);
}

float
lb_ranking_rate (const LbRanking *self, const LbRegion *region, const LbProfile *profile)
{
  const LbProfile *typical = self->reference ? &self->reference->typical : profile;
  float inputs[LB_RANKER_INPUTS] = { 0 }, *out = inputs;
  float slope = profile->edge[LB_PIXEL_SLOPE];
  *out++ = profile->size + (float) log (self->space->diameter);
  *out++ = profile->border;
  *out++ = compare (profile->absolute_step[LB_PIXEL_BRIGHTNESS], slope * slope);
  *out++ = against (tint_distance (&profile->mean, &profile->outer),
                    profile->spread[LB_PIXEL_RED] + profile->spread[LB_PIXEL_YELLOW]);
  list_traits (self, profile, lb_profile_polarity (typical), out);
  if (self->reference == NULL)
    {
      out[N_TRAITS] = slope;
      out[N_TRAITS + 1] = compare (profile->mean[LB_PIXEL_GRAIN], profile->outer[LB_PIXEL_GRAIN]);
      out[N_TRAITS + 2] = compare (profile->mean[LB_PIXEL_GRAIN], self->mean[LB_PIXEL_GRAIN]);
      return lb_rankers_run (self->rankers, LB_RANKER_SURVEY, region, self->space->extent, inputs);
    }

  list_traits (self, typical, lb_profile_polarity (typical), out + N_TRAITS);
  for (int i = 0; i < N_TRAITS; i++)
    out[N_TRAITS + i] = out[i] - out[N_TRAITS + i];
  list_comparisons (profile, self->reference, out + 2 * N_TRAITS);
  return lb_rankers_run (self->rankers, LB_RANKER_PLAIN, region, self->space->extent, inputs)
         - lb_reference_penalty (self->reference, profile);
}
