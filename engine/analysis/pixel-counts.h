/* How many pixels each object has, kept up to date at the cost of the tiles that changed. */
#pragma once

#include "core/tile-map.h"

typedef struct
{
  LbLabel label;
  guint64 pixels;
  double size; /* the same, with each counted by its slice's share of the mean thickness */
} LbCount;

typedef struct _LbPixelCounts LbPixelCounts;

LbPixelCounts *lb_pixel_counts_new (void);
void lb_pixel_counts_free (LbPixelCounts *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbPixelCounts, lb_pixel_counts_free)

/* Counts @labels, which may be NULL or of another size than the last. */
void lb_pixel_counts_update (LbPixelCounts *self, const LbTileMap *labels);
/* Call this before an update. @uneven is NULL at first, and for even slices. */
void lb_pixel_counts_set_slices (LbPixelCounts *self, const LbSlicePlaces *uneven);
double lb_pixel_counts_get_size (const LbPixelCounts *self, LbLabel label);
guint64 lb_pixel_counts_get (const LbPixelCounts *self, LbLabel label);
/* An LbCount for each object that has pixels, by rising number. */
GArray *lb_pixel_counts_list (const LbPixelCounts *self);

/* That list for one map. */
GArray *lb_labels_count (const LbTileMap *labels);
