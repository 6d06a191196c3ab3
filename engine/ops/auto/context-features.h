/* The features of the second round, which learn from the first one's logits (auto-context). */
#pragma once

#include "ops/auto/feature-table.h"

void lb_auto_set_context (LbAutoFeatures *features, const float *logits);
/* After that, threads may add different groups at the same time. */
void lb_auto_add_context_features (const LbAutoFeatures *features, int group);
