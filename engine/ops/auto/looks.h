/* How common each node's look, its colour and texture, is in a weighted set of nodes. */
#pragma once

#include "ops/auto/graph.h"

typedef struct _LbAutoLooks LbAutoLooks;

LbAutoLooks *lb_auto_looks_new (const LbAutoGraph *graph);
void lb_auto_looks_free (LbAutoLooks *looks);

/* Writes the logarithm of the density, at each node, of the nodes under @weight. */
void lb_auto_looks_density (const LbAutoLooks *looks, const float *weight, float *density);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoLooks, lb_auto_looks_free)
