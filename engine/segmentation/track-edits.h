/* Corrections of a film's tracks. Each holds from its time point on, and no other track gains or
 * loses a pixel. */
#pragma once

#include "segmentation/segmentation.h"

typedef enum
{
  LB_TRACK_END,    /* the present time point becomes their last */
  LB_TRACK_DELETE, /* from the present time point on */
  LB_TRACK_SPLIT,  /* from there on, each is a new track */
  /* Of two, the later continues the earlier. Two that exist side by side trade places from the
   * present time point on. */
  LB_TRACK_JOIN,
  /* The one that begins first is the mother of the others. If she outlasts the birth of an only
   * daughter, the rest of her track becomes the second. */
  LB_TRACK_DIVIDE,
  /* Their present outlines move on through later time points, until they agree with those there. */
  LB_TRACK_CARRY,
  LB_TRACK_CONFIRM, /* they are no longer in doubt at the present time point */
} LbTrackEdit;

/* @labels is a GArray of LbLabel. Fails, and says why, where the edit makes no sense or one of them
 * is locked; @self may be half changed then. */
gboolean lb_segmentation_edit_tracks (LbSegmentation *self, LbTrackEdit edit, const GArray *labels,
                                      LbJob *job, GError **error);
