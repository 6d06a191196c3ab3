#include "analysis/find/candidates.h"

#include "analysis/find/merge-tree.h"
#include "core/parallel.h"

#define LEAST_LOGIT (-3.5f)
#define MOST_OVERLAP 0.25
#define LEAST_PIXELS 6

typedef enum
{
  CUT_INSIDE,     /* at a probability, and at necks */
  CUT_OUTLINE,    /* likewise, but along likely outlines */
  CUT_BRIGHTNESS, /* at a share of the way from the surroundings to the object, and at necks */
  CUT_BLOB,       /* likewise, after evening out the light */
  CUT_VALLEYS,    /* likewise, but along valleys of brightness */
  CUT_SLOPE,      /* everywhere, along edges */
} CutKind;

typedef struct
{
  CutKind kind;
  float level;
  gboolean fills_holes;
  float sign; /* where there are no examples to tell bright objects from dark ones */
} Cut;

static const Cut with_examples[] = {
  { CUT_SLOPE },
  { CUT_OUTLINE, -1 },
  { CUT_OUTLINE, 0.25f, TRUE },
  { CUT_INSIDE, 0.15f },
  { CUT_INSIDE, 0.3f, TRUE },
  { CUT_INSIDE, 0.5f },
  { CUT_INSIDE, 0.7f, TRUE },
  { CUT_BRIGHTNESS, 0.15f, TRUE },
  { CUT_BRIGHTNESS, 0.5f },
  { CUT_BRIGHTNESS, 0.85f, TRUE },
  { CUT_BLOB, 0.4f, TRUE },
  { CUT_VALLEYS, 0.3f },
};

/* Here the levels are in standard deviations of the image. */
static const Cut without_examples[] = {
  { CUT_SLOPE },
  { CUT_BRIGHTNESS, -0.6f, TRUE, 1 },
  { CUT_BRIGHTNESS, 0.3f, FALSE, 1 },
  { CUT_BRIGHTNESS, 1.3f, TRUE, 1 },
  { CUT_BLOB, 0.3f, TRUE, 1 },
  { CUT_BRIGHTNESS, -0.6f, TRUE, -1 },
  { CUT_BRIGHTNESS, 0.3f, FALSE, -1 },
  { CUT_BRIGHTNESS, 1.3f, TRUE, -1 },
  { CUT_BLOB, 0.3f, TRUE, -1 },
};

typedef struct
{
  const LbRanking *ranking;
  Cut cut;
  LbJob *job;
  guint8 *scratch;
  GPtrArray *found;
  GError *error;
} Cutting;

static void
free_candidate (LbCandidate *self)
{
  g_clear_pointer (&self->region, lb_region_free);
  g_clear_pointer (&self->exact, lb_region_free);
  g_free (self);
}

GPtrArray *
lb_candidates_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) free_candidate);
}

static void
consider (const LbRegion *region, gpointer data)
{
  Cutting *self = data;
  const LbRanking *ranking = self->ranking;
  LbProfile profile = lb_profile_measure (region, ranking->space, ranking->features, self->scratch);
  float logit = lb_ranking_rate (ranking, region, &profile);
  if (logit < LEAST_LOGIT || self->error != NULL
      || !lb_memory_check (32.0 * (region->runs->len + self->found->len), &self->error))
    return;
  LbCandidate candidate = { lb_region_duplicate (region), NULL, profile, logit };
  g_ptr_array_add (self->found, g_memdup2 (&candidate, sizeof candidate));
}

static double
count_typical_pixels (const LbScaleSpace *space)
{
  return pow (space->diameter / lb_equivalent_diameter (1, space->steps, space->dimensions),
              space->dimensions);
}

/* Sets @plane to INFINITY where the objects may be, and to 0 elsewhere. */
static void
threshold (const LbRanking *ranking, Cut cut, float *plane)
{
  gsize count = ranking->space->count;
  int feature = cut.kind == CUT_BRIGHTNESS                        ? LB_PIXEL_BRIGHTNESS
                : cut.kind == CUT_BLOB || cut.kind == CUT_VALLEYS ? LB_PIXEL_BLOB
                                                                  : LB_PIXEL_INSIDE;
  float sign = 1, level = cut.kind == CUT_SLOPE ? -1 : cut.level;
  if (feature != LB_PIXEL_INSIDE && ranking->reference != NULL)
    {
      const LbProfile *typical = &ranking->reference->typical;
      sign = lb_profile_polarity (typical);
      level = sign
              * (typical->outer[feature]
                 + cut.level * (typical->inner[feature] - typical->outer[feature]));
    }
  else if (feature != LB_PIXEL_INSIDE)
    {
      double squares = 0;
      for (gsize i = 0; i < count; i++)
        squares += pow (ranking->features[i][feature] - ranking->mean[feature], 2);
      sign = cut.sign;
      level = sign * ranking->mean[feature] + cut.level * (float) sqrt (squares / (double) count);
    }
  for (gsize i = 0; i < count; i++)
    plane[i] = sign * ranking->features[i][feature] > level ? INFINITY : 0;
}

/* Fills the gaps that are smaller than an object, such as a nucleolus or a highlight. */
static gboolean
fill_holes (const LbScaleSpace *space, float *plane, GError **error)
{
  g_autoptr (LbRegion) gaps = lb_region_new (1);
  LbExtent extent = space->extent;
  const float *row = plane;
  for (int z = 0; z < extent.depth; z++)
    for (int y = 0; y < extent.height; y++, row += extent.width)
      {
        if (y % 64 == 0 && !lb_memory_check (48.0 * (gaps->runs->len + 32.0 * extent.width), error))
          return FALSE;
        for (int x = 0; x < extent.width; x++)
          {
            int first = x;
            while (x < extent.width && row[x] == 0)
              x++;
            if (x > first)
              lb_region_add (gaps, (LbRun){ first, y, z, x - first });
          }
      }

  g_autoptr (GPtrArray) pieces = lb_region_try_split (gaps, LB_TOUCH_CORNERS, error);
  double largest = count_typical_pixels (space) / 2;
  for (guint p = 0; pieces != NULL && p < pieces->len; p++)
    {
      const LbRegion *piece = pieces->pdata[p];
      for (guint r = 0; (double) piece->pixels < largest && r < piece->runs->len; r++)
        {
          LbRun run = lb_region_runs (piece)[r];
          for (int x = run.x; x < run.x + run.length; x++)
            plane[lb_scale_space_index (space, x, run.y, run.z)] = INFINITY;
        }
    }
  return pieces != NULL;
}

static gboolean
cut_up (Cutting *self, GError **error)
{
  const LbRanking *ranking = self->ranking;
  const LbScaleSpace *space = ranking->space;
  g_autofree float *heights = lb_try_new (float, space->count, error);
  g_autofree guint8 *scratch = heights ? lb_try_new (guint8, space->count, error) : NULL;
  if (scratch == NULL || !lb_job_check (self->job, error))
    return FALSE;
  threshold (ranking, self->cut, heights);
  if (self->cut.fills_holes && !fill_holes (space, heights, error))
    return FALSE;
  for (gsize i = 0; i < space->count; i++)
    scratch[i] = heights[i] > 0;

  CutKind kind = self->cut.kind;
  gboolean by_necks = kind == CUT_INSIDE || kind == CUT_BRIGHTNESS || kind == CUT_BLOB;
  LbFloatBox box = lb_scale_space_box (space, heights);
  if (by_necks)
    lb_float_box_distance (&box, space->steps);
  float sign = ranking->reference ? lb_profile_polarity (&ranking->reference->typical) : 1;
  for (gsize i = 0; i < space->count; i++)
    heights[i] = by_necks              ? MIN (heights[i], (float) LB_MAX_SIDE)
                 : kind == CUT_OUTLINE ? ranking->inside[i] / 4 - ranking->outline[i]
                 : kind == CUT_VALLEYS ? sign * space->brightness[0][i]
                                       : -ranking->features[i][LB_PIXEL_SLOPE];
  lb_float_box_blur (&box, by_necks ? 1 : 0.8, space->steps);
  for (gsize i = 0; i < space->count; i++)
    heights[i] = scratch[i] ? heights[i] : -INFINITY, scratch[i] = 0;

  /* A survey looks again at other scales, so each need not reach far. */
  double typical = count_typical_pixels (space), range = ranking->reference ? 30 : 6;
  LbLandscape landscape = { space->extent, heights, by_necks,
                            (guint64) MAX (LEAST_PIXELS, typical / (range + 4)),
                            (guint64) (typical * range) };
  self->scratch = scratch;
  return lb_landscape_for_each_group (&landscape, consider, self, self->job, error);
}

static void
run_cuttings (gpointer data, gsize begin, gsize end)
{
  for (Cutting *self = (Cutting *) data + begin; self < (Cutting *) data + end; self++)
    {
      g_autoptr (GError) error = NULL;
      if (!cut_up (self, &error) && self->error == NULL)
        self->error = g_steal_pointer (&error);
    }
}

GPtrArray *
lb_candidates_gather (const LbRanking *ranking, LbJob *job, GError **error)
{
  const Cut *cuts = ranking->reference ? with_examples : without_examples;
  gsize count = ranking->reference ? G_N_ELEMENTS (with_examples) : G_N_ELEMENTS (without_examples);
  g_autofree Cutting *cuttings = g_new (Cutting, count);
  for (gsize i = 0; i < count; i++)
    cuttings[i] = (Cutting){ ranking, cuts[i], job, .found = lb_candidates_new () };
  lb_parallel_for (count, 1, run_cuttings, cuttings);

  g_autoptr (GPtrArray) all = lb_candidates_new ();
  gboolean ok = TRUE;
  for (gsize i = 0; i < count; i++)
    {
      if (ok && cuttings[i].error != NULL)
        g_propagate_error (error, g_steal_pointer (&cuttings[i].error)), ok = FALSE;
      g_clear_error (&cuttings[i].error);
      g_ptr_array_extend_and_steal (all, cuttings[i].found);
    }
  return ok ? g_steal_pointer (&all) : NULL;
}

static int
compare_logits (gconstpointer a, gconstpointer b)
{
  float first = (*(LbCandidate *const *) a)->logit, second = (*(LbCandidate *const *) b)->logit;
  return (first < second) - (first > second);
}

GPtrArray *
lb_candidates_choose (GPtrArray *candidates, LbExtent extent, guint8 *taken)
{
  GPtrArray *chosen = g_ptr_array_new ();
  g_ptr_array_sort (candidates, compare_logits);
  for (guint i = 0; i < candidates->len; i++)
    {
      LbCandidate *candidate = candidates->pdata[i];
      const LbRegion *region = candidate->region;
      if (candidate->logit < LEAST_LOGIT
          || (double) lb_region_count_marked (region, extent, taken)
                 >= MOST_OVERLAP * (double) region->pixels)
        continue;
      lb_region_mark (region, extent, taken, TRUE);
      g_ptr_array_add (chosen, candidate);
    }
  return chosen;
}
