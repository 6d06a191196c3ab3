/* A finder is learnt twice: from the examples, and then also from what it is sure of. */
#include "analysis/find/candidates.h"
#include "analysis/find/finder.h"
#include "analysis/find/proposals.h"
#include "analysis/find/survey.h"
#include "core/statistics.h"

#define SURE_LOGIT 0.4f
#define MOST_EXAMPLES 200
/* Examples with holes of more than this share of their area are rings, and so are their like. */
#define RING_SHARE 0.05

static GPtrArray *
new_regions (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) lb_region_free);
}

static GPtrArray *
list_objects (const LbTileMap *labels, GError **error)
{
  return labels ? lb_regions_try_in_box (labels, lb_box_whole (labels->extent), error)
                : new_regions ();
}

/* Leaves out those too small to show on the grid. */
static GPtrArray *
move_to_grid (const GPtrArray *regions, const LbScaleSpace *space, GError **error)
{
  g_autoptr (GPtrArray) moved = new_regions ();
  for (guint i = 0; i < regions->len; i++)
    {
      g_autoptr (LbRegion) region =
          lb_region_regrid (regions->pdata[i], space->image_extent, space->extent, error);
      if (region == NULL)
        return NULL;
      if (region->pixels > 0)
        g_ptr_array_add (moved, g_steal_pointer (&region));
    }
  return g_steal_pointer (&moved);
}

static void
measure_examples (LbFinder *self, const LbImageInfo *info, const GPtrArray *examples)
{
  guint count = MIN (examples->len, MOST_EXAMPLES), n_rings = 0;
  double sizes[MOST_EXAMPLES], steps[3];
  for (guint i = 0; i < count; i++)
    {
      const LbRegion *example = examples->pdata[(gsize) i * examples->len / count];
      g_autoptr (GPtrArray) holes = lb_region_holes (example);
      const LbRegion *largest = lb_regions_largest (holes);
      sizes[i] = (double) example->pixels;
      n_rings += largest != NULL && (double) largest->pixels > RING_SHARE * sizes[i];
    }
  lb_sort_doubles (sizes, count);
  lb_relative_steps (info->geometry.spacing, info->extent, steps);
  self->diameter = (float) lb_equivalent_diameter (sqrt (sizes[count / 2] * sizes[(count - 1) / 2]),
                                                   steps, (int) self->dimensions);
  self->reference.has_holes = 3 * n_rings >= count ? 1 : 0;
}

/* The examples count at least as much as all the guesses together. */
static gboolean
describe_teachers (LbReference *self, const LbTeachers *teachers, const LbRanking *ranking,
                   GError **error)
{
  g_autofree guint8 *scratch = lb_try_new (guint8, ranking->space->count, error);
  if (scratch == NULL)
    return FALSE;
  guint n_examples = teachers->examples->len, n_guesses = teachers->guesses->len;
  double sums[LB_PROFILE_SIZE] = { 0 }, squares[LB_PROFILE_SIZE] = { 0 }, total = 0;
  float values[LB_PROFILE_SIZE], spreads[LB_PROFILE_SIZE];
  for (guint i = 0; i < n_examples + n_guesses; i++)
    {
      const LbRegion *region =
          i < n_examples ? teachers->examples->pdata[i] : teachers->guesses->pdata[i - n_examples];
      double weight = i < n_examples ? 1 : (double) n_examples / (n_guesses + 2 * n_examples);
      LbProfile profile = lb_profile_measure (region, ranking->space, ranking->features, scratch);
      memcpy (values, &profile, sizeof profile);
      for (gsize k = 0; k < LB_PROFILE_SIZE; k++)
        sums[k] += weight * values[k], squares[k] += weight * values[k] * values[k];
      total += weight;
    }
  for (gsize k = 0; k < LB_PROFILE_SIZE; k++)
    {
      values[k] = (float) (sums[k] / total);
      spreads[k] = (float) sqrt (fabs (squares[k] / total - pow (sums[k] / total, 2)));
    }
  memcpy (&self->typical, values, sizeof values);
  memcpy (&self->spread, spreads, sizeof spreads);

  guint n_rejected = MIN (teachers->rejected->len, LB_MAX_REJECTED);
  self->n_rejected = (float) n_rejected;
  for (guint i = 0; i < n_rejected; i++)
    self->rejected[i] = lb_profile_measure (
        teachers->rejected->pdata[(gsize) i * teachers->rejected->len / n_rejected], ranking->space,
        ranking->features, scratch);
  return TRUE;
}

static LbRanking *
learn_from (LbFinder *self, const LbTeachers *teachers, const GArray *samples,
            const LbRankers *rankers, const LbScaleSpace *space, LbJob *job, GError **error)
{
  lb_pixel_classifier_train (self->classifier, space, samples);
  g_autoptr (LbRanking) ranking =
      lb_ranking_new (rankers, space, self->classifier, &self->reference, job, error);
  if (ranking == NULL || !describe_teachers (&self->reference, teachers, ranking, error))
    return NULL;
  return g_steal_pointer (&ranking);
}

/* Learns from the teachers as they are, and adds the sure proposals to them. */
static gboolean
add_guesses (LbFinder *self, LbTeachers *teachers, const LbRankers *rankers,
             const LbScaleSpace *space, const guint8 *taken, LbJob *job, GError **error)
{
  g_autoptr (GArray) samples = lb_teachers_sample (teachers, space, error);
  g_autoptr (LbRanking) ranking =
      samples ? learn_from (self, teachers, samples, rankers, space, job, error) : NULL;
  g_autoptr (GPtrArray) candidates = ranking ? lb_candidates_gather (ranking, job, error) : NULL;
  g_autofree guint8 *covered = candidates ? lb_taken_on_grid (taken, space, error) : NULL;
  if (covered == NULL)
    return FALSE;

  for (guint i = 0; i < teachers->examples->len; i++)
    lb_region_mark (teachers->examples->pdata[i], space->extent, covered, TRUE);
  g_autoptr (GPtrArray) chosen = lb_candidates_choose (candidates, space->extent, covered);
  for (guint i = 0; i < chosen->len; i++)
    {
      LbCandidate *candidate = chosen->pdata[i];
      if (candidate->logit > SURE_LOGIT)
        g_ptr_array_add (teachers->guesses, g_steal_pointer (&candidate->region));
    }
  return TRUE;
}

static gboolean
learn (LbFinder *self, const LbSearch *search, const GPtrArray *examples, const guint8 *taken,
       LbJob *job, GError **error)
{
  measure_examples (self, &search->image->info, examples);
  g_autoptr (LbScaleSpace) space =
      lb_scale_space_new (search->image, &self->levels, self->diameter, job, error);
  g_autoptr (GPtrArray) rejected = space ? list_objects (search->rejected, error) : NULL;
  g_autoptr (GPtrArray) wanted = rejected ? move_to_grid (examples, space, error) : NULL;
  g_autoptr (GPtrArray) unwanted = wanted ? move_to_grid (rejected, space, error) : NULL;
  if (unwanted == NULL)
    return FALSE;
  if (wanted->len == 0)
    return lb_fail (error, LB_ERROR_INVALID, _ ("The examples are too thin to learn from"));
  lb_job_set_progress (job, 0.4);

  const LbRankers *rankers = lb_search_rankers (search);
  g_autoptr (GPtrArray) guesses = new_regions ();
  LbTeachers teachers = { wanted, guesses, unwanted };
  if (!add_guesses (self, &teachers, rankers, space, taken, job, error))
    return FALSE;
  lb_job_set_progress (job, 0.7);
  g_autoptr (GArray) samples = lb_teachers_sample (&teachers, space, error);
  g_autoptr (LbRanking) ranking =
      samples ? learn_from (self, &teachers, samples, rankers, space, job, error) : NULL;
  if (ranking == NULL || search->network == NULL || space->dimensions == 3)
    return ranking != NULL;

  if (search->preview != NULL)
    {
      g_autoptr (GPtrArray) plain = lb_candidates_gather (ranking, job, error);
      if (plain == NULL || !lb_proposals_preview (search, ranking, plain, job, error))
        return FALSE;
    }
  lb_job_set_progress (job, 0.8);
  LbViews views = lb_views_lay_out (search->network, search->image, &self->levels, self->diameter);
  self->uses_network = 1;
  return lb_appearance_learn (&self->appearance, &views, space, samples, examples, job, error);
}

LbFinder *
lb_finder_learn (const LbSearch *search, LbJob *job, GError **error)
{
  if (!lb_search_check (search, error))
    return NULL;
  lb_job_set_progress (job, 0);
  g_autoptr (GPtrArray) examples = list_objects (search->labels, error);
  g_autofree guint8 *taken = examples ? lb_search_mark_taken (search, error) : NULL;
  if (taken == NULL)
    return NULL;

  const LbImageInfo *info = &search->image->info;
  g_autoptr (LbFinder) self = lb_finder_new ();
  self->channels = (float) info->channels;
  self->dimensions = info->extent.depth > 1 ? 3 : 2;
  self->sample_type = (float) info->type;
  self->levels = lb_levels_choose (search->image, examples);
  if (examples->len == 0)
    {
      g_ptr_array_unref (examples);
      examples =
          lb_survey (search->image, &self->levels, lb_search_rankers (search), taken, job, error);
    }
  if (examples == NULL || (examples->len > 0 && !learn (self, search, examples, taken, job, error)))
    return NULL;
  lb_job_set_progress (job, 1);
  return g_steal_pointer (&self);
}
