/* Regions that may be objects. They overlap, until the best are chosen. */
#pragma once

#include "analysis/find/ranking.h"

typedef struct
{
  LbRegion *region; /* on the working grid */
  LbRegion *exact;  /* on the image's grid, if it was made there; or NULL */
  LbProfile profile;
  float logit;
} LbCandidate;

/* An empty GPtrArray that owns its LbCandidates. */
GPtrArray *lb_candidates_new (void);

/* Cuts the image up in a dozen ways, and keeps the pieces that @ranking gives any chance. */
GPtrArray *lb_candidates_gather (const LbRanking *ranking, LbJob *job, GError **error);

/* The likeliest first, each unless much of it is covered by those before or by @taken, a plane of
 * @extent on which they are then marked. The result borrows from @candidates, which gets sorted. */
GPtrArray *lb_candidates_choose (GPtrArray *candidates, LbExtent extent, guint8 *taken);
