#include "ops/auto/consultation.h"

#include "ops/job-network.h"

#define MOMENT (10 * G_TIME_SPAN_MILLISECOND)

struct _LbAutoConsultation
{
  const LbAutoTask *task;
  GArray *requests;
  int reading;
  LbTileMap *found;
  GCancellable *cancellable;
  GThread *thread;
  GAsyncQueue *ended; /* gets one item, after which the rest may be read */
  int n_done;         /* atomic */
  GArray *proposals;
  GError *error;
};

static guint
find_newest (const GArray *requests)
{
  const LbAutoRequest *all = (LbAutoRequest *) requests->data;
  guint newest = 0;

  for (guint i = 1; i < requests->len; i++)
    if (all[i].label >= all[newest].label)
      newest = i;
  return newest;
}

static gpointer
consult (gpointer data)
{
  LbAutoConsultation *self = data;
  const LbAutoTask *task = self->task;
  LbAutoLayer objects = { 0 };
  g_autoptr (LbNetwork) network = NULL;
  gboolean goes_on =
      lb_job_open_network (task->job, &network, &self->error)
      && (network != NULL
          || lb_fail (&self->error, LB_ERROR_INVALID, _ ("The network’s weights have gone")))
      && lb_auto_layer_init (&objects, self->found, &self->error);
  LbAutoViewer viewer = { network, task->problem->image, task->clipping, self->cancellable,
                          self->requests->len };
  guint newest = find_newest (self->requests);

  for (guint i = 0; goes_on && i < self->requests->len; i++)
    {
      LbAutoSubject subject = lb_auto_describe_subject (
          &task->prompts, &objects, &g_array_index (self->requests, LbAutoRequest, i));

      goes_on = lb_auto_propose (&viewer, &subject, i == newest ? self->reading : 0,
                                 &g_array_index (self->proposals, LbAutoProposal, i), &self->error);
      g_atomic_int_inc (&self->n_done);
    }
  lb_auto_layer_clear (&objects);
  g_async_queue_push (self->ended, self);
  return NULL;
}

LbAutoConsultation *
lb_auto_consultation_start (const LbAutoTask *task, GArray *requests, int reading, LbTileMap *found,
                            GError **error)
{
  LbAutoConsultation *self = g_new (LbAutoConsultation, 1);

  *self = (LbAutoConsultation){ task,
                                g_array_ref (requests),
                                reading,
                                lb_tile_map_ref (found),
                                g_cancellable_new (),
                                .ended = g_async_queue_new (),
                                .proposals = g_array_new (FALSE, TRUE, sizeof (LbAutoProposal)) };
  g_array_set_clear_func (self->proposals, (GDestroyNotify) lb_auto_proposal_clear);
  g_array_set_size (self->proposals, requests->len);
  self->thread = g_thread_try_new ("network", consult, self, error);
  if (self->thread == NULL)
    g_clear_pointer (&self, lb_auto_consultation_free);
  return self;
}

double
lb_auto_consultation_wait (LbAutoConsultation *self)
{
  if (self->thread != NULL && g_async_queue_timeout_pop (self->ended, MOMENT) != NULL)
    g_thread_join (g_steal_pointer (&self->thread));
  return self->thread == NULL ? 1 : g_atomic_int_get (&self->n_done) / (self->requests->len + 1.0);
}

GArray *
lb_auto_consultation_finish (LbAutoConsultation *self, GError **error)
{
  g_assert (self->thread == NULL);
  if (self->error == NULL)
    return g_array_ref (self->proposals);
  g_propagate_error (error, g_steal_pointer (&self->error));
  return NULL;
}

void
lb_auto_consultation_free (LbAutoConsultation *self)
{
  g_cancellable_cancel (self->cancellable);
  g_clear_pointer (&self->thread, g_thread_join);
  g_object_unref (self->cancellable);
  g_array_unref (self->requests);
  lb_tile_map_unref (self->found);
  g_async_queue_unref (self->ended);
  g_array_unref (self->proposals);
  g_clear_error (&self->error);
  g_free (self);
}
