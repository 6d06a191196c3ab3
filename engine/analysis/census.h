/* How many pixels each object has, kept up to date at the cost of the tiles that changed. */
#pragma once

#include "core/tile-map.h"

typedef struct
{
  LbLabel label;
  guint64 pixels;
} LbCount;

typedef struct _LbCensus LbCensus;

LbCensus *lb_census_new (void);
void lb_census_free (LbCensus *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbCensus, lb_census_free)

/* Counts @labels, which may be NULL or of another size than the last. */
void lb_census_update (LbCensus *self, const LbTileMap *labels);
guint64 lb_census_get (const LbCensus *self, LbLabel label);
/* An LbCount for each object that has pixels, by rising number. */
GArray *lb_census_list (const LbCensus *self);

/* That list for one map. */
GArray *lb_labels_count (const LbTileMap *labels);
