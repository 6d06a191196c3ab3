/* Decides the objects of crops, on their cells. */
#pragma once

#include "ops/auto/change-mask.h"

/* What a pass reads. It outlives the pass. */
typedef struct
{
  LbJob *job;
  const LbProblem *problem;
  LbAutoPrompts prompts;
  LbAutoOutlineStyle style;
  LbAutoClipping clipping[LB_MAX_CHANNELS];
  gboolean has_range; /* the user has chosen the values that matter */
  LbBox bounds;       /* of the work; may be empty */
} LbAutoTask;

typedef struct
{
  LbAutoCrop *crop;
  LbAutoLevelSet level_set;
  LbAutoChangeMask changes;
} LbAutoDecision;

/* Decides the next crops of @plan, as many as keep the threads busy; the results do not depend on
 * how many. @proposals, of LbAutoProposal, may be NULL. Returns an array of LbAutoDecision. */
GArray *lb_auto_decide (const LbAutoTask *task, LbAutoPlan *plan, GArray *proposals,
                        GError **error);
