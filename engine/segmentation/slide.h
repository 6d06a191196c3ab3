/* A segmentation of a whole slide. Its objects are footprints, and its maps and its source cover
 * only the portion that is being worked on, so every model and tool sees an ordinary image.
 *
 * Moving to a portion paints the objects of about its scale into the labels, and keeps that map as
 * "lent". Whatever the labels then differ from it by is the work done there, which reaches the
 * footprints when they are next gathered. So an object that is only looked at stays as it was, and
 * a nucleus can be outlined inside a gland without the model seeing the gland. */
#pragma once

#include "analysis/footprint-list.h"
#include "segmentation/segmentation.h"

/* It starts on the overview. */
LbSegmentation *lb_segmentation_new_slide (LbSlide *slide, LbJob *job, GError **error);
/* Turns one of a portion into that. Its labels count as a picture of @footprints. */
void lb_segmentation_adopt_footprints (LbSegmentation *self, GPtrArray *footprints);

/* Whether an object outlined at @scale is lent to a portion of the scale @working. */
static inline gboolean
lb_scales_agree (int scale, int working)
{
  return scale <= 2 * working && working <= 2 * scale;
}

/* All objects as they are now. */
GPtrArray *lb_segmentation_gather (const LbSegmentation *self, GError **error);
/* Replaces them all, and lists the new ones. */
gboolean lb_segmentation_set_footprints (LbSegmentation *self, GPtrArray *footprints,
                                         GError **error);
/* @portion comes from lb_portion_around(), with a power of two. The strokes stay behind. */
gboolean lb_segmentation_move (LbSegmentation *self, LbPortion portion, LbJob *job, GError **error);

/* The objects in @portion, as labels, but for what @self has lent. Lent pixels are in its maps. */
LbTileMap *lb_segmentation_paint_unlent (const LbSegmentation *self, LbPortion portion,
                                         GError **error);

/* What lb_segmentation_clear() and lb_segmentation_relabel() do first on a slide. */
void lb_segmentation_clear_footprints (LbSegmentation *self);
void lb_segmentation_relabel_footprints (LbSegmentation *self, const GArray *from, LbLabel into);
/* Makes @found, which are of one scale, new objects, but for any that overlaps one of about its
 * size. */
gboolean lb_segmentation_add_footprints (LbSegmentation *self, const GPtrArray *found,
                                         GError **error);

/* Says that the step needs a region, and returns FALSE. */
gboolean lb_fail_on_slide (GError **error);
