/* Running a job beside the main loop. */
#include "ops/job.h"

typedef struct
{
  LbJobFunc func;
  gpointer data;
  GDestroyNotify free_data, free_result;
} Work;

/* The jobs that lb_job_start() has given to a thread, until their work returns. */
static struct
{
  GMutex lock;
  GCond ended;
  GList *jobs;
} started;

static void
work_in_thread (GTask *task, gpointer job, gpointer data, GCancellable *cancellable)
{
  Work *work = data;
  GError *error = NULL;
  gpointer result = lb_job_check (job, &error) ? work->func (job, work->data, &error) : NULL;
  g_mutex_lock (&started.lock);
  started.jobs = g_list_remove (started.jobs, job);
  g_cond_broadcast (&started.ended);
  g_mutex_unlock (&started.lock);
  if (result != NULL)
    g_task_return_pointer (task, result, work->free_result);
  else
    g_task_return_error (task, error);
}

static void
free_work (gpointer data)
{
  Work *work = data;
  if (work->free_data != NULL)
    work->free_data (work->data);
  g_free (work);
}

void
lb_job_start (LbJob *self, LbJobFunc func, gpointer data, GDestroyNotify free_data,
              GDestroyNotify free_result, GAsyncReadyCallback callback, gpointer user_data)
{
  lb_job_notify_here (self);

  Work work = { func, data, free_data, free_result };
  g_autoptr (GTask) task = g_task_new (self, lb_job_get_cancellable (self), callback, user_data);
  g_task_set_task_data (task, g_memdup2 (&work, sizeof work), free_work);
  g_mutex_lock (&started.lock);
  started.jobs = g_list_prepend (started.jobs, self);
  g_mutex_unlock (&started.lock);
  g_task_run_in_thread (task, work_in_thread);
}

gboolean
lb_job_end_all (GTimeSpan patience)
{
  gint64 deadline = g_get_monotonic_time () + patience;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&started.lock);
  for (GList *link = started.jobs; link != NULL; link = link->next)
    lb_job_cancel (link->data);
  while (started.jobs != NULL)
    if (!g_cond_wait_until (&started.ended, &started.lock, deadline))
      return FALSE;
  return TRUE;
}

gpointer
lb_job_finish (LbJob *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);
  return g_task_propagate_pointer (G_TASK (result), error);
}
