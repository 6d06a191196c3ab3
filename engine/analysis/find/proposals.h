/* From candidates, which overlap, to proposals on the image's grid, which do not. */
#pragma once

#include "analysis/find/candidates.h"
#include "analysis/find/find.h"

/* With none yet, and @room for that many. */
LbProposals *lb_proposals_new (LbExtent extent, guint room, GError **error);
/* Sorts @candidates, and leaves each as it is. */
LbProposals *lb_proposals_choose (const LbSearch *search, const LbRanking *ranking,
                                  GPtrArray *candidates, LbJob *job, GError **error);
/* Gives those to the search's preview. */
gboolean lb_proposals_preview (const LbSearch *search, const LbRanking *ranking,
                               GPtrArray *candidates, LbJob *job, GError **error);
