#include "core/labels.h"
#include "ops/evolution.h"

G_DEFINE_ABSTRACT_TYPE (LbModel, lb_model, LB_TYPE_OPERATION)

gboolean
lb_model_make_problem (LbModel *self, LbImage *input, LbProblem *problem, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  problem->image = lb_image_ref (input);
  if (self->seeds && !(problem->strokes = lb_strokes_from_image (self->seeds, TRUE, error)))
    return FALSE;
  if (self->init && !(problem->start = lb_start_from_image (self->init, error)))
    return FALSE;

  LbTileMap **objects = problem->strokes ? &problem->strokes : &problem->start;
  if (self->split && *objects != NULL)
    {
      g_autoptr (LbTileMap) joined = *objects;
      *objects = lb_labels_split (joined);
    }
  return lb_memory_check_since (mark, error);
}

static LbImage *
lb_model_run (LbOperation *operation, LbJob *job, LbImage *input, GError **error)
{
  g_auto (LbProblem) problem = { 0 };
  if (!lb_model_make_problem (LB_MODEL (operation), input, &problem, error))
    return NULL;

  g_autoptr (LbEvolution) evolution = lb_evolution_new (LB_MODEL (operation), &problem);
  g_autoptr (LbSnapshot) snapshot = lb_evolution_run (evolution, job, error);
  return snapshot ? lb_labels_to_image (snapshot->labels, &input->info.geometry, error) : NULL;
}

static void
lb_model_class_init (LbModelClass *klass)
{

  LB_OPERATION_CLASS (klass)->run = lb_model_run;

  lb_operation_class_add (
      klass, offsetof (LbModel, seeds),
      g_param_spec_boxed ("seeds", N_ ("Seeds"),
                          N_ ("Strokes that mark the objects and the background"), LB_TYPE_IMAGE,
                          LB_PARAM_FLAGS));
  lb_operation_class_add (klass, offsetof (LbModel, init),
                          g_param_spec_boxed ("init", N_ ("First Contour"),
                                              N_ ("A mask where the contour starts"), LB_TYPE_IMAGE,
                                              LB_PARAM_FLAGS));
  lb_operation_class_add (
      klass, offsetof (LbModel, split),
      g_param_spec_boolean ("split", N_ ("Split"),
                            N_ ("Make each connected stroke an object of its own"), FALSE,
                            LB_PARAM_FLAGS));
}

static void
lb_model_init (LbModel *self)
{
}
