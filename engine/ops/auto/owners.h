/* Shares the nodes out among the strokes. Objects meet along an edge, or failing that at a neck. */
#pragma once

#include "ops/auto/feature-table.h"

/* Gives each node the stroke that reaches it over the fewest edges and the widest way. */
void lb_auto_find_owners (const LbAutoFeatures *features, const float *logits, gint32 *owner);
