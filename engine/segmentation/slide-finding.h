/* Find More Like These on a whole slide, tile by tile. docs/slides.md has the method. */
#pragma once

#include "segmentation/finding.h"
#include "segmentation/slide.h"

typedef struct
{
  /* Its finder and its box count full-size pixels, and nothing is rejected. */
  LbFinding *finding;
  LbLabel model;             /* the examples are the objects of about its size; 0 takes the last */
  int scale;                 /* to search at, a power of two; 0 chooses, and sets it */
  const LbFootprint *region; /* where the objects' centres must lie; NULL for all the tissue */

  /* How far it has come, also after a failure. These may be given, to go on from there. */
  guint n_tiles_done;
  gboolean has_learnt; /* the finder, on this very slide */
  GPtrArray *found;    /* footprints, numbered from 1 */
  /* Hears of each tile, and of how many objects had been found before it. May be NULL. */
  void (*on_tile) (gpointer data, guint n_tiles_done, const GPtrArray *found, guint n_earlier);
  gpointer data;
} LbSlideSearch;

/* The same search always goes through the same tiles. @search's found is the caller's to make. */
gboolean lb_segmentation_search_slide (const LbSegmentation *self, LbSlideSearch *search,
                                       LbJob *job, GError **error);
/* Does that, and adds the objects. */
gboolean lb_segmentation_find_on_slide (LbSegmentation *self, LbSlideSearch *search, LbJob *job,
                                        GError **error);
