/* The engine as a library for the Python tests, with a few private results in reach. */
#include "core/labels.h"
#include "core/parallel.h"
#include "ops/evolution.h"

LB_PUBLIC LbImage *lb_probe_evolve (LbJob *job, LbModel *model, LbImage *input, LbImage *accepted,
                                    LbImage *solved, GObject *cache, LbImage **phi, gint64 *steps,
                                    double *seconds, GError **error);
LB_PUBLIC void lb_probe_set_threads (int count);
LB_PUBLIC guint64 lb_probe_device_bytes (LbJob *job);
LB_PUBLIC void lb_probe_set_image (LbOperation *operation, const char *name, LbImage *image);

/* With @accepted labels, and the strokes that are @solved by them, it is a correction. @seconds
 * gets the time of the steps, and that of the whole run. */
LbImage *
lb_probe_evolve (LbJob *job, LbModel *model, LbImage *input, LbImage *accepted, LbImage *solved,
                 GObject *cache, LbImage **phi, gint64 *steps, double *seconds, GError **error)
{
  g_auto (LbProblem) problem = { 0 };
  if (!lb_model_make_problem (model, input, &problem, error))
    return NULL;

  problem.cache = cache != NULL ? g_object_ref (cache) : NULL;
  if (accepted != NULL
      && (!(problem.accepted = lb_labels_from_image (accepted, error))
          || !(problem.solved_strokes = lb_strokes_from_image (solved, FALSE, error))))
    return NULL;

  g_autoptr (LbEvolution) evolution = lb_evolution_new (model, &problem);
  gint64 began = g_get_monotonic_time ();
  g_autoptr (LbSnapshot) snapshot = lb_evolution_run (evolution, job, error);
  seconds[1] = (double) (g_get_monotonic_time () - began) / G_USEC_PER_SEC;
  if (snapshot == NULL || (*phi = lb_phi_to_image (snapshot->phi, NULL, error)) == NULL)
    return NULL;
  *steps = snapshot->steps;
  seconds[0] = snapshot->seconds;
  return lb_labels_to_image (snapshot->labels, NULL, error);
}

guint64
lb_probe_device_bytes (LbJob *job)
{
  return lb_job_get_device_bytes (job);
}

void
lb_probe_set_image (LbOperation *operation, const char *name, LbImage *image)
{
  g_object_set (operation, name, image, NULL);
}

void
lb_probe_set_threads (int count)
{
  lb_parallel_set_threads (count);
}
