/* Tracking by finding the objects of each time point, and linking them. */
#pragma once

#include "segmentation/finding.h"

/* Learns at the present time point, finds at all, and renumbers every object by its track. For
 * @drops_phi, see LbSolving. */
gboolean lb_segmentation_track_like (LbSegmentation *self, LbFinding *finding, gboolean drops_phi,
                                     LbJob *job, GError **error);
/* lb_segmentation_find_tracks() is this. */
gboolean lb_segmentation_find_tracks_full (LbSegmentation *self, double likeness,
                                           gboolean drops_phi, LbJob *job, GError **error);
