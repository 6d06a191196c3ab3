/* Joining again what an edit has broken. */
#pragma once

#include "analysis/float-box.h"

/* @kept is 1 on what is left of @piece, and on what it has gained, and else 0. Where lost pixels
 * had joined two of its parts, the shortest way over them is put back, with those up to @width
 * steps beside it. */
void lb_rebuild_bridges (const LbRegion *piece, LbFloatBox *kept, LbTouch touch, int width);
