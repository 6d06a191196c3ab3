#include "ops/auto/proposal.h"

/* The network's share of the logit. The classifier makes little of a lone dab, so there the network
 * decides; where the two agree on the object, their mean is the better outline. */
#define TRUST 0.55F
#define TRUST_IN_AGREED 0.33F
#define TRUST_IN_LONE_DAB 0.85F
#define CONFLICT_DISTRUST 0.3F /* what it loses of that by defying strokes */
/* Its logits are shyer than the classifier's. */
#define LOGIT_GAIN 1.5F
/* Near copies of one mask would outvote a better one, unless the odds were sharpened. */
#define ODDS_POWER 1.5F

/* Candidates that overlap by more than this are one reading. */
#define SAME_READING 0.65F
#define MOST_READINGS 4
#define LEAST_WEIGHT 0.02F
#define MOST_SIDE 192

static int
compare_sizes (gconstpointer a, gconstpointer b)
{
  float first = (*(LbAutoCandidate *const *) a)->pixels,
        second = (*(LbAutoCandidate *const *) b)->pixels;
  return (first > second) - (first < second);
}

static const LbAutoCandidate *
choose_reading (const LbAutoInquiry *inquiry, int reading)
{
  const LbAutoCandidate *readings[MOST_READINGS] = { lb_auto_inquiry_get (inquiry, 0) };
  int count = 1;

  for (guint rank = 1; rank < inquiry->candidates->len && count < MOST_READINGS; rank++)
    {
      const LbAutoCandidate *candidate = lb_auto_inquiry_get (inquiry, rank);
      gboolean is_new = candidate->traits[LB_TRAIT_CUT] == 0;

      for (int i = 0; i < count && is_new; i++)
        is_new = lb_auto_candidate_overlap (candidate, readings[i]) < SAME_READING;
      if (is_new)
        readings[count++] = candidate;
    }
  qsort (readings + 1, count - 1, sizeof (gpointer), compare_sizes);
  return readings[reading % count];
}

/* The mean of the candidates by their odds. The readings of a dab are too unlike to mix, so only
 * those like @chosen count there. */
static gboolean
blend (const LbAutoInquiry *inquiry, const LbAutoCandidate *chosen, LbAutoSketch *sketch,
       GError **error)
{
  float least_overlap =
      inquiry->subject->kind == LB_AUTO_SUBJECT_DAB || chosen != lb_auto_inquiry_get (inquiry, 0)
          ? SAME_READING
          : 0;
  int length = MAX (chosen->bounds.width, chosen->bounds.height);
  LbBox box = lb_box_grow (chosen->bounds, 4 + length / 4, inquiry->viewer->image->info.extent);
  int side = CLAMP (MAX (box.width, box.height), 2, MOST_SIDE);
  float total = 0, width = (float) box.width / (float) side,
        height = (float) box.height / (float) side;

  *sketch = (LbAutoSketch){ box, side, lb_try_new (float, (gsize) side *side, error) };
  if (sketch->logits == NULL)
    return FALSE;
  for (guint rank = 0; rank < inquiry->candidates->len; rank++)
    {
      const LbAutoCandidate *candidate = lb_auto_inquiry_get (inquiry, rank);
      float weight = expf (ODDS_POWER * MIN (candidate->rating - chosen->rating, 0));
      if (candidate != chosen
          && (weight < LEAST_WEIGHT
              || lb_auto_candidate_overlap (candidate, chosen) < least_overlap))
        continue;

      total += weight;
      for (int v = 0; v < side; v++)
        for (int u = 0; u < side; u++)
          {
            float *mean = &sketch->logits[v * side + u];
            float logit = lb_auto_sketch_logit (&candidate->sketch,
                                                (float) box.x + ((float) u + 0.5F) * width,
                                                (float) box.y + ((float) v + 0.5F) * height);
            *mean += weight / total * (logit - *mean);
          }
    }
  for (int cell = 0; cell < side * side; cell++)
    sketch->logits[cell] =
        CLAMP (LOGIT_GAIN * sketch->logits[cell], -LB_AUTO_CERTAIN, LB_AUTO_CERTAIN);
  return TRUE;
}

static float
weigh (const LbAutoInquiry *inquiry, const float *traits)
{
  gboolean is_dab = inquiry->subject->kind == LB_AUTO_SUBJECT_DAB;
  float trust = is_dab && !lb_auto_is_crowd (inquiry->viewer) ? TRUST_IN_LONE_DAB : TRUST;
  float conflict = lb_auto_square (traits[LB_TRAIT_MISSED])
                   + lb_auto_square (traits[LB_TRAIT_CROSSED])
                   + lb_auto_square (traits[LB_TRAIT_CUT]);

  trust += traits[LB_TRAIT_QUICK_OVERLAP] * (TRUST_IN_AGREED - trust);
  return trust * (1 - CONFLICT_DISTRUST * MIN (conflict, 1));
}

gboolean
lb_auto_propose (const LbAutoViewer *viewer, const LbAutoSubject *subject, int reading,
                 LbAutoProposal *proposal, GError **error)
{
  g_auto (LbAutoInquiry) inquiry = { 0 };

  *proposal = (LbAutoProposal){ subject->label };
  if (!lb_auto_inquire (&inquiry, viewer, subject, error))
    return FALSE;
  if (inquiry.candidates->len == 0)
    {
      /* With no trust, it keeps the other proposals from denying the quick object. */
      proposal->sketch = (LbAutoSketch){ lb_auto_subject_bounds (subject), 2, g_new0 (float, 4) };
      return TRUE;
    }

  const LbAutoCandidate *chosen = choose_reading (&inquiry, reading);
  /* The classifier has no say in a reading that the user chose. */
  proposal->trust =
      chosen == lb_auto_inquiry_get (&inquiry, 0) ? weigh (&inquiry, chosen->traits) : 1;
  return blend (&inquiry, chosen, &proposal->sketch, error);
}

void
lb_auto_proposal_clear (LbAutoProposal *self)
{
  g_clear_pointer (&self->sketch.logits, g_free);
}
