#include "ops/auto/consultation.h"

#include "ops/job-network.h"

#define MOMENT (10 * G_TIME_SPAN_MILLISECOND)

struct _LbAutoConsultation
{
  LbJob *job;
  LbAutoProposer proposer;
  GArray *strokes;
  LbTileMap *found;
  GThread *thread;
  GAsyncQueue *ended; /* gets one item, after which the rest may be read */
  int n_done;         /* atomic */
  GArray *proposals;
  GError *error;
};

static gpointer
consult (gpointer data)
{
  LbAutoConsultation *self = data;
  LbAutoProposer proposer = self->proposer;
  LbAutoLayer objects = { 0 };
  g_autoptr (LbNetwork) network = NULL;
  gboolean goes_on =
      lb_job_open_network (self->job, &network, &self->error)
      && (network != NULL
          || lb_fail (&self->error, LB_ERROR_INVALID, _ ("The network’s weights have gone")))
      && lb_auto_layer_init (&objects, self->found, &self->error);

  proposer.network = network;
  proposer.objects = &objects;
  for (guint i = 0; goes_on && i < self->strokes->len; i++)
    {
      goes_on = lb_auto_propose (&proposer, g_array_index (self->strokes, guint, i),
                                 &g_array_index (self->proposals, LbAutoProposal, i), &self->error);
      g_atomic_int_inc (&self->n_done);
    }
  lb_auto_layer_clear (&objects);
  g_async_queue_push (self->ended, self);
  return NULL;
}

LbAutoConsultation *
lb_auto_consultation_start (LbJob *job, const LbImage *image, const LbAutoClipping *clipping,
                            const LbAutoLayer *layer, GArray *strokes, LbTileMap *found,
                            GError **error)
{
  LbAutoConsultation *self = g_new (LbAutoConsultation, 1);

  *self = (LbAutoConsultation){ job,
                                { NULL, image, clipping, layer, NULL, g_cancellable_new () },
                                g_array_ref (strokes),
                                lb_tile_map_ref (found),
                                .ended = g_async_queue_new (),
                                .proposals = g_array_new (FALSE, TRUE, sizeof (LbAutoProposal)) };
  g_array_set_clear_func (self->proposals, (GDestroyNotify) lb_auto_proposal_clear);
  g_array_set_size (self->proposals, strokes->len);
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
  return self->thread == NULL ? 1 : g_atomic_int_get (&self->n_done) / (self->strokes->len + 1.0);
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
  g_cancellable_cancel (self->proposer.cancellable);
  g_clear_pointer (&self->thread, g_thread_join);
  g_object_unref (self->proposer.cancellable);
  g_array_unref (self->strokes);
  lb_tile_map_unref (self->found);
  g_async_queue_unref (self->ended);
  g_array_unref (self->proposals);
  g_clear_error (&self->error);
  g_free (self);
}
