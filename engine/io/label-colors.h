/* Masks that were saved as pictures: in colour, with smoothed edges, or as JPEG. */
#pragma once

#include "core/image.h"
#include "ops/job.h"

/* From uint8 with one channel or three to one channel of object numbers, with a warning that says
 * what was done, and why. Exact greys stay as they are. */
LbImage *lb_labels_from_picture (LbImage *picture, LbJob *job, GError **error);

/* Drops the last channel of uint8, which is alpha. What is transparent becomes 0; in a layer of one
 * colour, from half way on, and black paint becomes white. */
LbImage *lb_flatten_painted_layer (const LbImage *layer, LbJob *job, GError **error);
