#include "ops/auto/inquiry.h"

#include "ops/auto/ranker.h"

#define MOST_MENDINGS 2
#define MENDING_POINTS 3 /* that each adds */
#define SURE_OVERLAP 0.7F
#define LEAST_DEFIANCE 1.0F /* a logit */

G_STATIC_ASSERT (LB_AUTO_STROKE_POINTS + MOST_MENDINGS * MENDING_POINTS <= LB_AUTO_SUBJECT_POINTS);

/* A prompt, in the image's coordinates. */
typedef struct
{
  const LbPromptPoint *points;
  int n_points;
  LbBox box;
  const float *mask;
  int n_masks; /* that are worth rating */
} Question;

static gboolean
add_candidates (LbAutoInquiry *self, const LbAutoView *view, const Question *question,
                const LbPrediction *answer, GError **error)
{
  gsize count = (gsize) answer->side * answer->side;

  for (int mask = 0; mask < question->n_masks; mask++)
    {
      LbAutoCandidate candidate = { { view->box, answer->side, lb_try_new (float, count, error) },
                                    view,
                                    self->n_prompts };
      if (candidate.sketch.logits == NULL)
        return FALSE;

      memcpy (candidate.sketch.logits, answer->masks[mask], count * sizeof (float));
      candidate.traits[LB_TRAIT_EXPECTED_OVERLAP] = answer->iou[mask];
      candidate.traits[LB_TRAIT_FIRST_MASK] = (float) (mask == 0);
      candidate.traits[LB_TRAIT_MENDED] = (float) (question->mask != NULL);
      candidate.traits[LB_TRAIT_QUICK_BOX] =
          (float) (!lb_box_is_empty (question->box) && question->n_points > 0);
      if (lb_auto_candidate_measure (&candidate, self->subject, self->viewer->image->info.extent))
        g_array_append_val (self->candidates, candidate);
      else
        lb_auto_candidate_clear (&candidate);
    }
  self->n_prompts++;
  return TRUE;
}

static gboolean
ask (LbAutoInquiry *self, const LbAutoView *view, Question question, GError **error)
{
  float scale_x = (float) view->shown.width / (float) view->box.width,
        scale_y = (float) view->shown.height / (float) view->box.height;
  LbBox box = lb_box_intersect (question.box, view->box);
  LbPromptPoint points[LB_AUTO_SUBJECT_POINTS];
  LbPrompt prompt = { points,
                      0,
                      !lb_box_is_empty (box),
                      (float) (box.x - view->box.x) * scale_x,
                      (float) (box.y - view->box.y) * scale_y,
                      (float) (box.x + box.width - view->box.x) * scale_x,
                      (float) (box.y + box.height - view->box.y) * scale_y,
                      question.mask };

  for (int i = 0; i < question.n_points; i++)
    {
      LbPromptPoint point = question.points[i];

      point.x = (point.x - (float) view->box.x) * scale_x;
      point.y = (point.y - (float) view->box.y) * scale_y;
      if (point.x >= 0 && point.x < (float) view->shown.width && point.y >= 0
          && point.y < (float) view->shown.height)
        points[prompt.n_points++] = point;
    }

  g_autofree LbPrediction *answer =
      lb_encoding_prompt (view->encoding, &prompt, 1, self->viewer->cancellable, error);
  return answer != NULL && add_candidates (self, view, &question, answer, error);
}

static gboolean
holds (LbBox outer, LbBox inner)
{
  LbBox both = lb_box_union (outer, inner);
  return both.width == outer.width && both.height == outer.height;
}

/* Asks in the view of @side round @object, unless that has been done or it cuts the subject. */
static gboolean
look (LbAutoInquiry *self, LbBox object, int side, GError **error)
{
  const LbAutoSubject *subject = self->subject;
  LbBox box = lb_auto_place_view (self->viewer->image->info.extent, object, side);
  LbBox quick = lb_auto_subject_bounds (subject);

  for (guint i = 0; i < self->views->len; i++)
    if (memcmp (&((LbAutoView *) self->views->pdata[i])->box, &box, sizeof box) == 0)
      return TRUE;
  if (!holds (box, subject->box))
    return TRUE;

  LbAutoView *view = lb_auto_view_new (self->viewer, box, error);
  if (view == NULL)
    return FALSE;
  g_ptr_array_add (self->views, view);

  Question own = { subject->points, subject->n_own_points, .n_masks = LB_NETWORK_MASKS };
  Question all = { subject->points, subject->n_points, .n_masks = LB_NETWORK_MASKS };
  Question boxed = { subject->points, subject->n_points, quick, .n_masks = 1 };
  if (subject->kind == LB_AUTO_SUBJECT_BOX)
    boxed = (Question){ .box = subject->box, .n_masks = LB_NETWORK_MASKS };
  /* A dab's quick object is often wrong, and the network would only repeat its box. */
  if (!ask (self, view, own, error)
      || (all.n_points > own.n_points && !ask (self, view, all, error))
      || (subject->kind != LB_AUTO_SUBJECT_DAB && holds (box, boxed.box)
          && !ask (self, view, boxed, error)))
    return FALSE;
  lb_auto_rank (self->candidates, self->subject, lb_auto_is_crowd (self->viewer));
  return TRUE;
}

/* The best so far gets a view of the size that suits it. What a dab gives may be a clump of things
 * too small to tell apart, so a dab in doubt gets a closer view too. */
static gboolean
look_again (LbAutoInquiry *self, gboolean is_dab, GError **error)
{
  const LbAutoCandidate *best = lb_auto_inquiry_get (self, 0);
  LbBox stroke = self->subject->box, found = lb_box_union (best->bounds, stroke);
  int side = lb_auto_view_side (self->viewer, found);
  int seen = MAX (best->view->box.width, best->view->box.height);
  int close = MAX (lb_auto_view_side (self->viewer, stroke), LB_AUTO_DAB_VIEW / 2);
  gboolean is_sure = best->traits[LB_TRAIT_EXPECTED_OVERLAP] > SURE_OVERLAP
                     && best->traits[LB_TRAIT_QUICK_OVERLAP] > SURE_OVERLAP;

  if (best->traits[LB_TRAIT_CUT] > 0)
    side = MAX (side, 2 << g_bit_storage (seen - 1));
  if ((side > seen || 3 * side <= 2 * seen) && !look (self, found, side, error))
    return FALSE;
  return !is_dab || is_sure || side <= close || look (self, stroke, close, error);
}

/* The pixel of a stroke that a candidate defies most, away from the points that are known. */
typedef struct
{
  const LbAutoSubject *subject;
  const LbAutoCandidate *candidate;
  LbPromptPoint *points; /* the next one is the answer */
  int first, count;
  float defiance;
} Defiance;

static void
find_defied (gpointer data, int x, int y, int z, LbLabel number)
{
  Defiance *worst = data;
  int demand = lb_auto_subject_demand (worst->subject, x, y, number);
  /* A sibling has its own turn, and may be another object that the quick one has swallowed. */
  if (demand > 0 && number != worst->subject->number)
    return;

  LbPromptPoint point = { (float) x + 0.5F, (float) y + 0.5F, demand < 0 };
  float defiance =
      (float) -demand * lb_auto_sketch_logit (&worst->candidate->sketch, point.x, point.y);

  for (int i = worst->first; i < worst->count && defiance > worst->defiance; i++)
    if (hypotf (worst->points[i].x - point.x, worst->points[i].y - point.y)
        < 4 + sqrtf (worst->candidate->pixels) / 4)
      return;
  if (defiance > worst->defiance)
    {
      worst->defiance = defiance;
      worst->points[worst->count] = point;
    }
}

/* Shows the network its best mask again, with points on the strokes that it defies. Background
 * strokes that it obeys are never given, since they mislead it. */
static gboolean
mend (LbAutoInquiry *self, GError **error)
{
  const LbAutoSubject *subject = self->subject;
  LbPromptPoint points[LB_AUTO_SUBJECT_POINTS];
  Defiance worst = { subject, .points = points, subject->n_own_points, subject->n_own_points };

  memcpy (points, subject->points, sizeof subject->points);
  for (int round = 0; round < MOST_MENDINGS; round++)
    {
      const LbAutoCandidate *best = worst.candidate = lb_auto_inquiry_get (self, 0);
      LbBox near = lb_box_intersect (lb_box_union (best->bounds, lb_auto_subject_bounds (subject)),
                                     best->view->box);
      int known = worst.count;

      for (int i = 0; i < MENDING_POINTS && worst.count == known + i; i++)
        {
          worst.defiance = LEAST_DEFIANCE;
          lb_auto_visit (subject->strokes->map, near, find_defied, &worst);
          worst.count += worst.defiance > LEAST_DEFIANCE;
        }
      if (worst.count == known)
        break;
      if (!ask (self, best->view,
                (Question){ points, worst.count, .mask = best->sketch.logits, LB_NETWORK_MASKS },
                error))
        return FALSE;
      lb_auto_rank (self->candidates, self->subject, lb_auto_is_crowd (self->viewer));
    }
  return TRUE;
}

gboolean
lb_auto_inquire (LbAutoInquiry *self, const LbAutoViewer *viewer, const LbAutoSubject *subject,
                 GError **error)
{
  LbBox quick = lb_auto_subject_bounds (subject);
  int quick_side = lb_auto_view_side (viewer, quick);
  gboolean is_dab = subject->kind == LB_AUTO_SUBJECT_DAB && subject->n_points == 1;

  *self = (LbAutoInquiry){ viewer, subject,
                           g_ptr_array_new_with_free_func ((GDestroyNotify) lb_auto_view_free),
                           g_array_new (FALSE, FALSE, sizeof (LbAutoCandidate)) };
  g_array_set_clear_func (self->candidates, (GDestroyNotify) lb_auto_candidate_clear);

  /* A dab says nothing of its object's size, and the quick object may be a part or a clump. */
  if (is_dab && !look (self, subject->box, LB_AUTO_DAB_VIEW, error))
    return FALSE;
  if ((!is_dab || quick_side > LB_AUTO_DAB_VIEW || self->candidates->len == 0)
      && !look (self, quick, quick_side, error))
    return FALSE;
  if (self->candidates->len == 0)
    return TRUE;

  return look_again (self, is_dab, error) && mend (self, error);
}

void
lb_auto_inquiry_clear (LbAutoInquiry *self)
{
  g_clear_pointer (&self->candidates, g_array_unref);
  g_clear_pointer (&self->views, g_ptr_array_unref);
}
