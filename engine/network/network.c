/* Opening a network, keeping it for the process, and taking turns at it. */
#include "network/network-private.h"

#include <glib/gstdio.h>
#include <stdint.h>

#define HOST_CACHE_BYTES (160 << 20)
#define GPU_CACHE_SHARE 16
#define POLL_NANOSECONDS 10000000

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static LbNetwork *kept;

static gboolean
wait_for_lock (pthread_mutex_t *lock, GCancellable *cancellable, GError **error)
{
  while (!g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      gint64 deadline = g_get_real_time () * 1000 + POLL_NANOSECONDS;
      if (pthread_mutex_timedlock (
              lock, &(struct timespec){ deadline / 1000000000, deadline % 1000000000 })
          == 0)
        return TRUE;
    }
  return FALSE;
}

static gboolean
is_free (pthread_mutex_t *lock)
{
  return pthread_mutex_trylock (lock) == 0 && pthread_mutex_unlock (lock) == 0;
}

/* A forked child shares its parent's weights, unless they are on a GPU, or a thread that the child
 * does not have was using them. */
static void
check_after_fork (void)
{
  if (!is_free (&opening)
      || (kept != NULL
          && !(kept->is_on_host && is_free (&kept->encoding.lock) && is_free (&kept->prompting.lock)
               && is_free (&kept->cache.lock))))
    kept = NULL;
  pthread_mutex_init (&opening, NULL);
}

static void
watch_forks (void)
{
  pthread_atfork (NULL, NULL, check_after_fork);
}

/* Changes when a file is replaced, as further training does. */
static char *
identify (const LbNetworkLocation *location, LbDevice *device, GError **error)
{
  static const char *const files[] = { LB_NETWORK_CONFIG_FILE, LB_NETWORK_WEIGHTS_FILE };
  g_autoptr (GString) identity = g_string_new (lb_device_get_id (device));
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autofree char *path = g_build_filename (location->path, files[i], NULL);
      GStatBuf status;
      if (g_stat (path, &status) != 0 || !S_ISREG (status.st_mode))
        {
          g_autofree char *folder = g_filename_display_name (location->path);
          if (location->is_chosen)
            g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                         _ ("There is no network in “%s”: it lacks %s"), folder, files[i]);
          else
            g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                                 _ ("The network has not been downloaded. "
                                    "“levelbrush-cli network --fetch” does that."));
          return NULL;
        }
      g_string_append_printf (identity, " %s %jd %jd.%ld", path, (intmax_t) status.st_size,
                              (intmax_t) status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    }
  return g_strdup (identity->str);
}

static LbNetwork *
load (const LbNetworkLocation *location, const char *identity, LbDevice *device,
      GCancellable *cancellable, GError **error)
{
  if (!lb_device_check_products (device, NULL))
    device = lb_device_get_cpu ();
  LbWeights *weights = lb_device_check_products (device, error)
                           ? lb_weights_load (location->path, device, cancellable, error)
                           : NULL;
  if (weights == NULL)
    return NULL;

  LbNetwork *self = g_atomic_rc_box_new (LbNetwork);
  *self = (LbNetwork){ g_strdup (location->name),
                       g_strdup (identity),
                       device,
                       device == lb_device_get_cpu (),
                       weights,
                       .encoding = { PTHREAD_MUTEX_INITIALIZER, lb_pass_new (device) },
                       .prompting = { PTHREAD_MUTEX_INITIALIZER, lb_pass_new (device) } };
  lb_feature_cache_init (&self->cache, self->is_on_host
                                           ? HOST_CACHE_BYTES
                                           : lb_device_get_memory (device) / GPU_CACHE_SHARE);
  return self;
}

LbNetwork *
lb_network_open (const char *folder, LbDevice *device, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (device != NULL, NULL);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once (&once, watch_forks);

  g_autoptr (LbNetworkLocation) location = lb_network_locate (folder);
  g_autofree char *identity = identify (location, device, error);
  if (identity == NULL || !wait_for_lock (&opening, cancellable, error))
    return NULL;

  if (kept == NULL || !g_str_equal (kept->identity, identity))
    {
      g_clear_pointer (&kept, lb_network_unref);
      kept = load (location, identity, device, cancellable, error);
    }
  LbNetwork *self = kept ? lb_network_ref (kept) : NULL;
  pthread_mutex_unlock (&opening);
  return self;
}

LbNetwork *
lb_network_ref (LbNetwork *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_network (gpointer data)
{
  LbNetwork *self = data;
  lb_draft_clear (&self->interrupted);
  lb_pass_free (self->encoding.pass);
  lb_pass_free (self->prompting.pass);
  lb_feature_cache_empty (&self->cache);
  lb_weights_free (self->weights);
  g_free (self->identity);
  g_free (self->name);
}

void
lb_network_unref (LbNetwork *self)
{
  g_atomic_rc_box_release_full (self, clear_network);
}

const char *
lb_network_get_name (LbNetwork *self)
{
  return self->name;
}

LbDevice *
lb_network_get_device (LbNetwork *self)
{
  return self->device;
}

void
lb_network_set_cache_budget (LbNetwork *self, guint64 bytes)
{
  lb_feature_cache_set_budget (&self->cache, bytes);
}

LbPass *
lb_shared_pass_begin (LbSharedPass *self, GCancellable *cancellable, GError **error)
{
  if (!wait_for_lock (&self->lock, cancellable, error))
    return NULL;
  lb_pass_begin (self->pass, cancellable);
  return self->pass;
}

void
lb_draft_clear (LbDraft *self)
{
  g_clear_pointer (&self->features, lb_features_unref);
  g_clear_pointer (&self->progress.grid, lb_tensor_free);
  self->progress.n_blocks = 0;
}

gboolean
lb_network_finish_encoding (LbNetwork *self, LbDraft *draft, GError **error)
{
  gboolean is_done = lb_pass_finish (self->encoding.pass, error);
  if (lb_pass_has_failed (self->encoding.pass))
    lb_draft_clear (&self->interrupted); /* memory may be short */
  else if (draft != NULL && is_done)
    lb_feature_cache_add (&self->cache, draft->features);
  else if (draft != NULL && draft->progress.n_blocks > 0)
    {
      LbDraft earlier = self->interrupted;
      self->interrupted = *draft;
      *draft = earlier;
    }
  if (draft != NULL)
    lb_draft_clear (draft);
  pthread_mutex_unlock (&self->encoding.lock);
  return is_done;
}

gboolean
lb_network_finish_prompting (LbNetwork *self, GError **error)
{
  gboolean is_done = lb_pass_finish (self->prompting.pass, error);
  if (!is_done)
    lb_decoder_forget (self->weights->decoder);
  pthread_mutex_unlock (&self->prompting.lock);
  return is_done;
}
