#include "segmentation/tracking.h"
#include "session/controller-private.h"

struct _LbLiveRun
{
  LbController *controller; /* NULL once that has let go */
  gboolean is_cancelled;

  /* What it is a run of. */
  LbTimePoint *sheet;
  int time_point, channel;
  LbImage *image;
  GArray *locked;

  LbJob *job;
  LbOperation *model;
  LbProblem problem;
  LbImage *follows;       /* when tracking, the image that the first contour was found on */
  LbEvolution *evolution; /* NULL while the problem is being prepared */
};

static void
free_run (LbLiveRun *run)
{
  g_signal_handlers_disconnect_by_data (run->job, run);
  g_object_unref (run->job);
  g_object_unref (run->model);
  g_clear_pointer (&run->evolution, lb_evolution_unref);
  g_clear_pointer (&run->locked, g_array_unref);
  g_clear_pointer (&run->follows, lb_image_unref);
  lb_problem_clear (&run->problem);
  lb_image_unref (run->image);
  lb_time_point_unref (run->sheet);
  g_free (run);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbLiveRun, free_run)

static LbEvolution *
live_evolution (LbController *self)
{
  return self->run != NULL && !self->run->is_cancelled ? self->run->evolution : NULL;
}

static void
drop_snapshot (LbController *self)
{
  if (self->snapshot == NULL)
    return;
  g_clear_pointer (&self->snapshot, lb_snapshot_unref);
  g_signal_emit_by_name (self, "snapshot");
}

LbSnapshot *
lb_controller_get_snapshot (LbController *self)
{
  LbEvolution *evolution = live_evolution (self);
  LbDocument *document = self->document;
  /* The document's other signals come before the one that cancels a run which is out of date. */
  if (evolution == NULL || self->run->sheet != lb_document_present (document)
      || self->run->time_point != document->time_point)
    return NULL;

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
pass_on_warnings (LbController *self, LbJob *job)
{
  g_auto (GStrv) warnings = lb_job_take_warnings (job);
  for (char **warning = warnings; *warning != NULL; warning++)
    lb_controller_warn (self, *warning);
}

static void
on_job_changed (LbJob *job, LbLiveRun *run)
{
  LbController *self = run->controller;
  if (self == NULL || run->is_cancelled)
    return;

  /* At full speed the snapshot stays in its mailbox until the screen is ready for it. */
  g_autoptr (LbSnapshot) snapshot = NULL;
  if (self->paused)
    lb_controller_get_snapshot (self);
  if (self->snapshot != NULL)
    snapshot = lb_snapshot_ref (self->snapshot);
  show_figures (self, snapshot);
  pass_on_warnings (self, job);
  g_signal_emit_by_name (self, "snapshot");
}

void
lb_controller_steer (LbController *self)
{
  LbEvolution *evolution = live_evolution (self);
  if (evolution == NULL)
    return;

  gboolean may_share = self->share_snapshots && self->pace <= 0;
  lb_evolution_set_delivery (evolution, may_share ? LB_SNAPSHOTS_ON_DEVICE : LB_SNAPSHOTS_ON_HOST);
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
  if (self->run != NULL && !self->run->is_cancelled)
    {
      self->run->is_cancelled = TRUE;
      lb_job_cancel (self->run->job);
    }
  drop_snapshot (self);
}

static void
drop_input (LbController *self)
{
  g_clear_pointer (&self->input, lb_image_unref);
  g_clear_pointer (&self->input_source, lb_image_unref);
}

void
lb_controller_release (LbController *self)
{
  lb_controller_abandon (self);
  drop_input (self);
}

void
lb_controller_detach (LbController *self)
{
  if (self->run != NULL)
    self->run->controller = NULL;
  self->run = NULL;
}

static void
accept (LbController *self, int time_point, LbTileMap *labels, LbTileMap *phi)
{
  g_autoptr (LbSegmentation) segmentation = lb_segmentation_copy (self->document->segmentation);
  lb_time_point_accept (lb_segmentation_edit_time_point (segmentation, time_point), labels, phi);
  lb_document_commit (self->document, segmentation, LB_TAG_AMEND);
}

void
lb_controller_settle (LbController *self)
{
  LbSnapshot *shown = self->paused || self->pace > 0 ? lb_controller_get_snapshot (self) : NULL;
  g_autoptr (LbSnapshot) snapshot = shown ? lb_snapshot_ref (shown) : NULL;
  lb_controller_end_tracking (self);
  if (snapshot != NULL && snapshot->labels != NULL && self->document != NULL)
    accept (self, self->document->time_point, snapshot->labels, snapshot->phi);
}

static gpointer
evolve (LbJob *job, gpointer data, GError **error)
{
  return lb_evolution_run (((LbLiveRun *) data)->evolution, job, error);
}

static LbImage *
select_channel (LbImage *image, int channel, GError **error)
{
  return channel < 0 ? lb_image_ref (image) : lb_image_select_channel (image, channel, error);
}

static gpointer
prepare (LbJob *job, gpointer data, GError **error)
{
  LbLiveRun *run = data;
  if (run->problem.image == NULL)
    run->problem.image = select_channel (run->image, run->channel, error);
  if (run->problem.image == NULL || run->follows == NULL)
    return run->problem.image;

  g_autoptr (LbImage) follows = select_channel (run->follows, run->channel, error);
  if (follows != NULL)
    lb_tracking_guide (LB_MODEL (run->model), &run->problem, follows);
  return follows ? run : NULL;
}

static void
fail (LbController *self, LbLiveRun *run, const GError *error)
{
  g_clear_pointer (&self->failed, lb_time_point_unref);
  self->failed = lb_time_point_ref (run->sheet);
  lb_controller_end_tracking (self);
  g_signal_emit_by_name (self, "message", error->message);
}

/* Frees the run, after handing its @snapshot to the document or its @error to the user. */
static void
conclude (LbLiveRun *ended, LbSnapshot *snapshot, const GError *error)
{
  g_autoptr (LbLiveRun) run = ended;
  if (run->controller == NULL)
    return;

  g_autoptr (LbController) self = g_object_ref (run->controller);
  self->run = NULL;
  if (!run->is_cancelled)
    {
      g_clear_pointer (&self->snapshot, lb_snapshot_unref);

      /* A stop keeps the contour as it stands, and tracking takes new settings at its next run. */
      gboolean may_rerun = !self->stop_asked && self->tracked < 0;
      self->stop_asked = FALSE;
      if (snapshot == NULL)
        fail (self, run, error);
      else
        {
          accept (self, run->time_point, snapshot->labels, snapshot->phi);
          if (may_rerun && snapshot->settings_changes != run->model->changes)
            lb_controller_rerun (self, FALSE);
        }
      show_figures (self, snapshot);
      pass_on_warnings (self, run->job);
      g_signal_emit_by_name (self, "snapshot");
    }
  lb_controller_sync (self);
}

static void
on_evolved (GObject *job, GAsyncResult *result, gpointer run)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LbSnapshot) snapshot = lb_job_finish (LB_JOB (job), result, &error);
  conclude (run, snapshot, error);
}

static void
begin_evolution (LbController *self, LbLiveRun *run)
{
  drop_input (self);
  self->input = lb_image_ref (run->problem.image);
  self->input_source = lb_image_ref (run->image);
  self->input_channel = run->channel;

  run->evolution = lb_evolution_new (LB_MODEL (run->model), &run->problem);
  lb_controller_steer (self);
  g_signal_connect (run->job, "changed", G_CALLBACK (on_job_changed), run);
  lb_job_start (run->job, evolve, run, NULL, (GDestroyNotify) lb_snapshot_unref, on_evolved, run);
}

static void
on_prepared (GObject *job, GAsyncResult *result, gpointer data)
{
  LbLiveRun *run = data;
  g_autoptr (GError) error = NULL;
  if (lb_job_finish (run->job, result, &error) != NULL && !run->is_cancelled)
    begin_evolution (run->controller, run);
  else
    conclude (run, NULL, error);
}

static gboolean
is_same_picture (const LbImage *a, const LbImage *b)
{
  const double *first = a->info.geometry.spacing, *second = b->info.geometry.spacing;
  return a->data == b->data && lb_extent_equal (a->info.extent, b->info.extent)
         && first[0] == second[0] && first[1] == second[1] && first[2] == second[2];
}

static LbImage *
picture_at (LbDocument *document, int time_point)
{
  const LbSegmentation *segmentation = document->segmentation;
  g_autoptr (LbImage) all = lb_segmentation_view (
      segmentation, segmentation->filtered ? segmentation->filtered : document->source);
  return lb_image_select_time_point (all, time_point);
}

static gboolean
is_same_list (const GArray *a, const GArray *b)
{
  if (a == NULL || b == NULL)
    return a == b;
  return a->len == b->len && memcmp (a->data, b->data, a->len * sizeof (LbLabel)) == 0;
}

static gboolean
is_current (const LbLiveRun *run, LbDocument *document, int time_point)
{
  if (run->time_point != time_point
      || run->sheet != document->segmentation->time_points[time_point])
    return FALSE;

  g_autoptr (LbImage) image = picture_at (document, time_point);
  g_autoptr (GArray) locked = lb_segmentation_list_locked (document->segmentation, FALSE);
  return run->channel == document->channel && is_same_picture (run->image, image)
         && is_same_list (run->locked, locked);
}

/* The time point to run: the one on show if it is due, else the next that is. -1 for none. */
static int
find_pending (LbController *self)
{
  LbDocument *document = self->document;
  if (document == NULL || lb_document_is_held (document))
    return -1;

  for (int i = 0; i < document->segmentation->n_time_points; i++)
    {
      int time_point = (document->time_point + i) % document->segmentation->n_time_points;
      const LbTimePoint *sheet = document->segmentation->time_points[time_point];
      if (sheet->pending != LB_PENDING_NOTHING && sheet != self->failed)
        return time_point;
    }
  return -1;
}

static void
start (LbController *self, int time_point)
{
  LbDocument *document = self->document;
  LbTimePoint *sheet = document->segmentation->time_points[time_point];
  g_autoptr (GArray) locked = lb_segmentation_list_locked (document->segmentation, FALSE);
  g_auto (LbProblem) problem = { 0 };
  if (!lb_time_point_make_problem (sheet, locked, &problem))
    {
      g_autoptr (LbTileMap) none = lb_tile_map_new_labels (document->segmentation->extent);
      accept (self, time_point, problem.accepted ? problem.accepted : none, problem.accepted_phi);
      return;
    }

  LbLiveRun *run = self->run = g_new (LbLiveRun, 1);
  *run = (LbLiveRun){ .controller = self,
                      .sheet = lb_time_point_ref (sheet),
                      .time_point = time_point,
                      .channel = document->channel,
                      .image = picture_at (document, time_point),
                      .locked = g_steal_pointer (&locked),
                      .job = lb_job_new (self->device),
                      .model = g_object_ref (self->model) };
  run->problem = problem;
  problem = (LbProblem){ 0 };
  if (sheet->pending == LB_PENDING_RERUN && sheet->follows != 0)
    run->follows = picture_at (document, time_point + sheet->follows);

  if (self->input != NULL && self->input_channel == run->channel
      && is_same_picture (self->input_source, run->image))
    run->problem.image = lb_image_ref (self->input);
  if (run->problem.image != NULL && run->follows == NULL)
    begin_evolution (self, run);
  else
    lb_job_start (run->job, prepare, run, NULL, NULL, on_prepared, run);
}

static void
sync_once (LbController *self)
{
  lb_controller_advance_tracking (self);
  int time_point = find_pending (self);
  LbLiveRun *run = self->run;
  if (run == NULL && time_point >= 0)
    start (self, time_point);
  else if (run != NULL && !run->is_cancelled
           && (time_point < 0 || !is_current (run, self->document, time_point)))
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
