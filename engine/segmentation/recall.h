/* Finds an object in the next time point with the network's memory.
 *
 * The memory holds the object as the user last outlined it, so errors do not add up, and as it was
 * one time point before. It is built anew each time, from cached views, so a run depends on the
 * segmentation alone. */
#pragma once

#include "core/tile-map.h"
#include "ops/job.h"

/* A flat image with the objects on it. */
typedef struct
{
  LbImage *image;
  LbTileMap *labels;
} LbLabeledImage;

/* Redraws the objects of @next, whose labels are a guess. It leaves them where the job does without
 * the network, where they are a crowd, and where the network does not see one. @is_redrawn says
 * whether it redrew them all. */
gboolean lb_recall_objects (const LbLabeledImage *origin, const LbLabeledImage *last,
                            LbLabeledImage *next, gboolean *is_redrawn, LbJob *job, GError **error);
