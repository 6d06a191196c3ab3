/* Lets ranker.py see the network's candidates, with their traits. */
#include "core/labels.h"
#include "ops/auto/inquiry.h"

typedef void (*Observer) (int subject, const LbPromptPoint *points, int n_points,
                          const LbAutoSketch *sketch, const float *traits, int n_traits);

LB_PUBLIC gboolean lb_study_inquire (LbModel *model, LbImage *image, LbImage *quick, int most,
                                     Observer observe, GError **error);

/* Asks about the first so many strokes or boxes of @model, whose @quick result is given. */
gboolean
lb_study_inquire (LbModel *model, LbImage *image, LbImage *quick, int most, Observer observe,
                  GError **error)
{
  g_auto (LbProblem) problem = { 0 };
  g_autoptr (LbNetwork) network = lb_network_open (NULL, lb_device_get_cpu (), NULL, error);
  g_autoptr (LbTileMap) found = network != NULL ? lb_labels_from_image (quick, error) : NULL;
  LbAutoClipping clipping[LB_MAX_CHANNELS];
  LbAutoViewer viewer = { network, image, clipping };
  LbAutoPrompts prompts = { 0 };
  LbAutoLayer objects = { 0 };
  LbAutoPlan plan = { 0 };
  gboolean goes_on = found != NULL && lb_model_make_problem (model, image, &problem, error)
                     && lb_auto_prompts_init (&prompts, &problem, error)
                     && lb_auto_layer_init (&objects, found, error);

  lb_auto_find_clipping (image, clipping);
  if (goes_on)
    {
      lb_auto_plan_init (&plan, &problem, &prompts, lb_box_whole (problem.image->info.extent));
      viewer.n_subjects = plan.waiting->len;
    }
  for (int i = 0; goes_on && i < MIN ((int) plan.waiting->len, most); i++)
    {
      const LbAutoRequest *request = &g_array_index (plan.waiting, LbAutoRequest, i);
      if (!lb_auto_is_subject (&prompts, request))
        continue;

      LbAutoSubject subject = lb_auto_describe_subject (&prompts, &objects, request);
      g_auto (LbAutoInquiry) inquiry = { 0 };
      goes_on = lb_auto_inquire (&inquiry, &viewer, &subject, error);
      for (guint rank = 0; goes_on && rank < inquiry.candidates->len; rank++)
        observe (i, subject.points, subject.n_points, &lb_auto_inquiry_get (&inquiry, rank)->sketch,
                 lb_auto_inquiry_get (&inquiry, rank)->traits, LB_N_TRAITS);
    }
  lb_auto_plan_clear (&plan);
  lb_auto_layer_clear (&objects);
  lb_auto_prompts_clear (&prompts);
  return goes_on;
}
