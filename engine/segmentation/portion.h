/* A segmentation of a region of an image, at a level: what --region and --level ask for. Its maps
 * have the portion's size, and its outlines and tables the whole image's coordinates. */
#pragma once

#include "io/import/import.h"
#include "segmentation/segmentation.h"

/* Zeroed, it is the whole image at full size. */
typedef struct
{
  LbBox box; /* in full-size pixels, through all slices; with a width of 0, everything */
  int level;
} LbRegionChoice;

static inline gboolean
lb_region_choice_is_set (LbRegionChoice self)
{
  return self.box.width > 0 || self.level > 0;
}

/* Fails unless the region lies in the image. @pyramid is NULL for an image in memory. */
gboolean lb_region_choice_place (LbRegionChoice self, LbExtent whole, const LbPyramid *pyramid,
                                 LbPortion *portion, GError **error);

/* The power of two that is nearest to the chosen level's scale on a whole @slide; 0 for no level.
 */
int lb_region_choice_get_search_scale (LbRegionChoice self, const LbSegmentation *slide);
/* The portion's own pixels that @box, in full-size ones, reaches into. */
LbBox lb_portion_reduce (LbPortion portion, LbBox box);
/* Whether its pixels fit in memory. The error says what to do about it. */
gboolean lb_portion_check_fits (LbPortion portion, const LbImageInfo *whole, GError **error);

/* With nothing marked, and no path. */
LbSegmentation *lb_segmentation_read_portion (LbSlide *slide, LbPortion portion, LbJob *job,
                                              GError **error);
/* That part of @self, with the labels there, as one whose pixels are all in memory. A choice of
 * everything makes a slide an ordinary image, if it fits. */
LbSegmentation *lb_segmentation_crop (const LbSegmentation *self, LbRegionChoice choice, LbJob *job,
                                      GError **error);

/* Takes labels with no image as those of the region, if they have its size. The whole image is then
 * the least that holds it. */
gboolean lb_segmentation_take_as_region (LbSegmentation *self, LbRegionChoice choice);

/* Makes objects of the whole image maps of @portion, and drops those that lie elsewhere. */
gboolean lb_import_crop (LbImport *self, LbPortion portion, GError **error);
