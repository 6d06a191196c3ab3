#include "ops/job.h"

#include "core/parallel.h"
#include "core/scratch.h"

struct _LbJob
{
  GObject parent_instance;
  GCancellable *cancellable;
  LbJob *progress_parent;
  GCancellable *parent_cancellable;
  gulong parent_link;
  guint64 memory_limit;
  LbNetworkUse network_use;
  LbQueue *queue;
  LbStage stage;
  int attempts;        /* nested calls of lb_job_attempt() */
  gboolean may_choose; /* its device, as the caller has named none */
  double n_to_follow;  /* jobs like this one */

  LbDevice *device; /* atomic; NULL until it is needed */

  GMutex lock; /* guards the rest, which watchers read */
  guint64 device_bytes;
  double progress;
  GPtrArray *warnings;
  guint warnings_taken;
  GMainContext *context;
  gboolean is_notifying;
};

G_DEFINE_FINAL_TYPE (LbJob, lb_job, G_TYPE_OBJECT)

static guint changed_signal;

static void
lb_job_finalize (GObject *object)
{
  LbJob *self = LB_JOB (object);
  g_clear_pointer (&self->queue, lb_queue_free);
  g_clear_pointer (&self->context, g_main_context_unref);
  g_cancellable_disconnect (self->parent_cancellable, self->parent_link);
  g_clear_object (&self->parent_cancellable);
  g_object_unref (self->cancellable);
  g_ptr_array_unref (self->warnings);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (lb_job_parent_class)->finalize (object);
}

static void
lb_job_class_init (LbJobClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_job_finalize;
  changed_signal =
      g_signal_new ("changed", LB_TYPE_JOB, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
lb_job_init (LbJob *self)
{
  self->stage.end = 1;
  self->cancellable = g_cancellable_new ();
  self->warnings = g_ptr_array_new_with_free_func (g_free);
  g_mutex_init (&self->lock);
}

/**
 * lb_job_new:
 * @device: (nullable): where to work; %NULL takes the fastest, which for small work is the
 *   CPU where a GPU would first have to be started
 *
 * A job runs one operation at a time. Any other thread may watch or cancel it.
 *
 * Returns: (transfer full): the job
 */
LbJob *
lb_job_new (LbDevice *device)
{
  LbJob *self = g_object_new (LB_TYPE_JOB, NULL);
  self->device = device;
  self->may_choose = device == NULL;
  return self;
}

/* Work that was not announced counts as small. */
static LbDevice *
settle_device (LbJob *self)
{
  if (g_atomic_pointer_get (&self->device) == NULL)
    g_atomic_pointer_compare_and_exchange (&self->device, NULL, lb_device_choose (0, 0));
  return g_atomic_pointer_get (&self->device);
}

static void
pass_on_cancel (GCancellable *parent, gpointer child)
{
  g_cancellable_cancel (child);
}

LbJob *
lb_job_new_child (LbJob *parent, guint64 memory_limit)
{
  LbJob *self = lb_job_new (settle_device (parent));
  self->may_choose = parent->may_choose;
  self->memory_limit = memory_limit;
  self->network_use = parent->network_use;
  self->parent_cancellable = g_object_ref (parent->cancellable);
  self->parent_link = g_cancellable_connect (parent->cancellable, G_CALLBACK (pass_on_cancel),
                                             self->cancellable, NULL);
  return self;
}

void
lb_job_share_progress (LbJob *self, LbJob *parent)
{
  self->progress_parent = parent;
}

/**
 * lb_job_set_network_use:
 * @self: a job that has not run yet
 * @use: whether its work may ask the network
 */
void
lb_job_set_network_use (LbJob *self, LbNetworkUse use)
{
  g_return_if_fail (LB_IS_JOB (self) && use <= LB_NETWORK_ON);
  self->network_use = use;
}

LbNetworkUse
lb_job_get_network_use (LbJob *self)
{
  return self->network_use;
}

/**
 * lb_job_set_memory_limit:
 * @self: a job that has not run yet
 * @bytes: the most that it may hold on its device; larger work runs in chunks or on the CPU
 */
void
lb_job_set_memory_limit (LbJob *self, guint64 bytes)
{
  self->memory_limit = bytes;
}

/**
 * lb_job_get_device:
 * @self: a job
 *
 * Returns: (transfer none): its device, which is the CPU once another has failed. A job that was
 * given none answers the fastest until its first work.
 */
LbDevice *
lb_job_get_device (LbJob *self)
{
  LbDevice *device = g_atomic_pointer_get (&self->device);
  return device != NULL ? device : lb_device_find ("auto", NULL);
}

LbQueue *
lb_job_get_queue (LbJob *self)
{
  if (self->queue == NULL)
    self->queue = lb_queue_new (settle_device (self), self->memory_limit);
  return self->queue;
}

static gboolean
emit_changed (gpointer data)
{
  LbJob *self = data;
  g_mutex_lock (&self->lock);
  self->is_notifying = FALSE;
  g_mutex_unlock (&self->lock);
  g_signal_emit (self, changed_signal, 0);
  return G_SOURCE_REMOVE;
}

void
lb_job_notify_here (LbJob *self)
{
  g_mutex_lock (&self->lock);
  if (self->context == NULL)
    self->context = g_main_context_ref_thread_default ();
  g_mutex_unlock (&self->lock);
}

void
lb_job_notify (LbJob *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  if (self->context == NULL || self->is_notifying)
    return;

  /* Above redrawing, which on a slow screen would otherwise starve it. */
  g_autoptr (GSource) idle = g_idle_source_new ();
  self->is_notifying = TRUE;
  g_source_set_priority (idle, G_PRIORITY_DEFAULT);
  g_source_set_callback (idle, emit_changed, g_object_ref (self), g_object_unref);
  g_source_attach (idle, self->context);
}

void
lb_job_set_progress (LbJob *self, double fraction)
{
  if (self == NULL)
    return;

  g_mutex_lock (&self->lock);
  self->progress =
      self->stage.begin + CLAMP (fraction, 0, 1) * (self->stage.end - self->stage.begin);
  g_mutex_unlock (&self->lock);
  if (self->progress_parent != NULL)
    lb_job_set_progress (self->progress_parent, lb_job_get_progress (self));
  lb_job_notify (self);
}

/**
 * lb_job_get_progress:
 * @self: a job
 *
 * Returns: how far its operation has come, from 0 to 1
 */
double
lb_job_get_progress (LbJob *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  return self->progress;
}

void
lb_job_warn (LbJob *self, const char *format, ...)
{
  if (self == NULL)
    return;

  va_list arguments;
  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_mutex_lock (&self->lock);
  if (!g_ptr_array_find_with_equal_func (self->warnings, message, g_str_equal, NULL))
    g_ptr_array_add (self->warnings, g_steal_pointer (&message));
  g_mutex_unlock (&self->lock);
  lb_job_notify (self);
}

/**
 * lb_job_take_warnings:
 * @self: a job
 *
 * Returns: (transfer full): what the user should be told, since the last call; each only once
 */
char **
lb_job_take_warnings (LbJob *self)
{
  g_autoptr (GStrvBuilder) fresh = g_strv_builder_new ();
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  while (self->warnings_taken < self->warnings->len)
    g_strv_builder_add (fresh, self->warnings->pdata[self->warnings_taken++]);
  return g_strv_builder_end (fresh);
}

/**
 * lb_job_cancel:
 * @self: a job
 *
 * Makes the running operation, and any later one, fail with %G_IO_ERROR_CANCELLED.
 */
void
lb_job_cancel (LbJob *self)
{
  g_cancellable_cancel (self->cancellable);
}

GCancellable *
lb_job_get_cancellable (LbJob *self)
{
  return self->cancellable;
}

gboolean
lb_job_check (LbJob *self, GError **error)
{
  lb_scratch_trim ();
  return self == NULL || !g_cancellable_set_error_if_cancelled (self->cancellable, error);
}

gboolean
lb_job_wait (LbJob *self, GError **error)
{
  return lb_queue_wait (lb_job_get_queue (self), error) && lb_job_check (self, error);
}

guint64
lb_job_get_device_bytes (LbJob *self)
{
  return MAX (self->device_bytes, self->queue ? lb_queue_get_peak_bytes (self->queue) : 0);
}

static void
drop_queue (LbJob *self)
{
  self->device_bytes = lb_job_get_device_bytes (self);
  g_clear_pointer (&self->queue, lb_queue_free);
}

gboolean
lb_job_may_choose (LbJob *self)
{
  /* An attempt that has begun holds buffers on the present device. */
  return self->may_choose && (self->attempts == 0 || self->queue == NULL);
}

void
lb_job_foresee (LbJob *self, double count)
{
  self->n_to_follow = count;
}

void
lb_job_expect (LbJob *self, double core_seconds)
{
  if (!lb_job_may_choose (self))
    return;

  double seconds = core_seconds / lb_parallel_get_threads ();
  LbDevice *device = lb_device_choose (seconds, seconds * self->n_to_follow);
  if (device != g_atomic_pointer_get (&self->device))
    drop_queue (self);
  g_atomic_pointer_set (&self->device, device);
}

static gboolean
can_go_on_on_cpu (LbJob *self, const GError *error)
{
  return (g_error_matches (error, LB_ERROR, LB_ERROR_DEVICE)
          || g_error_matches (error, LB_ERROR, LB_ERROR_DEVICE_MEMORY))
         && lb_job_get_device (self) != lb_device_get_cpu ();
}

gpointer
lb_job_attempt (LbJob *self, LbJobFunc func, gpointer data, GError **error)
{
  /* Only the outermost call may change the device: those around an inner one hold its buffers. */
  if (self->attempts > 0)
    return func (self, data, error);

  g_autoptr (GError) failure = NULL;
  self->attempts++;
  gpointer result = func (self, data, &failure);
  if (result == NULL && can_go_on_on_cpu (self, failure))
    {
      lb_job_warn (self, _ ("%s could not do the work, so it continues on the CPU. %s"),
                   lb_device_get_name (lb_job_get_device (self)), failure->message);
      drop_queue (self);
      self->may_choose = FALSE;
      g_atomic_pointer_set (&self->device, lb_device_get_cpu ());
      g_clear_error (&failure);
      result = func (self, data, &failure);
    }
  self->attempts--;

  if (result == NULL)
    {
      /* A queue stays failed, and the job may be used again. */
      drop_queue (self);
      g_propagate_error (error, g_steal_pointer (&failure));
    }
  return result;
}

void
lb_job_set_stage (LbJob *self, double begin, double end)
{
  self->stage = (LbStage){ begin, end };
}

LbStage
lb_job_get_stage (LbJob *self)
{
  return self->stage;
}
