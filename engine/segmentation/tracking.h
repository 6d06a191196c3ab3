/* Following objects through time: the result on one time point starts the next. */
#pragma once

#include "ops/model.h"
#include "segmentation/recall.h"

/* Fits @problem to @model, given that its first contour is the labels of the neighbouring time
 * point, whose image is @before. The user last marked the objects at @origin. This takes a while,
 * so keep it off the main thread. */
gboolean lb_tracking_guide (LbModel *model, LbProblem *problem, LbImage *before,
                            const LbLabeledImage *origin, LbJob *job, GError **error);
