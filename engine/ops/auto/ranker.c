#include "ops/auto/ranker.h"

static const float gains[LB_N_TRAITS] = {
  [LB_TRAIT_EXPECTED_OVERLAP] = 10, [LB_TRAIT_QUICK_OVERLAP] = 5, [LB_TRAIT_STABILITY] = 3,
  [LB_TRAIT_QUICK_BOX] = -3,        [LB_TRAIT_MISSED] = -6,       [LB_TRAIT_MISSED_SIBLINGS] = -2,
  [LB_TRAIT_CROSSED] = -10,         [LB_TRAIT_CUT] = -8,          [LB_TRAIT_OFF_CENTRE] = -4,
  [LB_TRAIT_ELLIPSE_FILL] = -4,     [LB_TRAIT_BOX_FIT] = 10,      [LB_TRAIT_CONSENSUS] = 2,
};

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
  float rating = 0;

  for (int trait = 0; trait < LB_N_TRAITS; trait++)
    rating += gains[trait] * traits[trait];
  return rating;
}

static int
compare_ratings (gconstpointer a, gconstpointer b)
{
  float first = ((const LbAutoCandidate *) a)->rating,
        second = ((const LbAutoCandidate *) b)->rating;
  return (first < second) - (first > second);
}

void
lb_auto_rank (GArray *candidates)
{
  LbAutoCandidate *all = (LbAutoCandidate *) candidates->data;

  compare_all (all, candidates->len);
  for (guint i = 0; i < candidates->len; i++)
    all[i].rating = rate (all[i].traits);
  g_array_sort (candidates, compare_ratings);
}
