#include "network/cache.h"

#include "core/parallel.h"

#include <xxhash.h>

/* A GPU encodes a view in little more time than one thread takes to read it. */
#define HASHED_PIECES 32

typedef struct
{
  const guint8 *bytes;
  gsize size;
  XXH128_hash_t hashes[HASHED_PIECES];
} Hashing;

static void
hash_piece (gpointer data, gsize piece, gsize end)
{
  Hashing *job = data;
  gsize first = job->size * piece / HASHED_PIECES, last = job->size * end / HASHED_PIECES;
  job->hashes[piece] = XXH3_128bits (job->bytes + first, last - first);
}

LbViewKey
lb_view_get_key (const LbNetworkView *view)
{
  Hashing job = { (const guint8 *) view->rgb,
                  (gsize) view->width * view->height * 3 * sizeof (float) };
  lb_parallel_for (HASHED_PIECES, 1, hash_piece, &job);
  XXH128_hash_t hash = XXH3_128bits (job.hashes, sizeof job.hashes);
  return (LbViewKey){ { hash.low64, hash.high64 }, view->width, view->height, view->size };
}

gboolean
lb_view_keys_equal (LbViewKey a, LbViewKey b)
{
  return a.hash[0] == b.hash[0] && a.hash[1] == b.hash[1] && a.width == b.width
         && a.height == b.height && a.size == b.size;
}

LbFeatures *
lb_features_new (LbViewKey key)
{
  LbFeatures *self = g_atomic_rc_box_new0 (LbFeatures);
  self->key = key;
  return self;
}

LbFeatures *
lb_features_ref (LbFeatures *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_features (gpointer data)
{
  LbFeatures *self = data;
  for (int i = 0; i < LB_N_FEATURE_LEVELS; i++)
    g_clear_pointer (&self->levels[i], lb_tensor_free);
}

void
lb_features_unref (LbFeatures *self)
{
  g_atomic_rc_box_release_full (self, clear_features);
}

static guint64
count_bytes (const LbFeatures *features)
{
  guint64 bytes = 0;
  for (int i = 0; i < LB_N_FEATURE_LEVELS; i++)
    bytes += lb_buffer_get_size (features->levels[i]->buffer);
  return bytes;
}

/* With the lock held. */
static void
shrink (LbFeatureCache *self, guint64 bytes)
{
  while (self->bytes > bytes)
    {
      g_autoptr (LbFeatures) oldest = g_queue_pop_tail (&self->entries);
      self->bytes -= count_bytes (oldest);
    }
}

void
lb_feature_cache_init (LbFeatureCache *self, guint64 budget)
{
  *self = (LbFeatureCache){ PTHREAD_MUTEX_INITIALIZER, .budget = budget };
}

void
lb_feature_cache_set_budget (LbFeatureCache *self, guint64 budget)
{
  pthread_mutex_lock (&self->lock);
  shrink (self, self->budget = budget);
  pthread_mutex_unlock (&self->lock);
}

LbFeatures *
lb_feature_cache_find (LbFeatureCache *self, LbViewKey key)
{
  LbFeatures *found = NULL;
  pthread_mutex_lock (&self->lock);
  GList *link = self->entries.head;
  while (link != NULL && !lb_view_keys_equal (((LbFeatures *) link->data)->key, key))
    link = link->next;
  if (link != NULL)
    {
      found = lb_features_ref (link->data);
      g_queue_unlink (&self->entries, link);
      g_queue_push_head_link (&self->entries, link);
    }
  pthread_mutex_unlock (&self->lock);
  return found;
}

void
lb_feature_cache_add (LbFeatureCache *self, LbFeatures *features)
{
  pthread_mutex_lock (&self->lock);
  g_queue_push_head (&self->entries, lb_features_ref (features));
  self->bytes += count_bytes (features);
  shrink (self, self->budget);
  pthread_mutex_unlock (&self->lock);
}

gboolean
lb_feature_cache_empty (LbFeatureCache *self)
{
  pthread_mutex_lock (&self->lock);
  gboolean had_any = self->bytes > 0;
  shrink (self, 0);
  pthread_mutex_unlock (&self->lock);
  return had_any;
}
