/* Following objects through time: the result on one time point starts the next. */
#pragma once

#include "ops/model.h"

/* The first contour that @labels give @model on a neighbouring time point. */
LbTileMap *lb_tracking_start (LbModel *model, const LbTileMap *labels);
