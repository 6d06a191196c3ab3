/* Turns each node's features into its logit: the log odds that it is in an object. */
#pragma once

#include "ops/auto/weights.h"

/* Seeds are taken for certain. */
void lb_auto_classify (const LbAutoFeatures *features, int round, float *logits);
