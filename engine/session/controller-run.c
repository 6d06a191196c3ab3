#include "core/parallel.h"
#include "session/controller-private.h"

/* A run on another thread. */
struct _LbLiveRun
{
  LbController *controller; /* NULL once that has let go */
  gboolean is_cancelled;
  LbModelRun *run;
  LbJob *job;
};

static void
free_live_run (LbLiveRun *live)
{
  g_signal_handlers_disconnect_by_data (live->job, live);
  g_object_unref (live->job);
  g_clear_pointer (&live->run, lb_model_run_free);
  g_free (live);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbLiveRun, free_live_run)

static LbEvolution *
live_evolution (LbController *self)
{
  return self->live != NULL && !self->live->is_cancelled
             ? lb_model_run_get_evolution (self->live->run)
             : NULL;
}

static gboolean
is_current (LbController *self, int time_point)
{
  const LbDocument *document = self->document;
  return lb_model_run_get_time_point (self->live->run) == time_point
         && lb_model_run_is_current (self->live->run, document->segmentation,
                                     document->settings.channel);
}

void
lb_controller_note_settings (LbController *self)
{
  LbModelClass *klass = LB_MODEL_GET_CLASS (self->model);
  if (self->live == NULL && klass->follow_contrast != NULL)
    {
      gboolean is_chosen = self->contrast.low < self->contrast.high;
      self->is_adopting = TRUE;
      klass->follow_contrast (LB_MODEL (self->model), is_chosen ? &self->contrast : NULL);
      self->is_adopting = FALSE;
    }
  if (self->document == NULL)
    return;
  g_clear_object (&self->document->settings.model);
  self->document->settings.model = lb_operation_copy (self->model);
}

LbSnapshot *
lb_controller_get_snapshot (LbController *self)
{
  /* The document's other signals come before the one that cancels a run which is out of date. */
  LbEvolution *evolution = live_evolution (self);
  if (evolution == NULL || !is_current (self, self->document->settings.time_point))
    return NULL;
  if (self->last_answer != NULL)
    return self->last_answer;

  LbSnapshot *fresh = lb_evolution_take_snapshot (evolution);
  if (fresh != NULL)
    {
      g_clear_pointer (&self->snapshot, lb_snapshot_unref);
      self->snapshot = fresh;
    }
  return self->snapshot;
}

static void
show_figures (LbController *self, const LbSnapshot *snapshot)
{
  if (snapshot == NULL || (snapshot->steps == self->steps && snapshot->device == self->used_device))
    return;

  double rate = snapshot->seconds > 0 ? (double) snapshot->steps / snapshot->seconds : 0;
  gboolean has_moved = snapshot->device != self->used_device;
  self->steps = snapshot->steps;
  self->steps_per_second = self->pace > 0 ? MIN (rate, self->pace) : rate;
  self->used_device = snapshot->device;
  g_object_notify (G_OBJECT (self), "steps");
  g_object_notify (G_OBJECT (self), "steps-per-second");
  if (has_moved)
    g_object_notify (G_OBJECT (self), "used-device");
}

static void
show_news (LbController *self, const LbSnapshot *snapshot, LbJob *job)
{
  show_figures (self, snapshot);
  g_auto (GStrv) warnings = lb_job_take_warnings (job);
  for (char **warning = warnings; *warning != NULL; warning++)
    if (g_hash_table_add (self->warnings, g_strdup (*warning)))
      g_signal_emit_by_name (self, "message", *warning);
  g_signal_emit_by_name (self, "snapshot");
}

static void
on_job_changed (LbJob *job, LbLiveRun *live)
{
  LbController *self = live->controller;
  if (self == NULL || live->is_cancelled)
    return;

  /* At full speed the snapshot stays in its mailbox until the screen is ready for it. */
  if (self->paused)
    lb_controller_get_snapshot (self);
  g_autoptr (LbSnapshot) snapshot = self->snapshot ? lb_snapshot_ref (self->snapshot) : NULL;
  show_news (self, snapshot, job);
}

void
lb_controller_steer (LbController *self)
{
  LbEvolution *evolution = live_evolution (self);
  if (evolution == NULL)
    return;

  gboolean may_share = self->share_snapshots && self->pace <= 0;
  LbSnapshotDelivery delivery = may_share ? LB_SNAPSHOTS_ON_DEVICE : LB_SNAPSHOTS_ON_HOST;
  lb_evolution_set_delivery (evolution, self->last_answer ? LB_SNAPSHOTS_NONE : delivery);
  lb_evolution_set_pace (evolution, self->pace);
  lb_evolution_set_paused (evolution, self->paused);
  for (; self->steps_asked > 0; self->steps_asked--)
    lb_evolution_step (evolution);
  if (self->stop_asked)
    lb_evolution_stop (evolution);
}

void
lb_controller_abandon (LbController *self)
{
  g_clear_pointer (&self->failed, lb_time_point_unref);
  if (self->live != NULL && !self->live->is_cancelled)
    {
      self->live->is_cancelled = TRUE;
      lb_job_cancel (self->live->job);
    }
  if (self->snapshot == NULL)
    return;
  g_clear_pointer (&self->snapshot, lb_snapshot_unref);
  g_signal_emit_by_name (self, "snapshot");
}

void
lb_controller_detach (LbController *self)
{
  if (self->live != NULL)
    self->live->controller = NULL;
  self->live = NULL;
}

static void
accept (LbController *self, const LbModelRun *run, const LbSnapshot *result)
{
  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (self->document);
  lb_model_run_accept (run, result, segmentation);
  lb_controller_end_reading (self, segmentation->time_points[lb_model_run_get_time_point (run)]);
  lb_document_commit (self->document, segmentation, LB_TAG_AMEND);
}

void
lb_controller_settle (LbController *self)
{
  lb_controller_end_tracking (self);
  LbSnapshot *shown = self->paused || self->pace > 0 ? lb_controller_get_snapshot (self) : NULL;
  g_autoptr (LbSnapshot) snapshot = shown ? lb_snapshot_ref (shown) : NULL;
  if (snapshot != NULL && snapshot->labels != NULL)
    accept (self, self->live->run, snapshot);
}

/* Hands the @result of a run that is still wanted to the document, or its @error to the user. */
static void
conclude (LbController *self, LbLiveRun *live, const LbSnapshot *result, const GError *error)
{
  /* A stop keeps the contour as it stands, and tracking takes new settings at its next run. */
  gboolean may_rerun = !self->stop_asked && self->tracked < 0 && self->reading == 0;
  self->stop_asked = FALSE;
  g_clear_pointer (&self->snapshot, lb_snapshot_unref);
  g_clear_pointer (&self->earlier, lb_model_run_free);
  LbModelRun *run = self->earlier = g_steal_pointer (&live->run);
  if (result == NULL)
    {
      g_clear_pointer (&self->failed, lb_time_point_unref);
      self->failed = lb_time_point_ref (
          self->document->segmentation->time_points[lb_model_run_get_time_point (run)]);
      lb_controller_end_tracking (self);
      g_signal_emit_by_name (self, "message", error->message);
    }
  else
    {
      gboolean has_missed_change = result->settings_changes != self->model->changes;
      accept (self, run, result);
      if (may_rerun && has_missed_change && self->document != NULL)
        lb_document_rerun (self->document, FALSE);
    }
  show_news (self, result, live->job);
}

static void
on_evolved (GObject *job, GAsyncResult *outcome, gpointer data)
{
  g_autoptr (LbLiveRun) live = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (LbSnapshot) result = lb_job_finish (LB_JOB (job), outcome, &error);
  if (live->controller == NULL)
    return;

  g_autoptr (LbController) self = g_object_ref (live->controller);
  self->live = NULL;
  if (!live->is_cancelled)
    conclude (self, live, result, error);
  lb_controller_note_settings (self);
  lb_controller_sync (self);
}

static gpointer
execute (LbJob *job, gpointer run, GError **error)
{
  lb_parallel_set_urgent (TRUE);
  LbSnapshot *result = lb_model_run_execute (run, job, error);
  lb_parallel_set_urgent (FALSE);
  return result;
}

static void
start (LbController *self, int time_point)
{
  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (self->document);
  g_autoptr (LbModel) model =
      lb_controller_begin_reading (self, segmentation->time_points[time_point]);
  g_autoptr (LbModelRun) run = lb_model_run_new (segmentation, time_point, model, self->earlier);
  if (lb_model_run_get_evolution (run) == NULL)
    {
      accept (self, run, NULL);
      return;
    }

  LbLiveRun *live = self->live = g_new (LbLiveRun, 1);
  *live = (LbLiveRun){ self, .run = g_steal_pointer (&run), .job = lb_job_new (self->device) };
  lb_job_set_network_use (live->job, self->uses_network ? LB_NETWORK_AUTO : LB_NETWORK_OFF);
  lb_controller_steer (self);
  g_signal_connect (live->job, "changed", G_CALLBACK (on_job_changed), live);
  lb_job_start (live->job, execute, live->run, NULL, (GDestroyNotify) lb_snapshot_unref, on_evolved,
                live);
}

/* The time point to run: the one on show if it is pending, else the next that is. -1 for none. */
static int
find_pending (LbController *self)
{
  LbDocument *document = self->document;
  if (document == NULL || lb_document_is_held (document))
    return -1;

  const LbSegmentation *segmentation = document->segmentation;
  for (int i = 0; i < segmentation->n_time_points; i++)
    {
      int t = (document->settings.time_point + i) % segmentation->n_time_points;
      if (segmentation->time_points[t]->pending != LB_PENDING_NOTHING
          && segmentation->time_points[t] != self->failed)
        return t;
    }
  return -1;
}

static void
sync_once (LbController *self)
{
  lb_controller_advance_tracking (self);
  int time_point = find_pending (self);
  if (self->live == NULL && time_point >= 0)
    start (self, time_point);
  else if (self->live != NULL && !self->live->is_cancelled
           && (time_point < 0 || !is_current (self, time_point)))
    lb_controller_abandon (self);
}

/* Each step here may change the document, which asks for a sync; those become turns of the loop. */
void
lb_controller_sync (LbController *self)
{
  self->must_sync_again = TRUE;
  if (self->is_syncing)
    return;

  self->is_syncing = TRUE;
  while (self->must_sync_again)
    {
      self->must_sync_again = FALSE;
      sync_once (self);
    }
  self->is_syncing = FALSE;

  gboolean running = find_pending (self) >= 0;
  if (!running)
    {
      self->stop_asked = FALSE;
      self->steps_asked = 0;
    }
  if (running != self->running)
    {
      self->running = running;
      g_object_notify (G_OBJECT (self), "running");
    }
}
