/* Stops the classifier from giving up a careful outline for a larger, clearer object round it. */
#pragma once

#include "ops/auto/feature-table.h"

/* Sets @is_abandoned, by number, for each mask that follows an edge and has more than doubled. */
void lb_auto_find_abandoned_masks (const LbAutoFeatures *features, const float *logits,
                                   guint8 *is_abandoned);
/* Takes away what has grown round those. */
void lb_auto_hold_masks (const LbAutoFeatures *features, const guint8 *is_abandoned, float *logits);
