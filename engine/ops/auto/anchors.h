/* Settles which nodes the cues may take for certain. */
#pragma once

#include "ops/auto/looks.h"

/* Unmarks the nodes where a stroke has strayed over the edge. */
void lb_auto_drop_strays (LbAutoGraph *graph, const LbAutoLooks *looks);

/* Marks the heart of each piece of the first contour that holds no stroke, as a stroke would. */
void lb_auto_mark_hearts (LbAutoGraph *graph, const LbAutoLooks *looks);
