/* One pass over all the prompts, crop by crop.
 *
 * A crop goes through three phases. It is classified, which decides its objects; their growth from
 * the prompts is replayed, for the eye alone; and their outline settles on the pixels, block by
 * block. */
#pragma once

#include "ops/auto/result.h"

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
  const LbAutoTask *task;
  GArray *proposals; /* of LbAutoProposal, or NULL; a pass that has them replays nothing */
  LbAutoPlan plan;
  LbAutoResult result; /* what has settled */
  gboolean done;

  /* The rest is of the crop in hand, if there is one. */
  LbAutoCrop *crop;
  LbAutoLevelSet level_set;
  LbAutoChangeMask changes;
  int replayed;
  GArray *blocks; /* of LbBox: those yet to settle */
} LbAutoPass;

#define LB_AUTO_REPLAY_STEPS 24

/* Takes @proposals. */
void lb_auto_pass_init (LbAutoPass *self, const LbAutoTask *task, GArray *proposals);
void lb_auto_pass_clear (LbAutoPass *self);
/* Does one piece of work, or up to @max_steps of a replay. Returns the steps, or 0 on failure. */
int lb_auto_pass_advance (LbAutoPass *self, int max_steps, GError **error);
/* The result, with the crop in hand as far as its replay has come. */
LbAutoResult lb_auto_pass_show (const LbAutoPass *self);
