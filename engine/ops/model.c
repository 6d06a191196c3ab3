#include "core/labels.h"
#include "ops/evolution.h"

G_DEFINE_ABSTRACT_TYPE (LbModel, lb_model, LB_TYPE_OPERATION)

gboolean
lb_model_pose (LbModel *self, LbImage *input, LbProblem *problem, GError **error)
{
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
  return TRUE;
}

static LbImage *
lb_model_run (LbOperation *operation, LbJob *job, LbImage *input, GError **error)
{
  g_auto (LbProblem) problem = { 0 };
  if (!lb_model_pose (LB_MODEL (operation), input, &problem, error))
    return NULL;

  g_autoptr (LbEvolution) evolution = lb_evolution_new (LB_MODEL (operation), &problem);
  g_autoptr (LbFrame) frame = lb_evolution_run (evolution, job, error);
  return frame ? lb_labels_to_image (frame->labels, &input->info.geometry, error) : NULL;
}

gpointer
lb_model_take_cache (LbModel *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&LB_OPERATION (self)->lock);
  return g_steal_pointer (&self->cache);
}

void
lb_model_put_cache (LbModel *self, gpointer cache, GDestroyNotify free_cache)
{
  g_mutex_lock (&LB_OPERATION (self)->lock);
  gpointer old = self->cache;
  GDestroyNotify free_old = self->free_cache;
  self->cache = cache;
  self->free_cache = free_cache;
  g_mutex_unlock (&LB_OPERATION (self)->lock);
  if (old != NULL)
    free_old (old);
}

static void
lb_model_finalize (GObject *object)
{
  lb_model_put_cache (LB_MODEL (object), NULL, NULL);
  G_OBJECT_CLASS (lb_model_parent_class)->finalize (object);
}

static void
lb_model_class_init (LbModelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_model_finalize;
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
