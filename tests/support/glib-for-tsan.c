/* GLib locks with futexes and counts references in code that the thread sanitizer has not seen. So
 * the linker sends those calls here (--wrap), where the order that they impose is declared. */
#include <glib-object.h>
#include <sanitizer/tsan_interface.h>

void __real_g_mutex_lock (GMutex *mutex);
void __real_g_mutex_unlock (GMutex *mutex);
gboolean __real_g_atomic_ref_count_dec (gatomicrefcount *count);
void __real_g_atomic_rc_box_release_full (gpointer box, GDestroyNotify clear);

static _Thread_local GDestroyNotify real_clear;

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

gboolean
__wrap_g_atomic_ref_count_dec (gatomicrefcount *count)
{
  __tsan_release (count);
  gboolean is_last = __real_g_atomic_ref_count_dec (count);
  if (is_last)
    __tsan_acquire (count);
  return is_last;
}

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
