/* Examples for an image that has none. */
#pragma once

#include "analysis/find/levels.h"
#include "analysis/find/rankers.h"
#include "ops/job.h"

/* An LbRegion for each of a few clear objects of the kind that recurs most; there may be none. They
 * keep off @taken, a plane of the image's size. */
GPtrArray *lb_survey (const LbImage *image, const LbLevels *levels, const LbRankers *rankers,
                      const guint8 *taken, LbJob *job, GError **error);
