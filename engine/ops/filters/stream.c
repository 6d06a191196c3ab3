#include "ops/filters/stream.h"

#include "core/parallel.h"
#include "ops/filters/color-table.h"
#include "ops/filters/colors.h"

/* Enough to keep the bus busy in both directions while others read and write. */
#define THREADS_FOR_GPU 5
/* Pinned pages cannot be swapped out, so larger pictures go through the driver's own staging. */
#define MAX_PINNED_PIXELS ((gsize) 1 << 25)

typedef struct
{
  LbJob *job;
  const LbImageStream *stream;
  LbColorTable *table;

  GMutex lock; /* guards the rest */
  guint next, done;
  GError *error;
  int classifying;
  gint64 busy_since, busy_time;
} Shared;

typedef struct
{
  Shared *shared;
  LbJob *job;
  GThread *thread;
  LbImage *picture;
} Worker;

static LbImage *
pinned_image (LbJob *job, const LbImageInfo *info, gpointer *samples, GError **error)
{
  gsize size = lb_image_info_bytes (info);
  LbBuffer *buffer = lb_queue_alloc_pinned (lb_job_get_queue (job), size);
  if (buffer == NULL)
    {
      lb_job_wait (job, error);
      return NULL;
    }

  *samples = lb_buffer_get_host (buffer);
  g_autoptr (GBytes) bytes =
      g_bytes_new_with_free_func (*samples, size, (GDestroyNotify) lb_buffer_unref, buffer);
  return lb_image_wrap (info, bytes);
}

/* A GPU keeps released buffers, so a thread's pinned memory is allocated only once. */
static gpointer
classify_picture (LbJob *job, gpointer data, GError **error)
{
  Worker *worker = data;
  LbImageInfo info = lb_image_info_like (worker->picture, 1, LB_SAMPLE_UINT8);
  gsize count = lb_image_info_bytes (&info);
  gboolean pins =
      !lb_queue_get_traits (lb_job_get_queue (job))->is_host && count <= MAX_PINNED_PIXELS;

  gpointer pixels = (gpointer) worker->picture->data, samples;
  g_autoptr (LbImage) staged = NULL;
  if (pins && !worker->shared->stream->is_pinned)
    {
      if ((staged = pinned_image (job, &worker->picture->info, &pixels, error)) == NULL)
        return NULL;
      memcpy (pixels, worker->picture->data, 3 * count);
    }

  g_autoptr (LbImage) mask =
      pins ? pinned_image (job, &info, &samples, error) : lb_image_alloc (&info, &samples, error);
  if (mask == NULL
      || !lb_color_table_apply (worker->shared->table, job, pixels, samples, count, error))
    return NULL;
  return g_steal_pointer (&mask);
}

static void
count_classifying (Shared *shared, int change)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared->lock);
  gint64 now = g_get_monotonic_time ();
  if (shared->classifying > 0)
    shared->busy_time += now - shared->busy_since;
  shared->busy_since = now;
  shared->classifying += change;
}

static gboolean
handle_picture (Worker *worker, guint index, GError **error)
{
  const LbImageStream *stream = worker->shared->stream;
  g_autoptr (LbImage) picture = stream->read (index, stream->data, error);
  if (picture == NULL || !lb_colors_check_image (picture, error))
    return FALSE;

  worker->picture = picture;
  count_classifying (worker->shared, 1);
  g_autoptr (LbImage) mask = lb_job_attempt (worker->job, classify_picture, worker, error);
  count_classifying (worker->shared, -1);
  return mask != NULL && stream->write (index, mask, stream->data, error);
}

static gboolean
take_picture (Shared *shared, guint *index)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared->lock);
  if (shared->error != NULL || shared->next == shared->stream->count)
    return FALSE;
  *index = shared->next++;
  return TRUE;
}

static void
finish_picture (Shared *shared, GError **fatal)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared->lock);
  if (shared->error == NULL)
    shared->error = g_steal_pointer (fatal);
  lb_job_set_progress (shared->job, (double) ++shared->done / shared->stream->count);
}

static gpointer
work (gpointer data)
{
  Worker *worker = data;
  const LbImageStream *stream = worker->shared->stream;
  for (guint index; take_picture (worker->shared, &index);)
    {
      g_autoptr (GError) error = NULL;
      if (lb_job_check (worker->job, &error) && !handle_picture (worker, index, &error)
          && stream->failed != NULL && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        {
          stream->failed (index, error, stream->data);
          g_clear_error (&error);
        }
      finish_picture (worker->shared, &error);
    }
  return NULL;
}

static void
start_worker (Worker *worker, Shared *shared, guint64 memory, gboolean is_caller)
{
  worker->shared = shared;
  worker->job = lb_job_new_child (shared->job, memory);

  /* Where the system refuses a thread, the others take its share. */
  worker->thread = is_caller ? NULL : g_thread_try_new ("classify", work, worker, NULL);
}

static void
finish_worker (Worker *worker, LbImageStreamReport *report)
{
  LbJob *parent = worker->shared->job;
  g_auto (GStrv) warnings = lb_job_take_warnings (worker->job);
  for (char **warning = warnings; *warning != NULL; warning++)
    lb_job_warn (parent, "%s", *warning);

  if (lb_job_get_device (worker->job) != lb_job_get_device (parent))
    report->device = lb_job_get_device (worker->job);
  report->device_bytes += lb_job_get_device_bytes (worker->job);
  g_object_unref (worker->job);
}

static gpointer
prepare_device (LbJob *job, gpointer table, GError **error)
{
  lb_queue_prepare (lb_job_get_queue (job), "classify");
  return lb_job_wait (job, error) ? lb_color_table_get_buffer (table, job, error) : NULL;
}

gboolean
lb_image_stream_classify (LbJob *job, LbOperation *classify, const LbImageStream *stream,
                          int threads, LbImageStreamReport *report, GError **error)
{
  g_autoptr (LbColorTable) table = lb_classify_get_table (classify, error);
  if (table == NULL || lb_job_attempt (job, prepare_device, table, error) == NULL)
    return FALSE;

  LbQueue *queue = lb_job_get_queue (job);
  if (threads <= 0)
    threads =
        MAX (lb_parallel_get_threads (), lb_queue_get_traits (queue)->is_gpu ? THREADS_FOR_GPU : 1);
  threads = (int) CLAMP (stream->count, 1, (guint) threads);

  Shared shared = { job, stream, table };
  g_mutex_init (&shared.lock);
  guint64 memory = MAX (lb_queue_get_room (queue) / threads, 1);
  g_autofree Worker *workers = g_new0 (Worker, threads);
  for (int i = 0; i < threads; i++)
    start_worker (&workers[i], &shared, memory, i == 0);
  work (&workers[0]);
  for (int i = 0; i < threads; i++)
    if (workers[i].thread != NULL)
      g_thread_join (workers[i].thread);

  *report = (LbImageStreamReport){ lb_job_get_device (job), lb_job_get_device_bytes (job) };
  for (int i = 0; i < threads; i++)
    finish_worker (&workers[i], report);
  report->seconds = (double) shared.busy_time / G_USEC_PER_SEC;
  g_mutex_clear (&shared.lock);

  if (shared.error != NULL)
    g_propagate_error (error, shared.error);
  return shared.error == NULL;
}
