/* How common each node's appearance, its colour and texture, is in a weighted set of nodes. */
#pragma once

#include "ops/auto/graph.h"

typedef struct _LbAutoAppearance LbAutoAppearance;

LbAutoAppearance *lb_auto_appearance_new (const LbAutoGraph *graph);
void lb_auto_appearance_free (LbAutoAppearance *appearance);

/* Writes the logarithm of the density, at each node, of the nodes under @weight. */
void lb_auto_appearance_density (const LbAutoAppearance *appearance, const float *weight,
                                 float *density);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoAppearance, lb_auto_appearance_free)
