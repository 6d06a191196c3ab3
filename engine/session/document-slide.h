/* A document of a whole slide. Its image and its maps are those of the portion that is being worked
 * on (see segmentation/slide.h), and "image-changed" tells of another. Boxes here are in the
 * slide's full-size pixels. */
#pragma once

#include "segmentation/slide.h"
#include "session/document.h"

/* The present state, to be read or kept but never changed; NULL unless it is a whole slide's. */
LbSegmentation *lb_document_get_slide (LbDocument *self);
/* Of any document: its file's image, with the pixel size in use. Objects' sizes count its pixels.
 */
LbImageInfo lb_document_get_whole_info (LbDocument *self);

/* Queues a move, which is no step to undo and nothing to save. The active object stays so only if
 * it is in the labels there, so that a dab elsewhere starts another. */
void lb_document_move (LbDocument *self, LbPortion portion);
/* See lb_segmentation_add_footprints(). */
void lb_document_add_footprints (LbDocument *self, GPtrArray *found, const char *network);

/* The smallest object that shows at that pixel, or 0. */
LbLabel lb_document_pick (LbDocument *self, int x, int y);
/* Adds to @found, a set of labels, the objects with a pixel in @box. */
void lb_document_collect_on_slide (LbDocument *self, LbBox box, GHashTable *found);
/* The box round an object, which is empty if that has no pixels. */
LbBox lb_document_locate (LbDocument *self, LbLabel label);
