#include "analysis/find/appearance.h"

/* Only so many views are learnt from, so that many examples in a large image cost no more. */
#define MOST_VIEWS 9
#define RIDGE 0.5f
#define ITERATIONS 12

typedef float Features[LB_VIEW_FEATURES];

typedef struct
{
  Features features;
  float target, weight;
} Row;

static float
dot (const float *a, const float *b)
{
  float sums[8] = { 0 };
  for (int c = 0; c < LB_VIEW_FEATURES; c += 8)
    for (int k = 0; k < 8; k++)
      sums[k] += a[c + k] * b[c + k];
  return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
}

static void
add_scaled (float *restrict sums, const float *restrict values, float factor)
{
  for (int c = 0; c < LB_VIEW_FEATURES; c++)
    sums[c] += factor * values[c];
}

float
lb_appearance_inside (const LbAppearance *self, const float *features)
{
  return dot (self->weights, features) + self->bias;
}

float
lb_appearance_similarity (const LbAppearance *self, const float *features, int first, int end)
{
  float product = 0, own = 1e-9f, theirs = 1e-9f;
  for (int c = first; c < end; c++)
    {
      float value = features[c] - self->background[c];
      product += value * self->object[c];
      own += value * value, theirs += self->object[c] * self->object[c];
    }
  return product / sqrtf (own * theirs);
}

/* Ridge regression on standardized features, by conjugate gradients. */
static void
regress (LbAppearance *self, Row *rows, guint count)
{
  Features mean = { 0 }, gain = { 0 }, residual = { 0 }, direction, solution = { 0 };
  float total = 0, mean_target = 0;
  for (guint r = 0; r < count; r++)
    total += rows[r].weight;
  for (Row *row = rows; row < rows + count; row++)
    {
      row->weight /= total;
      add_scaled (mean, row->features, row->weight);
      mean_target += row->weight * row->target;
    }
  for (Row *row = rows; row < rows + count; row++)
    for (int c = 0; c < LB_VIEW_FEATURES; c++)
      {
        row->features[c] -= mean[c];
        gain[c] += row->weight * row->features[c] * row->features[c];
      }
  for (int c = 0; c < LB_VIEW_FEATURES; c++)
    gain[c] = 1 / sqrtf (gain[c] + 1e-8f);
  for (Row *row = rows; row < rows + count; row++)
    {
      for (int c = 0; c < LB_VIEW_FEATURES; c++)
        row->features[c] *= gain[c];
      add_scaled (residual, row->features, row->weight * (row->target - mean_target));
    }

  memcpy (direction, residual, sizeof direction);
  for (int i = 0; i < ITERATIONS && dot (residual, residual) > 1e-12f; i++)
    {
      Features image = { 0 };
      add_scaled (image, direction, RIDGE);
      for (Row *row = rows; row < rows + count; row++)
        add_scaled (image, row->features, row->weight * dot (row->features, direction));
      float before = dot (residual, residual), step = before / dot (direction, image);
      add_scaled (solution, direction, step);
      add_scaled (residual, image, -step);
      float keep = dot (residual, residual) / before;
      for (int c = 0; c < LB_VIEW_FEATURES; c++)
        direction[c] = residual[c] + keep * direction[c];
    }
  for (int c = 0; c < LB_VIEW_FEATURES; c++)
    self->weights[c] = solution[c] * gain[c];
  self->bias = mean_target - dot (self->weights, mean);
}

static gboolean
is_centred_in (const LbRegion *region, LbBox box)
{
  LbRun run = lb_region_runs (region)[region->runs->len / 2];
  return lb_box_holds (box, run.x + run.length / 2.0, run.y + 0.5);
}

gboolean
lb_appearance_learn (LbAppearance *self, const LbViews *views, const LbScaleSpace *space,
                     const GArray *samples, const GPtrArray *examples, LbJob *job, GError **error)
{
  g_autofree Row *rows = lb_try_new (Row, samples->len, error);
  if (rows == NULL)
    return FALSE;
  Features object = { 0 }, background = { 0 };
  guint n_rows = 0, n_objects = 0, n_views = 0;
  int all_views = views->columns * views->rows;
  for (int v = 0; v < all_views && n_views < MOST_VIEWS; v++)
    {
      LbBox core = lb_views_core (views, v);
      gboolean is_needed = all_views <= MOST_VIEWS;
      for (guint e = 0; !is_needed && e < examples->len; e++)
        is_needed = is_centred_in (examples->pdata[e], core);
      if (!is_needed)
        continue;
      g_autoptr (LbView) view = lb_views_encode (views, v, job, error);
      if (view == NULL)
        return FALSE;

      Features pooled;
      for (guint e = 0; e < examples->len; e++)
        if (is_centred_in (examples->pdata[e], core))
          {
            lb_view_pool_features (view, examples->pdata[e], pooled);
            add_scaled (object, pooled, 1), n_objects++;
          }
      for (int n = 0; n < 1024; n++)
        lb_view_add_features (view, core.x + core.width * ((n & 31) + 0.5) / 32,
                              core.y + core.height * ((n >> 5) + 0.5) / 32, 1.0f / 1024,
                              background);
      n_views++;
      for (guint i = 0; i < samples->len; i++)
        {
          LbPixelSample sample = g_array_index (samples, LbPixelSample, i);
          double x = (sample.x + 0.5) * space->image_extent.width / space->extent.width;
          double y = (sample.y + 0.5) * space->image_extent.height / space->extent.height;
          if (!lb_box_holds (core, x, y))
            continue;
          Row *row = &rows[n_rows++];
          lb_view_add_features (view, x, y, 1, row->features);
          row->target = sample.inside, row->weight = sample.weight;
        }
    }

  for (int c = 0; c < LB_VIEW_FEATURES; c++)
    {
      self->background[c] = background[c] / (float) n_views;
      self->object[c] = object[c] / (float) n_objects - self->background[c];
    }
  regress (self, rows, n_rows);
  return TRUE;
}
