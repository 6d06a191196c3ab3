/* An object on a slide, as runs of pixels at the scale that it was outlined at. It costs memory by
 * its height, wherever it lies, and unlike a label it may overlap others. It never changes. */
#pragma once

#include "analysis/region.h"
#include "core/image-region.h"

typedef struct
{
  LbLabel label;
  int scale; /* a power of two; the rest counts pixels of that side from the slide's corner */
  LbBox box; /* never empty */
  guint64 pixels;
  guint n_runs;
  gatomicrefcount references;
  gpointer tallies; /* what measuring read of the slide, so that it is read once; atomic */
  LbRun runs[];     /* in reading order; no two in a row touch */
} LbFootprint;

/* Of @region, which lies in @portion, and that on the grid of its scale. These constructors give
 * NULL for no pixels, and where memory runs out: see lb_memory_mark(). */
LbFootprint *lb_footprint_new (const LbRegion *region, LbPortion portion);
/* From full-size pixels, at the scale that they were evidently enlarged from. */
LbFootprint *lb_footprint_new_reduced (const LbRegion *region);
/* What a stroke in @map, which is of @portion, goes round. One that is not closed takes in all
 * between its two ends in each row. */
LbFootprint *lb_footprint_enclose (const LbTileMap *map, LbPortion portion);
LbFootprint *lb_footprint_relabel (const LbFootprint *self, LbLabel label);
LbFootprint *lb_footprint_ref (const LbFootprint *self);
void lb_footprint_unref (LbFootprint *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbFootprint, lb_footprint_unref)

LbRegion *lb_footprint_to_region (const LbFootprint *self);

/* These two are in full-size pixels. The box may end beyond the slide's last. */
static inline LbBox
lb_footprint_get_box (const LbFootprint *self)
{
  LbBox box = self->box;
  int scale = self->scale;
  return (LbBox){ box.x * scale, box.y * scale, 0, box.width * scale, box.height * scale, 1 };
}

static inline guint64
lb_footprint_get_area (const LbFootprint *self)
{
  return self->pixels * self->scale * self->scale;
}

/* Objects whose areas differ by more than this are of two kinds, and one may lie in the other. */
#define LB_NESTING_RATIO 32

/* How many times its area is larger or smaller than @area. */
static inline double
lb_footprint_size_ratio (const LbFootprint *self, double area)
{
  double ratio = (double) lb_footprint_get_area (self) / area;
  return fmax (ratio, 1 / ratio);
}

/* The index of the first run in row @y or below it. */
guint lb_footprint_find_row (const LbFootprint *self, int y);
/* Whether it has any of those full-size pixels. */
gboolean lb_footprint_meets (const LbFootprint *self, LbBox box);

typedef enum
{
  LB_FOOTPRINT_EITHER,
  LB_FOOTPRINT_BOTH,
  LB_FOOTPRINT_ONLY_FIRST,
} LbFootprintRule;

/* At the finer of the two scales, with the first's number if there is one. Either may be NULL. */
LbFootprint *lb_footprint_combine (const LbFootprint *first, const LbFootprint *second,
                                   LbFootprintRule rule);

typedef enum
{
  LB_COVER_CENTER, /* a cell is the object's where that has its centre */
  LB_COVER_ANY,    /* where it has any part of it, so that nothing small is lost */
} LbCover;

/* Writes its number into @cells, the packed pixels of @portion, except within @spared, a box of
 * full-size pixels. */
void lb_footprint_paint (const LbFootprint *self, LbPortion portion, LbCover cover, LbBox spared,
                         LbLabel *cells);
