#include "ops/evolution.h"

#include "ops/confine.h"

#define SNAPSHOT_RATE 60
#define SNAPSHOT_INTERVAL (G_TIME_SPAN_SECOND / SNAPSHOT_RATE)
/* The solver works at least this many times as long as its last snapshot took. */
#define WORK_PER_SNAPSHOT 10

typedef struct
{
  LbSnapshotDelivery delivery;
  gboolean paused, stopped;
  int steps_granted; /* while paused */
  double pace;
} Controls;

struct _LbEvolution
{
  LbModel *model;
  LbProblem problem;

  GMutex lock;
  GCond changed;
  Controls controls;
  LbSnapshot *mailbox;
};

/* One attempt, on one device. */
typedef struct
{
  LbEvolution *evolution;
  LbJob *job;
  LbModelClass *klass;
  LbModel *settings;
  guint settings_changes;
  LbMemoryMark mark;
  LbSolver *solver;
  LbConfiner *confiner;
  gint64 busy_time, next_snapshot_time, next_step_time;
  gint64 steps_shown_on_host;
} Run;

LbEvolution *
lb_evolution_new (LbModel *model, const LbProblem *problem)
{
  LbEvolution *self = g_atomic_rc_box_new0 (LbEvolution);
  self->model = g_object_ref (model);
  if (problem != NULL)
    lb_problem_copy (problem, &self->problem);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return self;
}

void
lb_evolution_set_problem (LbEvolution *self, const LbProblem *problem)
{
  g_assert (self->problem.image == NULL);
  lb_problem_copy (problem, &self->problem);
}

static void
clear_evolution (gpointer data)
{
  LbEvolution *self = data;
  g_object_unref (self->model);
  lb_problem_clear (&self->problem);
  g_clear_pointer (&self->mailbox, lb_snapshot_unref);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
}

void
lb_evolution_unref (LbEvolution *self)
{
  g_atomic_rc_box_release_full (self, clear_evolution);
}

#define CONTROL(self, change)                                                                      \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_mutex_lock (&self->lock);                                                                    \
    self->controls.change;                                                                         \
    g_cond_broadcast (&self->changed);                                                             \
    g_mutex_unlock (&self->lock);                                                                  \
  }                                                                                                \
  G_STMT_END

void
lb_evolution_set_delivery (LbEvolution *self, LbSnapshotDelivery delivery)
{
  CONTROL (self, delivery = delivery);
}

void
lb_evolution_set_paused (LbEvolution *self, gboolean paused)
{
  CONTROL (self, paused = paused);
}

void
lb_evolution_step (LbEvolution *self)
{
  CONTROL (self, steps_granted += self->controls.paused ? 1 : 0);
}

void
lb_evolution_set_pace (LbEvolution *self, double steps_per_second)
{
  CONTROL (self, pace = steps_per_second);
}

void
lb_evolution_stop (LbEvolution *self)
{
  CONTROL (self, stopped = TRUE);
}

LbSnapshot *
lb_evolution_take_snapshot (LbEvolution *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  return g_steal_pointer (&self->mailbox);
}

static LbSnapshot *
make_snapshot (Run *run, gboolean may_stay_on_device, GError **error)
{
  g_autoptr (LbSnapshot) snapshot = lb_snapshot_new ();
  snapshot->device = lb_job_get_device (run->job);
  snapshot->steps = run->solver->steps;
  snapshot->settings_changes = run->settings_changes;
  snapshot->seconds = (double) run->busy_time / G_TIME_SPAN_SECOND;

  if (may_stay_on_device && run->confiner == NULL && run->klass->share != NULL
      && run->klass->share (run->solver, snapshot))
    return lb_job_wait (run->job, error) ? g_steal_pointer (&snapshot) : NULL;

  if (!run->klass->snapshot (run->solver, snapshot, error))
    return NULL;
  if (run->confiner != NULL)
    lb_confiner_apply (run->confiner, snapshot);
  run->steps_shown_on_host = snapshot->steps;
  return lb_memory_check_since (run->mark, error) ? g_steal_pointer (&snapshot) : NULL;
}

static void
post (Run *run, LbSnapshot *snapshot)
{
  LbEvolution *self = run->evolution;
  g_autoptr (LbSnapshot) stale = NULL;
  g_mutex_lock (&self->lock);
  if (self->controls.delivery != LB_SNAPSHOTS_NONE)
    {
      stale = self->mailbox;
      self->mailbox = lb_snapshot_ref (snapshot);
    }
  g_mutex_unlock (&self->lock);
  lb_job_notify (run->job);
}

/* Takes no snapshot that the screen has no time for, so a slow screen never slows the solver. */
static gboolean
publish_if_due (Run *run, GError **error)
{
  LbEvolution *self = run->evolution;
  g_mutex_lock (&self->lock);
  Controls controls = self->controls;
  gboolean is_wanted = self->mailbox == NULL;
  g_mutex_unlock (&self->lock);

  gint64 began = g_get_monotonic_time ();
  gboolean is_due = controls.paused ? run->steps_shown_on_host != run->solver->steps
                                    : is_wanted && began >= run->next_snapshot_time;
  if (controls.delivery == LB_SNAPSHOTS_NONE || !is_due)
    return TRUE;

  g_autoptr (LbSnapshot) snapshot =
      make_snapshot (run, controls.delivery == LB_SNAPSHOTS_ON_DEVICE && !controls.paused, error);
  if (snapshot == NULL)
    return FALSE;

  gint64 cost = controls.pace > 0 ? 0 : g_get_monotonic_time () - began;
  run->next_snapshot_time = began + MAX (SNAPSHOT_INTERVAL, cost * WORK_PER_SNAPSHOT);
  post (run, snapshot);
  return TRUE;
}

/* How many steps the controls allow now: -1 to stop, or 0 after having waited for a change. */
static int
await_steps (Run *run)
{
  LbEvolution *self = run->evolution;
  Controls *controls = &self->controls;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 now = g_get_monotonic_time ();
  if (controls->stopped)
    return -1;
  if (controls->paused && controls->steps_granted > 0)
    {
      controls->steps_granted--;
      return 1;
    }

  if (controls->paused)
    {
      gboolean is_shown =
          controls->delivery == LB_SNAPSHOTS_NONE || run->steps_shown_on_host == run->solver->steps;
      if (is_shown && lb_job_check (run->job, NULL))
        g_cond_wait (&self->changed, &self->lock);
      return 0;
    }

  gboolean is_watched = controls->delivery != LB_SNAPSHOTS_NONE;
  double pace = controls->pace <= 0 && is_watched ? run->solver->pace : controls->pace;
  if (pace <= 0)
    return G_MAXINT;
  if (now < run->next_step_time)
    {
      g_cond_wait_until (&self->changed, &self->lock,
                         MIN (run->next_step_time, now + SNAPSHOT_INTERVAL));
      return 0;
    }

  /* Steps that are only for the eye do not wait for a screen that has no time for them. */
  if (controls->pace <= 0 && run->next_step_time > 0 && self->mailbox != NULL)
    return G_MAXINT;

  int steps = (int) CLAMP (pace / SNAPSHOT_RATE, 1, 1e6);
  run->next_step_time = now + (gint64) (steps * G_TIME_SPAN_SECOND / pace);
  return steps;
}

static LbModel *
copy_settings (Run *run)
{
  LbOperation *model = LB_OPERATION (run->evolution->model);
  run->settings_changes = g_atomic_int_get (&model->changes);
  return LB_MODEL (lb_operation_copy (model));
}

static gboolean
retune_if_changed (Run *run, GError **error)
{
  LbOperation *model = LB_OPERATION (run->evolution->model);
  if (run->settings_changes == (guint) g_atomic_int_get (&model->changes))
    return TRUE;

  g_autoptr (LbModel) old = run->settings;
  run->settings = copy_settings (run);
  return run->klass->retune (run->solver, run->settings, error);
}

static LbSnapshot *
evolve (Run *run, GError **error)
{
  while (!run->solver->done)
    {
      if (!lb_job_check (run->job, error) || !lb_memory_check_since (run->mark, error)
          || !publish_if_due (run, error))
        return NULL;

      int steps = await_steps (run);
      if (steps < 0)
        break;
      if (steps == 0)
        continue;
      if (!retune_if_changed (run, error))
        return NULL;

      gint64 began = g_get_monotonic_time ();
      if (!run->solver->done && !run->klass->advance (run->solver, steps, error))
        return NULL;
      run->busy_time += g_get_monotonic_time () - began;
    }

  LbSnapshot *snapshot = make_snapshot (run, FALSE, error);
  if (snapshot != NULL)
    {
      snapshot->is_final = TRUE;
      post (run, snapshot);
    }
  return snapshot;
}

static gpointer
attempt (LbJob *job, gpointer data, GError **error)
{
  LbEvolution *self = data;
  g_autoptr (LbConfiner) confiner = lb_confiner_new (&self->problem);
  Run run = { self,
              job,
              LB_MODEL_GET_CLASS (self->model),
              .mark = lb_memory_mark (),
              .confiner = confiner,
              .steps_shown_on_host = -1 };
  run.settings = copy_settings (&run);
  run.solver = run.klass->start (self->model, run.settings, job, &self->problem, error);

  LbSnapshot *snapshot = run.solver ? evolve (&run, error) : NULL;
  g_clear_pointer (&run.solver, run.klass->free);
  g_object_unref (run.settings);
  return snapshot;
}

static void
wake (GCancellable *cancellable, LbEvolution *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_cond_broadcast (&self->changed);
}

LbSnapshot *
lb_evolution_run (LbEvolution *self, LbJob *job, GError **error)
{
  if (!lb_problem_check (&self->problem, error))
    return NULL;

  if (LB_MODEL_GET_CLASS (self->model)->announce != NULL)
    LB_MODEL_GET_CLASS (self->model)->announce (self->model, &self->problem, job);

  GCancellable *cancellable = lb_job_get_cancellable (job);
  gulong handler = g_cancellable_connect (cancellable, G_CALLBACK (wake), self, NULL);
  LbSnapshot *snapshot = lb_job_attempt (job, attempt, self, error);
  g_cancellable_disconnect (cancellable, handler);
  return snapshot;
}
