/* What the files that implement network.h share. */
#pragma once

#include "network/cache.h"
#include "network/weights.h"

/* A pass that threads take turns at. */
typedef struct
{
  pthread_mutex_t lock;
  LbPass *pass;
} LbSharedPass;

struct _LbNetwork
{
  char *name;
  char *identity; /* of its files as they were read, and of the device that was asked for */
  LbDevice *device;
  gboolean is_on_host;
  LbWeights *weights;
  LbFeatureCache cache;
  LbSharedPass encoding, prompting;
};

struct _LbEncoding
{
  LbNetwork *network;
  LbFeatures *features;
  LbNetworkView view;
};

/* Waits for the turn, and begins. Gives NULL only when cancelled. */
LbPass *lb_shared_pass_begin (LbSharedPass *self, GCancellable *cancellable, GError **error);
gboolean lb_network_finish_encoding (LbNetwork *self, LbFeatures *new_features, GError **error);
gboolean lb_network_finish_prompting (LbNetwork *self, GError **error);
