/* An object as runs of pixels, so that work on it follows its size and not the image's. Where
 * memory runs out, a list of regions comes out empty: see lb_memory_mark(). */
#pragma once

#include "core/tile-map.h"

typedef struct
{
  int x, y, z;
  int length;
} LbRun;

typedef struct
{
  LbLabel label;
  guint64 pixels;
  LbBox box;
  GArray *runs; /* of LbRun, in reading order; no two in a row touch */
} LbRegion;

LbRegion *lb_region_new (LbLabel label);
void lb_region_free (LbRegion *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbRegion, lb_region_free)

/* @run comes after all the others in reading order. */
void lb_region_add (LbRegion *self, LbRun run);

static inline const LbRun *
lb_region_runs (const LbRegion *self)
{
  return (const LbRun *) (gconstpointer) self->runs->data;
}

/* Sets the region's pixels in @labels to @label. */
void lb_region_paint (const LbRegion *self, LbTileMap *labels, LbLabel label);

/* How many pixels of @runs, which are some or all of a region's, are still in them after a step. */
guint64 lb_runs_overlap (const LbRun *runs, guint count, int dx, int dy, int dz);

static inline guint64
lb_region_overlap (const LbRegion *self, int dx, int dy, int dz)
{
  return lb_runs_overlap (lb_region_runs (self), self->runs->len, dx, dy, dz);
}

/* An LbRegion for each object, by rising number. Background strokes are no object. */
GPtrArray *lb_regions_from_labels (const LbTileMap *labels);
/* The same for the parts of the objects that lie in @box. */
GPtrArray *lb_regions_in_box (const LbTileMap *labels, LbBox box);
/* The same, or NULL where memory runs out. */
GPtrArray *lb_regions_try_in_box (const LbTileMap *labels, LbBox box, GError **error);

typedef enum
{
  LB_TOUCH_SIDES,
  LB_TOUCH_CORNERS,
} LbTouch;

/* An LbRegion for each connected piece, in reading order. */
GPtrArray *lb_region_split (const LbRegion *self, LbTouch touch);
/* The same, or NULL where memory runs out. */
GPtrArray *lb_region_try_split (const LbRegion *self, LbTouch touch, GError **error);
/* An LbRegion for each space that a connected piece encloses. */
GPtrArray *lb_region_holes (const LbRegion *piece);
/* The first of those with most pixels, or NULL. */
const LbRegion *lb_regions_largest (GPtrArray *regions);
