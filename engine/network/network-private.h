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

/* A view's features in the making. */
typedef struct
{
  LbFeatures *features; /* NULL where there are none */
  LbEncoderProgress progress;
} LbDraft;

void lb_draft_clear (LbDraft *self);

struct _LbNetwork
{
  char *name;
  char *identity; /* of its files as they were read, and of the device that was asked for */
  LbDevice *device;
  gboolean is_on_host;
  LbWeights *weights;
  LbFeatureCache cache;
  LbSharedPass encoding, prompting;
  /* The encoding that was cancelled last. A stroke cancels what the window encodes ahead, and often
   * needs that very view. The encoding pass's lock guards it. */
  LbDraft interrupted;
};

struct _LbEncoding
{
  LbNetwork *network;
  LbFeatures *features;
  LbNetworkView view;
};

/* Waits for the turn, and begins. Gives NULL only when cancelled. */
LbPass *lb_shared_pass_begin (LbSharedPass *self, GCancellable *cancellable, GError **error);
/* Takes the contents of @draft, which may be NULL, for the cache or to go on with later. */
gboolean lb_network_finish_encoding (LbNetwork *self, LbDraft *draft, GError **error);
gboolean lb_network_finish_prompting (LbNetwork *self, GError **error);
