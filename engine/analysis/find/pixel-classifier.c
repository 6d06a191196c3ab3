#include "analysis/find/pixel-classifier.h"

#include "core/parallel.h"

#define SAMPLES_OF_A_KIND 3000
#define MOST_TEACHERS 200
#define TRAINING_STEPS 700
#define TRAINING_NOISE 0.3f

typedef struct
{
  float gradient[3], slope;
  float anisotropy; /* how much the curvature differs between directions */
  float bend;       /* the curvature along the gradient, less its mean */
} Derivatives;

typedef struct
{
  const LbScaleSpace *space;
  int reach[LB_N_SCALES][3]; /* of the differences, in pixels */
  float gain[LB_N_SCALES][3];
  const float *weights;
  float *inside, *outline;
  LbJob *job;
} Features;

static Features
prepare_features (const LbScaleSpace *space)
{
  Features self = { space };
  for (int s = 0; s < LB_N_SCALES; s++)
    for (int a = 0; a < 3; a++)
      {
        self.reach[s][a] = (int) CLAMP (round (0.7 * space->sigmas[s] / space->steps[a]), 1, 64);
        self.gain[s][a] = (float) (space->sigmas[s] / (self.reach[s][a] * space->steps[a]));
      }
  return self;
}

G_ALWAYS_INLINE static inline Derivatives
differentiate (const Features *self, int scale, const int place[3], gsize index, int dimensions)
{
  LbExtent extent = self->space->extent;
  const float *at = self->space->brightness[scale] + index, *gain = self->gain[scale];
  int sides[] = { extent.width, extent.height, extent.depth };
  gssize strides[] = { 1, extent.width, (gssize) extent.width * extent.height }, up[3], down[3];
  Derivatives result = { 0 };
  float trace = 0, squares = 0, steepness = 0, along = 0;
#pragma GCC unroll 3
  for (int a = 0; a < dimensions; a++)
    {
      up[a] = strides[a] * MIN (self->reach[scale][a], sides[a] - 1 - place[a]);
      down[a] = -strides[a] * MIN (self->reach[scale][a], place[a]);
      float rise = result.gradient[a] = gain[a] * (at[up[a]] - at[down[a]]) / 2;
      float curve = gain[a] * gain[a] * (at[up[a]] + at[down[a]] - 2 * at[0]);
      trace += curve, squares += curve * curve;
      steepness += rise * rise, along += rise * rise * curve;
      for (int b = 0; b < a; b++)
        {
          float twist = gain[a] * gain[b] / 4
                        * (at[up[a] + up[b]] + at[down[a] + down[b]] - at[up[a] + down[b]]
                           - at[down[a] + up[b]]);
          squares += 2 * twist * twist;
          along += 2 * rise * result.gradient[b] * twist;
        }
    }
  float mean = trace / (float) dimensions;
  result.slope = sqrtf (steepness);
  result.anisotropy = sqrtf (fabsf (squares - trace * mean));
  result.bend = (along - mean * steepness) / (steepness + 1e-8f);
  return result;
}

static void
describe_pixel (const Features *self, int x, int y, int z, float *out)
{
  const LbScaleSpace *space = self->space;
  gsize i = lb_scale_space_index (space, x, y, z);
  int place[] = { x, y, z };
  Derivatives at[LB_N_SCALES - 1];
  *out++ = space->brightness[0][i];
  for (int s = 0; s < LB_N_SCALES - 1; s++)
    {
      at[s] = space->dimensions == 2 ? differentiate (self, s, place, i, 2)
                                     : differentiate (self, s, place, i, 3);
      *out++ = space->brightness[s][i] - space->brightness[s + 1][i];
      *out++ = sqrtf (at[s].slope);
      *out++ = sqrtf (at[s].anisotropy);
      if (s > 0)
        *out++ = at[s].bend;
    }
  float agreement = 0;
  for (int a = 0; a < 3; a++)
    agreement += at[1].gradient[a] * at[3].gradient[a];
  *out++ = agreement / (at[1].slope * at[3].slope + 1e-5f);
  *out++ = (space->brightness[0][i] - space->brightness[3][i]) / (space->texture[1][i] + 0.002f);
  for (int s = 0; s < 2; s++)
    {
      *out++ = sqrtf (fabsf (space->texture[s][i]));
      for (int t = 0; t < 2; t++)
        *out++ = space->tint[t][s] ? space->tint[t][s][i] : 0;
    }
}

typedef struct
{
  const LbScaleSpace *space;
  guint8 *is_object;
  GArray *samples;
  GRand *random;
} Sampling;

/* The objects count alike, whatever their size. Near an outline the surroundings are surely not an
 * object; further off they may be a neighbour, so they count less. */
static void
sample_object (Sampling *self, const LbRegion *region, int count, float weight, gboolean is_wanted)
{
  const LbScaleSpace *space = self->space;
  float reach = (float) MAX (2.5, space->diameter / 4);
  LbBox box = lb_box_surround (region->box, reach, space->steps, lb_box_whole (space->extent));
  g_auto (LbFloatBox) depth = lb_float_box_new (box, region, INFINITY, 0);
  g_auto (LbFloatBox) distance = lb_float_box_new (box, region, 0, INFINITY);
  lb_float_box_distance (&depth, space->steps);
  lb_float_box_distance (&distance, space->steps);

  for (int tries = 0, taken = 0; taken < count && tries < 50 * count; tries++)
    {
      int i = g_rand_int_range (self->random, 0, (int) depth.count);
      LbPixelSample sample = { box.x + i % box.width, box.y + i / box.width % box.height,
                               box.z + i / box.width / box.height };
      float apart = distance.values[i];
      gboolean is_object =
          self->is_object[lb_scale_space_index (space, sample.x, sample.y, sample.z)];
      gboolean wants_outside = is_wanted && taken % 2 == 1 && isfinite (depth.values[0]);
      if (wants_outside ? apart == 0 || apart > reach || is_object : apart > 0)
        continue;
      sample.inside = is_wanted && apart == 0 ? 1 : 0;
      sample.outline = is_wanted && MAX (apart, depth.values[i]) < 1.2f ? 1 : 0;
      sample.weight = weight / (float) count * (1 - 0.8f * apart / reach);
      g_array_append_val (self->samples, sample);
      taken++;
    }
}

static gboolean
sample_objects (Sampling *self, const GPtrArray *regions, float weight, gboolean is_wanted,
                GError **error)
{
  guint count = MIN (regions->len, MOST_TEACHERS);
  for (guint i = 0; i < count; i++)
    {
      const LbRegion *region = regions->pdata[(gsize) i * regions->len / count];
      if (!lb_memory_check (32.0 * (double) lb_extent_count (lb_box_extent (region->box)), error))
        return FALSE;
      sample_object (self, region, (int) (SAMPLES_OF_A_KIND / count), weight / (float) count,
                     is_wanted);
    }
  return TRUE;
}

GArray *
lb_teachers_sample (const LbTeachers *self, const LbScaleSpace *space, GError **error)
{
  g_autofree guint8 *is_object = lb_try_new (guint8, space->count, error);
  if (is_object == NULL)
    return NULL;
  for (guint i = 0; i < self->examples->len; i++)
    lb_region_mark (self->examples->pdata[i], space->extent, is_object, TRUE);
  for (guint i = 0; i < self->guesses->len; i++)
    lb_region_mark (self->guesses->pdata[i], space->extent, is_object, TRUE);

  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (LbPixelSample));
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  Sampling sampling = { space, is_object, samples, random };
  float guessed =
      (float) self->guesses->len / (float) (self->guesses->len + 4 * self->examples->len);
  guessed = MIN (guessed, 0.7f);
  float rejected = MIN (0.15f * (float) self->rejected->len, 0.5f);
  if (!sample_objects (&sampling, self->examples, 1 - guessed, TRUE, error)
      || !sample_objects (&sampling, self->guesses, guessed, TRUE, error)
      || !sample_objects (&sampling, self->rejected, rejected, FALSE, error))
    return NULL;

  /* The rest of the image stands for the background, though it holds the objects to be found: where
   * they are, the teachers outweigh it. */
  LbExtent extent = space->extent;
  for (int n = 0; n < SAMPLES_OF_A_KIND; n++)
    {
      int i = g_rand_int_range (random, 0, (int) space->count);
      LbPixelSample sample = { i % extent.width, i / extent.width % extent.height,
                               i / extent.width / extent.height,
                               .weight = 0.4f / SAMPLES_OF_A_KIND };
      if (!is_object[i])
        g_array_append_val (samples, sample);
    }
  return g_steal_pointer (&samples);
}

void
lb_pixel_classifier_train (float *weights, const LbScaleSpace *space, const GArray *samples)
{
  Features features = prepare_features (space);
  g_autofree float *rows = g_new (float, (gsize) samples->len *(LB_PIXEL_FEATURES + 3));
  for (gsize i = 0; i < samples->len; i++)
    {
      LbPixelSample sample = g_array_index (samples, LbPixelSample, i);
      float *row = rows + i * (LB_PIXEL_FEATURES + 3);
      describe_pixel (&features, sample.x, sample.y, sample.z, row);
      row[LB_PIXEL_FEATURES] = sample.inside;
      row[LB_PIXEL_FEATURES + 1] = sample.outline;
      row[LB_PIXEL_FEATURES + 2] = sample.weight;
    }
  lb_perceptron_train (weights, &(LbLesson){ rows, (int) samples->len, LB_PIXEL_FEATURES, 2,
                                             TRAINING_STEPS, TRAINING_NOISE });
}

static void
classify_rows (gpointer data, gsize begin, gsize end)
{
  const Features *self = data;
  LbExtent extent = self->space->extent;
  for (gsize row = begin; row < end && lb_job_check (self->job, NULL); row++)
    for (int x = 0; x < extent.width; x++)
      {
        float inputs[LB_PIXEL_FEATURES], logits[2];
        describe_pixel (self, x, (int) (row % extent.height), (int) (row / extent.height), inputs);
        lb_perceptron_run (self->weights, LB_PIXEL_FEATURES, 2, inputs, logits);
        self->inside[row * extent.width + x] = lb_sigmoid (fmaxf (logits[0], -15));
        self->outline[row * extent.width + x] = lb_sigmoid (fmaxf (logits[1], -15));
      }
}

void
lb_pixel_classifier_run (const float *weights, const LbScaleSpace *space, float *inside,
                         float *outline, LbJob *job)
{
  Features features = prepare_features (space);
  features.weights = weights, features.job = job;
  features.inside = inside, features.outline = outline;
  lb_parallel_for (space->count / space->extent.width, 16, classify_rows, &features);
}
