/* How objects move from one time point to the next. */
#pragma once

#include "core/tile-map.h"

/* @labels, which lie on @before, with each object shifted to where @after looks most like it. An
 * object is sought within about half its size. */
LbTileMap *lb_labels_follow (const LbTileMap *labels, const LbImage *before, const LbImage *after);
