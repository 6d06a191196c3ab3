/* A whole network's layers on one device. */
#pragma once

#include "network/decoder.h"
#include "network/encoder.h"
#include "network/memory-attention.h"
#include "network/memory-encoder.h"

typedef struct
{
  LbNetworkConfig config;
  LbEncoder *encoder;
  LbDecoder *decoder;
  /* Only where the configuration has memory. */
  LbMemoryEncoder *memory_encoder;
  LbMemoryAttention *memory_attention;
  GPtrArray *tensors;
} LbWeights;

/* Errors name the file. */
LbWeights *lb_weights_load (const char *folder, LbDevice *device, GCancellable *cancellable,
                            GError **error);
void lb_weights_free (LbWeights *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbWeights, lb_weights_free)
