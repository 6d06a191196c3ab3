/* Parting touching blobs by their shape. */
#pragma once

#include "analysis/region.h"

/* An LbRegion for each bulge of a connected @piece that a clear neck sets off from the others.
 * @within is the image, whose border is no neck. */
GPtrArray *lb_region_part_at_necks (const LbRegion *piece, LbBox within, const double steps[3]);
