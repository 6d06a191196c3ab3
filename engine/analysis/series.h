/* A time series of labels: a map for each time point, or NULL where it has no objects. One at least
 * is not NULL. */
#pragma once

#include "core/tile-map.h"

/* The size that the maps of a series share. */
LbExtent lb_series_extent (LbTileMap *const *labels, int n_frames);
/* Whether such labels lie on @image, which may be NULL. */
gboolean lb_check_labels_on_image (LbExtent extent, int n_frames, const LbImage *image,
                                   GError **error);

/* As lb_labels_to_image(), with a frame for each time point. @geometry may be NULL. */
LbImage *lb_series_to_image (LbTileMap *const *labels, int n_frames, const LbGeometry *geometry,
                             GError **error);
