/* Settles which nodes the features may take for certain. */
#pragma once

#include "ops/auto/appearance.h"

/* Drops the seeds where a stroke has strayed over the edge. */
void lb_auto_drop_stray_seeds (LbAutoGraph *graph, const LbAutoAppearance *appearance);

/* Seeds the most typical part of each mask that holds no stroke, as a stroke would. */
void lb_auto_seed_masks (LbAutoGraph *graph, const LbAutoAppearance *appearance);
