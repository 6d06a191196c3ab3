#include "analysis/find/survey.h"

#include "analysis/find/candidates.h"

#define FIRST_DIAMETER 12.0
#define DIAMETER_RATIO 3.0
#define MOST_RIVALS 400
#define MOST_EXAMPLES 8
#define LEAST_CHANCE 0.1f
/* The best that noise alone offers has less. */
#define CLEAR_CHANCE 0.45f

/* Adds the best at one scale to @all: on the image's grid, with their sizes in its pixels, and
 * their mean features less the image's. */
static gboolean
look_at_scale (const LbScaleSpace *space, const LbRankers *rankers, GPtrArray *all, LbJob *job,
               GError **error)
{
  g_autoptr (LbRanking) ranking = lb_ranking_new (rankers, space, NULL, NULL, job, error);
  g_autoptr (GPtrArray) candidates = ranking ? lb_candidates_gather (ranking, job, error) : NULL;
  g_autofree guint8 *taken = candidates ? lb_try_new (guint8, space->count, error) : NULL;
  if (taken == NULL)
    return FALSE;

  g_autoptr (GPtrArray) chosen = lb_candidates_choose (candidates, space->extent, taken);
  for (guint i = 0; i < MIN (chosen->len, MOST_RIVALS); i++)
    {
      LbCandidate copy = *(LbCandidate *) chosen->pdata[i];
      if (lb_sigmoid (copy.logit) < LEAST_CHANCE)
        break;
      copy.profile.size += (float) log (space->diameter / space->shrink);
      copy.profile.mean -= ranking->mean;
      copy.region = lb_region_regrid (copy.region, space->extent, space->image_extent, error);
      if (copy.region == NULL)
        return FALSE;
      g_ptr_array_add (all, g_memdup2 (&copy, sizeof copy));
    }
  return TRUE;
}

/* From 0 to 1. */
static float
measure_kinship (const LbProfile *a, const LbProfile *b)
{
  float size = (a->size - b->size) / 0.6f, squares = size * size;
  for (int c = LB_PIXEL_BRIGHTNESS; c <= LB_PIXEL_YELLOW; c++)
    squares += powf ((a->mean[c] - b->mean[c]) / 0.25f, 2);
  return lb_profile_polarity (a) == lb_profile_polarity (b) ? expf (-squares / 2) : 0;
}

/* Large objects count for more, or specks would always win; and so do those that stand out from the
 * image, or the gaps in a tissue would win against its nuclei. */
static float
measure_importance (const LbCandidate *candidate)
{
  float squares = 0.001f, chance = lb_sigmoid (candidate->logit);
  for (int c = LB_PIXEL_BRIGHTNESS; c <= LB_PIXEL_YELLOW; c++)
    squares += candidate->profile.mean[c] * candidate->profile.mean[c];
  return chance * chance * expf (candidate->profile.size) * sqrtf (squares);
}

/* The one with the most kin. */
static const LbProfile *
find_most_typical (const GPtrArray *chosen)
{
  const LbProfile *best = NULL;
  float most = -1;
  for (guint i = 0; i < chosen->len; i++)
    {
      const LbProfile *own = &((LbCandidate *) chosen->pdata[i])->profile;
      float support = 0;
      for (guint k = 0; k < chosen->len; k++)
        {
          const LbCandidate *other = chosen->pdata[k];
          if (k != i)
            support += measure_importance (other) * measure_kinship (own, &other->profile);
        }
      if (support > most)
        best = own, most = support;
    }
  return best;
}

static GPtrArray *
take_examples (GPtrArray *chosen)
{
  GPtrArray *examples = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_region_free);
  if (chosen->len == 0 || lb_sigmoid (((LbCandidate *) chosen->pdata[0])->logit) < CLEAR_CHANCE)
    return examples;
  const LbProfile *typical = find_most_typical (chosen);
  float first = 0;
  while (examples->len < MOST_EXAMPLES)
    {
      LbCandidate *best = NULL;
      float most = first / 2;
      for (guint i = 0; i < chosen->len; i++)
        {
          LbCandidate *other = chosen->pdata[i];
          float merit =
              lb_sigmoid (other->logit) * sqrtf (measure_kinship (typical, &other->profile));
          if (other->region != NULL && merit > most)
            best = other, most = merit;
        }
      if (best == NULL)
        break;
      first = MAX (first, most);
      g_ptr_array_add (examples, g_steal_pointer (&best->region));
    }
  return examples;
}

GPtrArray *
lb_survey (const LbImage *image, const LbLevels *levels, const LbRankers *rankers,
           const guint8 *taken, LbJob *job, GError **error)
{
  LbExtent extent = image->info.extent;
  g_autoptr (GPtrArray) all = lb_candidates_new ();
  for (int scale = 0;; scale++)
    {
      double diameter = FIRST_DIAMETER * pow (DIAMETER_RATIO, scale);
      if (scale > 0 && diameter > MAX (extent.width, extent.height) / 3.0)
        break;
      g_autoptr (LbScaleSpace) space = lb_scale_space_new (image, levels, diameter, job, error);
      if (space == NULL || !look_at_scale (space, rankers, all, job, error))
        return NULL;
    }

  g_autofree guint8 *covered = lb_try_new (guint8, lb_extent_count (extent), error);
  if (covered == NULL)
    return NULL;
  memcpy (covered, taken, lb_extent_count (extent));
  g_autoptr (GPtrArray) chosen = lb_candidates_choose (all, extent, covered);
  return take_examples (chosen);
}
