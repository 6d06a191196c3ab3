/* Following objects through time: the result on one time point starts the next. */
#pragma once

#include "ops/model.h"

/* Fits @problem to @model, given that its first contour is the labels of the neighbouring time
 * point, whose image is @before. This takes a while, so keep it off the main thread. */
void lb_tracking_guide (LbModel *model, LbProblem *problem, const LbImage *before);
