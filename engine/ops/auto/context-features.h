/* The features of the second round, which learn from the first one's logits (auto-context). */
#pragma once

#include "ops/auto/feature-table.h"

void lb_auto_add_context_features (LbAutoFeatures *features, const float *logits);
