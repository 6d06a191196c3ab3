/* An object from a range of values. */
#pragma once

#include "core/range.h"
#include "core/tile-map.h"

/* Gives @label to the unlabelled pixels of @box whose value in @channel of @image, one time point
 * of the labels' size, lies in @range. Returns whether there were any. */
gboolean lb_labels_fill_range (LbTileMap *labels, const LbImage *image, int channel, LbRange range,
                               LbBox box, LbLabel label);
