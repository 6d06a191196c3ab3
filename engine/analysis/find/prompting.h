/* The network's outlines of the likely objects, and its opinion of all candidates. */
#pragma once

#include "analysis/find/appearance.h"
#include "analysis/find/proposals.h"

/* The best of @candidates, and the masks that the network gives for them and for the other places
 * that have the examples' @appearance, all ranked anew. Progress runs from @progress to 1. */
GPtrArray *lb_prompt_for_candidates (const LbSearch *search, const LbViews *views,
                                     const LbAppearance *appearance, const LbRanking *ranking,
                                     GPtrArray *candidates, double progress, LbJob *job,
                                     GError **error);
