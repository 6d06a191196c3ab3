/* Between label images, as files and scripts have them, and tile maps. */
#pragma once

#include "core/tile-map.h"

/* The first time point of a one-channel image of whole numbers from 0 up, as it is. */
LbTileMap *lb_labels_from_image (const LbImage *image, GError **error);
/* The same as strokes: the type's largest value is a background stroke, unless @may_be_mask and
 * it is the only value besides 0, when it marks object 1. */
LbTileMap *lb_strokes_from_image (const LbImage *image, gboolean may_be_mask, GError **error);
/* A first contour: an image with one value besides 0 marks object 1, others keep their numbers. */
LbTileMap *lb_start_from_image (const LbImage *image, GError **error);

/* The one value besides 0, or 0 where there are several or none. */
LbLabel lb_labels_only_value (const LbTileMap *map);
/* The largest object number, background strokes aside; 0 where there is no object. */
LbLabel lb_labels_max (const LbTileMap *labels);

/* To sort or search an array of labels, or of structs that start with theirs; and of pointers to
 * such. */
int lb_compare_labels (gconstpointer first, gconstpointer second);
int lb_compare_label_pointers (gconstpointer first, gconstpointer second);
/* Of a GArray of labels, which may be NULL. The keys are GUINT_TO_POINTER(). */
GHashTable *lb_label_set_new (const GArray *labels);

/* Each connected stroke (diagonals count) as an object of its own, numbered from 1 in reading
 * order. Background strokes stay. */
LbTileMap *lb_labels_split (const LbTileMap *strokes);

/* Gives @value to the cells of @map where @mask is 0, or with @is_set, where it is not. */
void lb_labels_paint_where (LbTileMap *map, const LbTileMap *mask, gboolean is_set, LbLabel value);

/* The smallest of uint8, uint16 and uint32 whose largest value is above every object number. */
LbImage *lb_labels_to_image (const LbTileMap *labels, const LbGeometry *geometry, GError **error);

LbImage *lb_phi_to_image (const LbTileMap *phi, const LbGeometry *geometry, GError **error);

/* A film has a map for each time point, or NULL where that has no objects. One at least is
 * not NULL, and all are of one size. */
LbExtent lb_film_extent (LbTileMap *const *labels, int n_time_points);
LbImage *lb_film_to_image (LbTileMap *const *labels, int n_time_points, const LbGeometry *geometry,
                           GError **error);

/* Whether such labels lie on @image, which may be NULL. */
gboolean lb_check_labels_on_image (LbExtent extent, int n_time_points, const LbImage *image,
                                   GError **error);
