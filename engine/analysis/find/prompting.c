#include "analysis/find/prompting.h"

#include "analysis/find/finder.h"

#define BATCH 8
#define MOST_PREVIEWS 8
#define LEAST_SEED_LOGIT (-2.0f)
#define LEAST_INSIDE 0.25f
#define PEAKS_IN_A_VIEW 100
#define LEAST_QUALITY 0.3f
/* A mask that is this good explains its place: no other prompt goes there. */
#define GOOD_QUALITY 0.7f
#define GOOD_LOGIT (-2.0f)
/* The mean IoU between its masks and the sure candidates at which the network counts for nothing,
 * and that at which it counts in full. */
#define NO_AGREEMENT 0.2f
#define FULL_AGREEMENT 0.6f

typedef struct
{
  double x, y; /* in the image */
  float priority;
  const LbCandidate *candidate; /* that it lies in, or NULL for a peak of the appearance */
} Seed;

/* What is known of a candidate beyond its profile. */
typedef struct
{
  gboolean is_mask;
  float quality, stability; /* of the mask, or of the one most like the candidate */
  float overlap;            /* between the two */
  float partner_logit;
} Evidence;

typedef struct
{
  const LbAppearance *appearance;
  const LbRanking *ranking;
  const LbScaleSpace *space;
  LbView *view;
  guint8 *explained, *scratch; /* planes of the working grid */
  GPtrArray *result;
  GArray *plain_logits;    /* of the result, without the network */
  float agreement, n_sure; /* a sum of IoUs, and their count */
} Prompting;

static gboolean
is_explained (const Prompting *self, const Seed *seed)
{
  LbExtent grid = self->space->extent, image = self->space->image_extent;
  return self
      ->explained[lb_scale_space_index (self->space, (int) (seed->x * grid.width / image.width),
                                        (int) (seed->y * grid.height / image.height), 0)];
}

static Seed
seed_candidate (const LbScaleSpace *space, const LbCandidate *candidate)
{
  LbBox box = candidate->region->box;
  box = (LbBox){ box.x - 1, box.y - 1, 0, box.width + 2, box.height + 2, 1 };
  g_auto (LbFloatBox) depth = lb_float_box_new (box, candidate->region, INFINITY, 0);
  lb_float_box_distance (&depth, space->steps);
  g_auto (LbFloatBox) bulk = lb_float_box_new (box, candidate->region, 1, 0);
  lb_float_box_blur (&bulk, space->diameter / 2, space->steps);
  gsize best = 0;
  for (gsize i = 0; i < depth.count; i++)
    if (depth.values[i] * bulk.values[i] > depth.values[best] * bulk.values[best])
      best = i;
  int x = box.x + (int) (best % box.width), y = box.y + (int) (best / box.width);
  return (Seed){ (x + 0.5) * space->image_extent.width / space->extent.width,
                 (y + 0.5) * space->image_extent.height / space->extent.height, candidate->logit,
                 candidate };
}

static int
compare_seeds (gconstpointer a, gconstpointer b)
{
  float first = ((const Seed *) a)->priority, second = ((const Seed *) b)->priority;
  return (first < second) - (first > second);
}

static float
measure_inside (const Prompting *self, double x, double y)
{
  float features[LB_VIEW_FEATURES] = { 0 };
  lb_view_add_features (self->view, x, y, 1, features);
  return lb_appearance_inside (self->appearance, features);
}

/* The cells of the view that look more like an object than those beside them, the best first. */
static GArray *
list_peaks (const Prompting *self)
{
  LbBox box = self->view->box;
  int side = self->view->middle->side;
  double cell = (double) box.width / side;
  g_autofree float *inside = g_new (float, (gsize) side *side);
  for (int y = 0; y < side; y++)
    for (int x = 0; x < side; x++)
      inside[y * side + x] =
          measure_inside (self, box.x + (x + 0.5) * cell, box.y + (y + 0.5) * cell);

  GArray *peaks = g_array_new (FALSE, FALSE, sizeof (Seed));
  for (int y = 0; y < side; y++)
    for (int x = 0; x < side; x++)
      {
        const float *at = &inside[y * side + x];
        Seed seed = { box.x + (x + 0.5) * cell, box.y + (y + 0.5) * cell, *at };
        if (*at > LEAST_INSIDE && *at >= at[-(x > 0)] && *at >= at[x + 1 < side]
            && *at >= at[y > 0 ? -side : 0] && *at >= at[y + 1 < side ? side : 0]
            && lb_box_holds (self->view->core, seed.x, seed.y))
          g_array_append_val (peaks, seed);
      }
  g_array_sort (peaks, compare_seeds);
  return peaks;
}

/* The mean appearance a little way outside @region, at the ends of some of its rows and columns. */
static float
measure_surroundings (const Prompting *self, const LbRegion *region)
{
  float features[LB_VIEW_FEATURES] = { 0 };
  double reach = self->space->diameter / self->space->shrink / 6;
  for (guint n = 0; n < 5; n++)
    {
      LbRun run = lb_region_runs (region)[n * (region->runs->len - 1) / 4];
      double y = run.y + 0.5 + (n == 0 ? -reach : n == 4 ? reach : 0), out = n % 4 ? reach : 0;
      lb_view_add_features (self->view, run.x - out, y, 0.1f, features);
      lb_view_add_features (self->view, run.x + run.length + out, y, 0.1f, features);
    }
  return lb_appearance_inside (self->appearance, features);
}

/* Takes @candidate, whose logit is still that without the network. */
static void
add_ranked (Prompting *self, LbCandidate *candidate, Evidence evidence)
{
  const LbReference *reference = self->ranking->reference;
  const LbProfile *profile = &candidate->profile;
  float features[LB_VIEW_FEATURES], penalty = lb_reference_penalty (reference, profile);
  lb_view_pool_features (self->view, candidate->exact, features);
  float size = profile->size - reference->typical.size;
  const float inputs[LB_NETWORK_RANKER_INPUTS] = {
    MAX (candidate->logit + penalty, -8),
    evidence.is_mask ? 1 : 0,
    evidence.quality,
    evidence.stability,
    evidence.overlap,
    evidence.overlap * lb_sigmoid (evidence.partner_logit),
    lb_appearance_inside (self->appearance, features),
    measure_surroundings (self, candidate->exact),
    lb_appearance_similarity (self->appearance, features, 0, LB_VIEW_COARSE_FEATURES),
    lb_appearance_similarity (self->appearance, features, LB_VIEW_COARSE_FEATURES,
                              LB_VIEW_FEATURES),
    size,
    fabsf (size) / (reference->spread.size + 0.25f),
    profile->irregularity - reference->typical.irregularity,
    profile->elongation - reference->typical.elongation,
    profile->mean[LB_PIXEL_INSIDE],
    profile->border,
  };
  g_array_append_val (self->plain_logits, candidate->logit);
  candidate->logit = lb_rankers_run (self->ranking->rankers, LB_RANKER_NETWORK, candidate->exact,
                                     self->space->image_extent, inputs)
                     - penalty;
  g_ptr_array_add (self->result, candidate);
}

/* The largest piece of a mask, on the image's grid; NULL where it is empty or the view cuts it. */
static LbRegion *
trace_mask (const Prompting *self, const float *logits, int side, float *stability)
{
  int left = side, top = side, right = -1, bottom = -1, sure = 0, possible = 0;
  for (int y = 0; y < side; y++)
    for (int x = 0; x < side; x++)
      {
        float logit = logits[y * side + x];
        sure += logit > 1, possible += logit > -1;
        if (logit > 0)
          left = MIN (left, x), right = MAX (right, x), top = MIN (top, y), bottom = y;
      }
  if (right < 0 || sure > side * side / 4)
    return NULL;
  *stability = (float) sure / (float) possible;

  LbBox view = self->view->box, image = lb_box_whole (self->space->image_extent);
  double cell = (double) view.width / side;
  LbBox box = { view.x + (int) ((left - 1) * cell),    view.y + (int) ((top - 1) * cell),     0,
                (int) ((right - left + 3) * cell) + 2, (int) ((bottom - top + 3) * cell) + 2, 1 };
  box = lb_box_intersect (lb_box_intersect (box, view), image);
  LbFloatBox mask = { { 0, 0, 0, side, side, 1 }, (gsize) side * side, (float *) logits };
  g_autoptr (LbRegion) all = lb_region_new (1);
  for (int y = box.y; y < box.y + box.height; y++)
    for (int x = box.x; x < box.x + box.width; x++)
      if (lb_float_box_interpolate (&mask, (double[]){ (x + 0.5 - view.x) / cell - 0.5,
                                                       (y + 0.5 - view.y) / cell - 0.5, 0 })
          > 0)
        lb_region_add (all, (LbRun){ x, y, 0, 1 });

  g_autoptr (GPtrArray) pieces = lb_region_split (all, LB_TOUCH_SIDES);
  const LbRegion *largest = lb_regions_largest (pieces);
  guint index;
  if (largest == NULL || !g_ptr_array_find (pieces, largest, &index))
    return NULL;
  *stability *= (float) largest->pixels / (float) all->pixels;
  LbBox around = lb_box_grow (largest->box, 1, self->space->image_extent);
  if (!lb_box_contains (view, around))
    return NULL;
  return g_ptr_array_steal_index (pieces, index);
}

static float
measure_overlap (const Prompting *self, const LbRegion *a, const LbRegion *b)
{
  lb_region_mark (a, self->space->extent, self->scratch, 1);
  guint64 common = lb_region_count_marked (b, self->space->extent, self->scratch);
  lb_region_mark (a, self->space->extent, self->scratch, 0);
  return (float) common / (float) (a->pixels + b->pixels - common);
}

/* Adds each reading of a prompt, and the candidate that it came from. */
static gboolean
add_prediction (Prompting *self, const Seed *seed, const LbPrediction *prediction, GError **error)
{
  const LbScaleSpace *space = self->space;
  Evidence of_seed = { 0 };
  for (int m = 1; m < LB_NETWORK_MASKS; m++)
    {
      Evidence evidence = { TRUE, prediction->iou[m] };
      if (evidence.quality < LEAST_QUALITY)
        continue;
      g_autoptr (LbRegion) exact =
          trace_mask (self, prediction->masks[m], prediction->side, &evidence.stability);
      if (exact == NULL)
        continue;
      g_autoptr (LbRegion) region =
          lb_region_regrid (exact, space->image_extent, space->extent, error);
      if (region == NULL)
        return FALSE;
      if (region->pixels == 0)
        continue;

      LbCandidate mask = { .profile = lb_profile_measure (region, space, self->ranking->features,
                                                          self->scratch) };
      mask.logit = lb_ranking_rate (self->ranking, region, &mask.profile);
      if (seed->candidate != NULL)
        {
          evidence.overlap = measure_overlap (self, region, seed->candidate->region);
          evidence.partner_logit = seed->candidate->logit;
        }
      if (evidence.overlap > of_seed.overlap)
        of_seed = evidence, of_seed.is_mask = FALSE, of_seed.partner_logit = mask.logit;
      if (evidence.quality > GOOD_QUALITY && (mask.logit > GOOD_LOGIT || mask.profile.size < 0.3f))
        lb_region_mark (region, space->extent, self->explained, TRUE);
      mask.region = g_steal_pointer (&region), mask.exact = g_steal_pointer (&exact);
      add_ranked (self, g_memdup2 (&mask, sizeof mask), evidence);
    }
  if (seed->candidate == NULL)
    return TRUE;

  LbCandidate copy = *seed->candidate;
  if (copy.logit > 0)
    {
      lb_region_mark (copy.region, space->extent, self->explained, TRUE);
      self->agreement += of_seed.overlap, self->n_sure++;
    }
  g_autoptr (LbRegion) exact =
      lb_region_regrid (copy.region, space->extent, space->image_extent, error);
  if (exact == NULL || exact->pixels == 0)
    return exact != NULL;
  copy.region = lb_region_duplicate (copy.region), copy.exact = g_steal_pointer (&exact);
  add_ranked (self, g_memdup2 (&copy, sizeof copy), of_seed);
  return TRUE;
}

/* Prompts at up to @most of the @seeds in the view's core. Peaks give way to what was found. */
static gboolean
prompt_seeds (Prompting *self, const GArray *seeds, guint most, LbJob *job, GError **error)
{
  LbBox box = self->view->box;
  double zoom = (double) lb_encoding_get_view (self->view->encoding).width / box.width;
  for (guint next = 0, done = 0; next < seeds->len && done < most;)
    {
      const Seed *batch[BATCH];
      LbPromptPoint points[BATCH];
      LbPrompt prompts[BATCH];
      int count = 0;
      for (; next < seeds->len && count < BATCH; next++)
        {
          const Seed *seed = batch[count] = &g_array_index (seeds, Seed, next);
          if (!lb_box_holds (self->view->core, seed->x, seed->y)
              || (seed->candidate == NULL && is_explained (self, seed)))
            continue;
          points[count] = (LbPromptPoint){ (float) ((seed->x - box.x) * zoom),
                                           (float) ((seed->y - box.y) * zoom) };
          prompts[count] = (LbPrompt){ &points[count], 1 };
          count++, done++;
        }
      if (count == 0)
        break;
      g_autofree LbPrediction *predictions = lb_encoding_prompt (
          self->view->encoding, prompts, count, job ? lb_job_get_cancellable (job) : NULL, error);
      if (predictions == NULL || !lb_memory_check (32.0 * self->result->len, error))
        return FALSE;
      for (int i = 0; i < count; i++)
        if (!add_prediction (self, batch[i], &predictions[i], error))
          return FALSE;
    }
  return TRUE;
}

/* The network takes some crowds, such as packed bacteria, for a texture. Where it misses even the
 * sure candidates, its doubt of the others means little. */
static float
weigh_network (const Prompting *self, guint index)
{
  float agreement = (self->agreement + 3 * FULL_AGREEMENT) / (self->n_sure + 3);
  float trust = CLAMP ((agreement - NO_AGREEMENT) / (FULL_AGREEMENT - NO_AGREEMENT), 0, 1);
  return trust * ((LbCandidate *) self->result->pdata[index])->logit
         + (1 - trust) * g_array_index (self->plain_logits, float, index);
}

/* Shows the result so far, and the plain candidates of the @seeds in the views after @last. */
static gboolean
preview (const Prompting *self, const LbSearch *search, const GArray *seeds, LbBox last, LbJob *job,
         GError **error)
{
  guint count = self->result->len;
  g_autofree LbCandidate *weighed = lb_try_new (LbCandidate, count + 1, error);
  g_autoptr (GPtrArray) shown = g_ptr_array_new ();
  if (weighed == NULL)
    return FALSE;

  for (guint i = 0; i < count; i++)
    {
      weighed[i] = *(LbCandidate *) self->result->pdata[i];
      weighed[i].logit = weigh_network (self, i);
      g_ptr_array_add (shown, &weighed[i]);
    }
  for (guint i = 0; i < seeds->len; i++)
    {
      const Seed *seed = &g_array_index (seeds, Seed, i);
      if (seed->y >= last.y + last.height || (seed->y >= last.y && seed->x >= last.x + last.width))
        g_ptr_array_add (shown, (gpointer) seed->candidate);
    }
  return lb_proposals_preview (search, self->ranking, shown, job, error);
}

GPtrArray *
lb_prompt_for_candidates (const LbSearch *search, const LbViews *views,
                          const LbAppearance *appearance, const LbRanking *ranking,
                          GPtrArray *candidates, double progress, LbJob *job, GError **error)
{
  const LbScaleSpace *space = ranking->space;
  g_autofree guint8 *in_image = lb_search_mark_taken (search, error);
  g_autofree guint8 *taken = in_image ? lb_taken_on_grid (in_image, space, error) : NULL;
  g_autofree guint8 *planes = taken ? lb_try_new (guint8, 2 * space->count, error) : NULL;
  if (planes == NULL)
    return NULL;
  g_autoptr (GPtrArray) result = lb_candidates_new ();
  g_autoptr (GArray) plain_logits = g_array_new (FALSE, FALSE, sizeof (float));
  Prompting self = { appearance, ranking,     space, NULL, planes, planes + space->count,
                     result,     plain_logits };

  memcpy (self.explained, taken, space->count);
  g_autoptr (GPtrArray) chosen = lb_candidates_choose (candidates, space->extent, self.explained);
  memcpy (self.explained, taken, space->count);
  g_autoptr (GArray) seeds = g_array_new (FALSE, FALSE, sizeof (Seed));
  for (guint i = 0; i < chosen->len && ((LbCandidate *) chosen->pdata[i])->logit > LEAST_SEED_LOGIT;
       i++)
    {
      Seed seed = seed_candidate (space, chosen->pdata[i]);
      g_array_append_val (seeds, seed);
    }

  int count = views->columns * views->rows;
  for (int v = 0; v < count; v++)
    {
      g_autoptr (LbView) view = self.view = lb_views_encode (views, v, job, error);
      if (view == NULL || !prompt_seeds (&self, seeds, G_MAXUINT, job, error))
        return NULL;
      g_autoptr (GArray) peaks = list_peaks (&self);
      if (!prompt_seeds (&self, peaks, PEAKS_IN_A_VIEW, job, error))
        return NULL;
      lb_job_set_progress (job, progress + (1 - progress) * (v + 1) / count);
      if (search->preview != NULL && v + 1 < count && v % LB_CEIL_DIV (count, MOST_PREVIEWS) == 0
          && !preview (&self, search, seeds, view->core, job, error))
        return NULL;
    }
  for (guint i = 0; i < result->len; i++)
    ((LbCandidate *) result->pdata[i])->logit = weigh_network (&self, i);
  return g_steal_pointer (&result);
}
