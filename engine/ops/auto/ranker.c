#include "ops/auto/ranker.h"

/* A mask that runs away costs far more than one that falls short. So one loses odds where it
 * exceeds the quick object by more than this logarithm. */
#define FREE_EXCESS 1.5F
/* Several strokes leave less to guess, and points on unlike things make the network take the
 * ground. */
#define SIBLINGS_FREE_EXCESS 0.4F
#define SIBLINGS_EXCESS_GAIN 8.0F
/* A dab's ranker ignores the quick object. But among many dabs the neighbours keep that in bounds.
 */
#define CROWD_AGREEMENT_GAIN 6.0F

static void
compare_all (LbAutoCandidate *candidates, guint count)
{
  float mean_size = 0, total = 1e-3F;

  for (LbAutoCandidate *a = candidates; a < candidates + count; a++)
    {
      a->traits[LB_TRAIT_CONSENSUS] = a->traits[LB_TRAIT_ECHO] = 0;
      total += a->traits[LB_TRAIT_EXPECTED_OVERLAP];
      mean_size += a->traits[LB_TRAIT_EXPECTED_OVERLAP] * logf (a->pixels);
    }
  for (LbAutoCandidate *a = candidates; a < candidates + count; a++)
    {
      a->traits[LB_TRAIT_RELATIVE_SIZE] = (logf (a->pixels) - mean_size / total) / 2;
      for (LbAutoCandidate *b = candidates; b < a; b++)
        {
          float overlap = lb_auto_candidate_overlap (a, b);
          LbAutoCandidate *pair[2] = { a, b };

          for (int i = 0; i < 2; i++)
            {
              float *traits = pair[i]->traits, *others = pair[1 - i]->traits;
              float support = overlap * others[LB_TRAIT_EXPECTED_OVERLAP];

              traits[LB_TRAIT_CONSENSUS] += support / total;
              if (a->prompt != b->prompt)
                traits[LB_TRAIT_ECHO] = MAX (traits[LB_TRAIT_ECHO], support * overlap);
            }
        }
    }
}

static float
rate (const float *traits)
{
  const LbAutoRanker *ranker = &lb_auto_rankers[traits[LB_TRAIT_OF_DAB] > 0];
  float rating = 0;

  for (int trait = 0; trait < LB_N_TRAITS; trait++)
    rating += ranker->direct[trait] * traits[trait];
  for (int unit = 0; unit < LB_AUTO_RANKER_HIDDEN; unit++)
    {
      float sum = ranker->bias[unit];

      for (int trait = 0; trait < LB_N_TRAITS; trait++)
        sum += ranker->input[trait][unit] * traits[trait];
      rating += MAX (sum, 0) * ranker->output[unit];
    }
  return rating;
}

static float
cost_of_excess (const LbAutoSubject *subject, const float *traits)
{
  float excess = -logf (traits[LB_TRAIT_IN_QUICK] + 1e-3F);

  return subject->n_points > subject->n_own_points
             ? SIBLINGS_EXCESS_GAIN * MAX (excess - SIBLINGS_FREE_EXCESS, 0)
             : MAX (excess - FREE_EXCESS, 0);
}

static int
compare_ratings (gconstpointer a, gconstpointer b)
{
  float first = ((const LbAutoCandidate *) a)->rating,
        second = ((const LbAutoCandidate *) b)->rating;
  return (first < second) - (first > second);
}

void
lb_auto_rank (GArray *candidates, const LbAutoSubject *subject, gboolean is_in_crowd)
{
  LbAutoCandidate *all = (LbAutoCandidate *) candidates->data;

  compare_all (all, candidates->len);
  for (guint i = 0; i < candidates->len; i++)
    {
      all[i].rating = rate (all[i].traits) - cost_of_excess (subject, all[i].traits);
      if (is_in_crowd && all[i].traits[LB_TRAIT_OF_DAB] > 0)
        all[i].rating += CROWD_AGREEMENT_GAIN * all[i].traits[LB_TRAIT_QUICK_OVERLAP];
    }
  g_array_sort (candidates, compare_ratings);
}
