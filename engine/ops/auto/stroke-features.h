/* The features of the first round, which come from the prompts alone. */
#pragma once

#include "ops/auto/feature-table.h"

/* Settles the graph's seeds, and starts its table. NULL where no seed is an object's. The graph
 * must outlive the table. */
LbAutoFeatures *lb_auto_features_new (LbAutoGraph *graph);
void lb_auto_features_free (LbAutoFeatures *features);

void lb_auto_add_stroke_features (LbAutoFeatures *features);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoFeatures, lb_auto_features_free)
