/* Masks that were saved as pictures: in colour, with smoothed edges, or as JPEG. */
#pragma once

#include "core/image.h"
#include "ops/job.h"

/* From uint8 with one channel or three to one channel of object numbers, with a warning that says
 * what was done, and why. Exact greys stay as they are. */
LbImage *lb_labels_from_picture (LbImage *picture, LbJob *job, GError **error);
