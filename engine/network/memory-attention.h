/* Lets a view's coarse features attend to what is remembered of an object in earlier views. */
#pragma once

#include "network/configuration.h"
#include "network/loader.h"

typedef struct _LbMemoryAttention LbMemoryAttention;

/* One earlier view, as memory-encoder.h makes it. */
typedef struct
{
  const LbTensor *map; /* NULL if only the pointer is left */
  const float *pointer;
  int age; /* in views; at least 1 */
  gboolean was_given;
} LbRecollection;

/* Where the cells of one grid lie, in the three codes that these layers use. */
typedef struct
{
  int side;
  LbTensor *cells, *maps, *rotations;
} LbMemoryPlaces;

/* For g_free(). */
LbMemoryAttention *lb_memory_attention_load (LbLoader *loader, const LbNetworkConfig *config);

/* They outlive the pass. */
gboolean lb_memory_places_init (LbMemoryPlaces *self, const LbNetworkConfig *config, LbPass *pass,
                                int side, GError **error);
void lb_memory_places_clear (LbMemoryPlaces *self);

/* Returns the features with what they have learnt, to outlive the pass. */
LbTensor *lb_memory_attention_run (const LbMemoryAttention *self, LbPass *pass,
                                   const LbTensor *features, const LbMemoryPlaces *places,
                                   const LbRecollection *past, int count);
