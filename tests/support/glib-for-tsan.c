/* GLib locks with futexes, counts references and hands work between threads in code that the thread
 * sanitizer has not seen. So the linker sends those calls here (--wrap), where the order that they
 * impose is declared. Declaring more order than GLib promises would hide races. */
#include <gio/gio.h>
#include <sanitizer/tsan_interface.h>

#define WRAPS(name) __typeof__ (name) __real_##name, __wrap_##name

WRAPS (g_mutex_lock);
WRAPS (g_mutex_unlock);
WRAPS (g_cond_wait);
WRAPS (g_cond_wait_until);
WRAPS (g_once_init_enter);
WRAPS (g_once_init_leave);
WRAPS (g_atomic_ref_count_dec);
WRAPS (g_atomic_ref_count_compare);
WRAPS (g_atomic_rc_box_release_full);
WRAPS (g_object_unref);
WRAPS (g_source_set_callback);
WRAPS (g_task_new);
WRAPS (g_task_run_in_thread);

void
__wrap_g_mutex_lock (GMutex *mutex)
{
  __real_g_mutex_lock (mutex);
  __tsan_acquire (mutex);
}

void
__wrap_g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  __real_g_mutex_unlock (mutex);
}

void
__wrap_g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  __real_g_cond_wait (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
__wrap_g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  __tsan_release (mutex);
  gboolean was_woken = __real_g_cond_wait_until (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return was_woken;
}

gboolean
__wrap_g_once_init_enter (volatile void *location)
{
  gboolean is_first = __real_g_once_init_enter (location);
  __tsan_acquire ((void *) location);
  return is_first;
}

void
__wrap_g_once_init_leave (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  __real_g_once_init_leave (location, result);
}

gboolean
__wrap_g_atomic_ref_count_dec (gatomicrefcount *count)
{
  __tsan_release (count);
  gboolean is_last = __real_g_atomic_ref_count_dec (count);
  if (is_last)
    __tsan_acquire (count);
  return is_last;
}

/* A sole owner may write in place, after all that the others did. */
gboolean
__wrap_g_atomic_ref_count_compare (gatomicrefcount *count, gint val)
{
  gboolean is_equal = __real_g_atomic_ref_count_compare (count, val);
  if (is_equal)
    __tsan_acquire (count);
  return is_equal;
}

static _Thread_local GDestroyNotify real_clear;

static void
clear_after_all_users (gpointer box)
{
  __tsan_acquire (box);
  if (real_clear != NULL)
    real_clear (box);
}

void
__wrap_g_atomic_rc_box_release_full (gpointer box, GDestroyNotify clear)
{
  __tsan_release (box);
  real_clear = clear;
  __real_g_atomic_rc_box_release_full (box, clear_after_all_users);
}

/* Counts down here, where the sanitizer sees it, and leaves only the last reference to GLib. */
void
__wrap_g_object_unref (gpointer object)
{
  int *count = (int *) &((GObject *) object)->ref_count;
  for (int seen; (seen = g_atomic_int_get (count)) > 1;)
    if (g_atomic_int_compare_and_exchange (count, seen, seen - 1))
      return;
  __real_g_object_unref (object);
}

/* A function that GLib calls later, perhaps in another thread. */
typedef struct
{
  GCallback func;
  gpointer data;
  GDestroyNotify free_data;
} Call;

static Call *
call_new (GCallback func, gpointer data, GDestroyNotify free_data)
{
  Call *call = g_new (Call, 1);
  *call = (Call){ func, data, free_data };
  __tsan_release (call);
  return call;
}

static gboolean
dispatch (gpointer data)
{
  Call *call = data;
  __tsan_acquire (call);
  return ((GSourceFunc) call->func) (call->data);
}

/* Either thread may drop the source last. */
static void
call_free (gpointer data)
{
  Call *call = data;
  __tsan_acquire (call);
  if (call->free_data != NULL)
    call->free_data (call->data);
  g_free (call);
}

void
__wrap_g_source_set_callback (GSource *source, GSourceFunc func, gpointer data,
                              GDestroyNotify notify)
{
  __real_g_source_set_callback (source, dispatch, call_new ((GCallback) func, data, notify),
                                call_free);
}

static void
on_task_done (GObject *source, GAsyncResult *task, gpointer data)
{
  g_autofree Call *call = data;
  __tsan_acquire (task);
  if (call->func != NULL)
    ((GAsyncReadyCallback) call->func) (source, task, call->data);
  __tsan_release (task);
}

/* Either thread may drop a task last, and with it its data and its source object. */
static void
on_task_dropped (gpointer source, GObject *task)
{
  __tsan_acquire (task);
  if (source != NULL)
    (void) g_atomic_int_get (&((GObject *) source)->ref_count);
}

GTask *
__wrap_g_task_new (gpointer source, GCancellable *cancellable, GAsyncReadyCallback callback,
                   gpointer data)
{
  GTask *task = __real_g_task_new (source, cancellable, on_task_done,
                                   call_new ((GCallback) callback, data, NULL));
  g_object_weak_ref (G_OBJECT (task), on_task_dropped, source);
  return task;
}

static void
run_task (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  __tsan_acquire (task);
  ((GTaskThreadFunc) g_object_get_data (G_OBJECT (task), "func")) (task, source, data, cancellable);
  __tsan_release (task);
}

void
__wrap_g_task_run_in_thread (GTask *task, GTaskThreadFunc func)
{
  g_object_set_data (G_OBJECT (task), "func", func);
  __tsan_release (task);
  __real_g_task_run_in_thread (task, run_task);
}
