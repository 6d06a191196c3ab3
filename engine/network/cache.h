/* Keeps the features of the views that were used last, within a budget. Any thread may call it. */
#pragma once

#include "network/network.h"
#include "network/pass.h"

#include <pthread.h>

/* Tells a view from all others, by a hash of its pixels. */
typedef struct
{
  guint64 hash[2];
  int width, height, size;
} LbViewKey;

/* Reference-counted, and never changed once it is in the cache. */
typedef struct
{
  LbViewKey key;
  LbTensor *levels[LB_N_FEATURE_LEVELS];
} LbFeatures;

typedef struct
{
  pthread_mutex_t lock;
  GQueue entries; /* the latest first */
  guint64 bytes, budget;
} LbFeatureCache;

LbViewKey lb_view_get_key (const LbNetworkView *view);
gboolean lb_view_keys_equal (LbViewKey a, LbViewKey b);
LbFeatures *lb_features_new (LbViewKey key);
LbFeatures *lb_features_ref (LbFeatures *self);
void lb_features_unref (LbFeatures *self);

void lb_feature_cache_init (LbFeatureCache *self, guint64 budget);
void lb_feature_cache_set_budget (LbFeatureCache *self, guint64 budget);
/* A new reference, or NULL. */
LbFeatures *lb_feature_cache_find (LbFeatureCache *self, LbViewKey key);
void lb_feature_cache_add (LbFeatureCache *self, LbFeatures *features);
/* Returns whether there was anything in it. */
gboolean lb_feature_cache_empty (LbFeatureCache *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbFeatures, lb_features_unref)
