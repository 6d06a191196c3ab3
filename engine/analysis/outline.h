/* Outlines that run along the pixels' edges, so that filling them gives the same pixels. */
#pragma once

#include "analysis/region.h"

/* Pixel (0, 0) covers the square from (0, 0) to (1, 1). */
typedef struct
{
  int x, y;
} LbCorner;

/* A ring is a GArray of LbCorner: the turning points, the first not repeated. It never touches
 * itself; two rings may meet in single points. */
typedef struct
{
  int z;
  GPtrArray *rings; /* the shell, clockwise on screen, then its holes, anticlockwise */
} LbPolygon;

/* An LbPolygon for each part of each slice whose pixels hang together by their sides. NULL where
 * memory runs out, as for the next. */
GPtrArray *lb_region_try_outline (const LbRegion *region, GError **error);

/* The pixels of each object that have a side, within their slice, on something else. */
LbTileMap *lb_labels_try_outline (const LbTileMap *labels, GError **error);
