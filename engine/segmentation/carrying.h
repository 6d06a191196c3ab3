/* Carries a corrected outline through later time points, among tracks that stay as they are. */
#pragma once

#include "segmentation/tracks.h"

/* Moves the objects @labels on from the present time point, until their outlines agree with those
 * that were there. Each stops sooner where it divides, has strokes of its own or was drawn by hand,
 * runs into another object or fades. Warns @job of how far they came; fails if not one time point
 * changed. */
gboolean lb_segmentation_carry (LbSegmentation *self, const LbTracks *tracks, const GArray *labels,
                                LbJob *job, GError **error);
