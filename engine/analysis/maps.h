/* Small sums on tile maps, which skip the tiles that two maps share. */
#pragma once

#include "core/tile-map.h"

/* The size of phi where it is made from labels and not by a model. */
#define LB_PLAIN_PHI 1.0F

gboolean lb_labels_contain (const GArray *labels, LbLabel label); /* @labels may be NULL */
/* In the same order. NULL equals only NULL. */
gboolean lb_label_lists_equal (const GArray *a, const GArray *b);

gboolean lb_map_is_blank (const LbTileMap *self);
gboolean lb_map_equal (const LbTileMap *a, const LbTileMap *b);
/* The memory that @self holds and @other, which may be NULL, does not. */
gsize lb_map_bytes_beyond (const LbTileMap *self, const LbTileMap *other);

/* Writes the cells of @source that are not 0, and if @only is given are in it, over @self. */
void lb_map_overlay (LbTileMap *self, const LbTileMap *source, const GArray *only);
/* Gives the cells that hold any of @labels the value @into. */
void lb_map_replace (LbTileMap *self, const GArray *labels, LbLabel into);
void lb_map_replace_one (LbTileMap *self, LbLabel from, LbLabel into);
/* Adds @offset to every object's number, which must leave it below LB_LABEL_BACKGROUND. */
void lb_map_shift_labels (LbTileMap *self, LbLabel offset);
/* Takes @count slices from a map of the same width and height. */
void lb_map_share_slices (LbTileMap *self, int z, const LbTileMap *source, int source_z, int count);
/* The objects of a map, as a GArray of LbLabel by rising number. */
GArray *lb_map_list_objects (const LbTileMap *self);

/* @label in the rectangle of @box, in every slice, as far as that lies within @extent. */
LbTileMap *lb_map_new_prism (LbExtent extent, LbBox box, LbLabel label);
/* The whole objects of @self that have a cell where @other holds @label, or with a @label of 0,
 * anything. With @touching FALSE, all the others. */
LbTileMap *lb_map_select (const LbTileMap *self, const LbTileMap *other, LbLabel label,
                          gboolean touching);
/* Numbers the objects from @first on, in their order, and returns their count. */
guint lb_map_renumber (LbTileMap *self, LbLabel first);

LbTileMap *lb_phi_new (LbExtent extent);
/* Makes @phi positive exactly where @labels has an object, given that it was so for @before, which
 * is NULL for no labels. */
void lb_phi_mend (LbTileMap *phi, const LbTileMap *before, const LbTileMap *labels);
