/* Tracks in the Cell Tracking Challenge's layout. */
#pragma once

#include "analysis/linking/linker.h"
#include "ops/job.h"

/* A zip archive of a label image for each time point, and res_track.txt. @labels is a film as
 * core/labels.h has it, numbered by track; @tracks, of LbTrack, gives the parents and may be NULL.
 * The layout allows no gaps, so a track resumes under a new number, as its own only child. */
GBytes *lb_encode_ctc (LbTileMap *const *labels, int n_time_points, const GArray *tracks,
                       LbJob *job, GError **error);
