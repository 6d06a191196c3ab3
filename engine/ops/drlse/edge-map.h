/* The edge map that DRLSE's contour stops on, for the device or for the host. */
#pragma once

#include "core/tile-map.h"
#include "ops/filters/field.h"

typedef struct
{
  const LbImage *image;
  LbGreyScale scale;
  double sigma;
  const LbTileMap *walls; /* may be NULL; the edge map is 0 wherever this is not */
} LbEdgeSource;

/* Packed rows of the whole image, on the job's device. */
LbBuffer *lb_edge_map_on_device (LbJob *job, LbEdgeSource source, GError **error);
/* Packed rows of @box, to be freed with g_free(). */
float *lb_edge_map_of_box (LbJob *job, LbEdgeSource source, LbBox box, GError **error);
/* Made in parts that suit the device's memory. It covers at least the tiles that @wanted has, or
 * with NULL, the whole image. */
LbTileMap *lb_edge_map_on_host (LbJob *job, LbEdgeSource source, const LbTileMap *wanted,
                                GError **error);
