/* Stops the classifier from giving up a careful outline without good cause. */
#pragma once

#include "ops/auto/feature-table.h"

/* Sets @is_abandoned, by number, for each mask that follows an edge and has more than doubled, or
 * has changed much and found no better edge. */
void lb_auto_find_abandoned_masks (const LbAutoFeatures *features, const float *logits,
                                   guint8 *is_abandoned);
/* Puts those back as they were drawn. */
void lb_auto_hold_masks (const LbAutoFeatures *features, const guint8 *is_abandoned, float *logits);
