/* Cuts a carried object anew, with its whole surface weighed at once. */
#pragma once

#include "ops/auto/volume/mark.h"

/* The cells round the carried object that its background is learnt from. */
#define LB_AUTO_RECUT_MARGIN 4

/* Returns the cheapest shape near the carried one, in which @depth is measured. It has none of the
 * shape @barred, and keeps the carried cells where that is below 0. */
LbAutoField lb_auto_recut (const LbAutoMark *mark, const LbAutoField *depth,
                           const LbAutoField *tones, const LbAutoField *barred);
