/* A polygon as one ring, for formats that know no holes: a cut of no width leads to each hole and
 * back. Cuts run between the object's own pixels, so any rule of filling gives those pixels. */
#pragma once

#include "analysis/outline.h"

/* An array of LbCorner. @polygon is one of @label's in @labels. */
GArray *lb_polygon_join_holes (const LbPolygon *polygon, const LbTileMap *labels, LbLabel label);
