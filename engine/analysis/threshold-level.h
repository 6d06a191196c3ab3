/* Finding the level that parts objects from their background. */
#pragma once

#include "analysis/float-box.h"
#include "analysis/threshold.h"

/* Turns @grey into heights above the background, with noise and uneven lighting taken out, and
 * returns the height above which the objects lie. A level that was given acts on the bare values.
 */
float lb_find_threshold (LbFloatBox *grey, const LbThreshold *settings, const double steps[3]);
