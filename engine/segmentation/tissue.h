/* Which parts of a slide hold anything but glass. */
#pragma once

#include "analysis/footprint.h"
#include "core/slide.h"
#include "ops/job.h"

/* Cuts the slide into squares of @side pixels of @scale, and gives an LbBox, in full-size pixels
 * and in reading order, for each that is not featureless and meets @region, which may be NULL.
 * Unless there is none, @richest is the one that varies most. */
GArray *lb_list_tissue (LbSlide *slide, int scale, int side, const LbFootprint *region,
                        LbBox *richest, LbJob *job, GError **error);
