/* Runs a model as the window does: on another thread, with its snapshots taken as they come. */
#include "core/labels.h"
#include "ops/evolution.h"

#define POLL_MICROSECONDS 200

LB_PUBLIC LbImage *lb_probe_watch (LbJob *job, LbModel *model, LbImage *input, LbImage **first,
                                   double seconds[2], GError **error);

typedef struct
{
  LbEvolution *evolution;
  LbJob *job;
  GError **error;
  int has_ended;
} Watch;

static gpointer
evolve (gpointer data)
{
  Watch *watch = data;
  LbSnapshot *last = lb_evolution_run (watch->evolution, watch->job, watch->error);

  g_atomic_int_set (&watch->has_ended, TRUE);
  return last;
}

/* Returns the labels at rest. @first gets those of the first snapshot after a step, and @seconds
 * the time to that and to rest. */
LbImage *
lb_probe_watch (LbJob *job, LbModel *model, LbImage *input, LbImage **first, double seconds[2],
                GError **error)
{
  g_auto (LbProblem) problem = { 0 };
  if (!lb_model_make_problem (model, input, &problem, error))
    return NULL;

  g_autoptr (LbEvolution) evolution = lb_evolution_new (model, &problem);
  g_autoptr (LbSnapshot) earliest = NULL;
  g_autoptr (GTimer) timer = g_timer_new ();
  Watch watch = { evolution, job, error };

  lb_evolution_set_delivery (evolution, LB_SNAPSHOTS_ON_HOST);
  GThread *thread = g_thread_new ("watched", evolve, &watch);
  for (gboolean has_ended = FALSE; !has_ended; g_usleep (POLL_MICROSECONDS))
    {
      has_ended = g_atomic_int_get (&watch.has_ended);
      g_autoptr (LbSnapshot) snapshot = lb_evolution_take_snapshot (evolution);

      seconds[1] = g_timer_elapsed (timer, NULL);
      if (earliest == NULL && snapshot != NULL && snapshot->steps > 0)
        {
          earliest = g_steal_pointer (&snapshot);
          seconds[0] = seconds[1];
        }
    }

  g_autoptr (LbSnapshot) last = g_thread_join (thread);
  if (last == NULL
      || (*first = lb_labels_to_image ((earliest ? earliest : last)->labels, NULL, error)) == NULL)
    return NULL;
  return lb_labels_to_image (last->labels, NULL, error);
}
