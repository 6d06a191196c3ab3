/* One pass over all the prompts, crop by crop.
 *
 * A crop goes through three phases. It is classified, which decides its objects; their growth from
 * the prompts is replayed, for the eye alone; and their outline settles on the pixels, block by
 * block. */
#pragma once

#include "ops/auto/decision.h"
#include "ops/auto/result.h"

typedef struct
{
  const LbAutoTask *task;
  GArray *proposals; /* of LbAutoProposal, or NULL; a pass that has them replays nothing */
  LbAutoPlan plan;
  LbAutoResult result; /* what has settled */
  gboolean done;

  /* The rest is of the crops in hand, if there are any. */
  GArray *decisions;
  int replayed;
  GArray *blocks;
  guint n_settled, n_started; /* of the blocks */
  gboolean has_large_gpu;
} LbAutoPass;

#define LB_AUTO_REPLAY_STEPS 24

/* Takes @proposals. */
void lb_auto_pass_init (LbAutoPass *self, const LbAutoTask *task, GArray *proposals);
void lb_auto_pass_clear (LbAutoPass *self);
/* Does one piece of work, or up to @max_steps of a replay. Returns the steps, or 0 on failure. */
int lb_auto_pass_advance (LbAutoPass *self, int max_steps, GError **error);
/* The result, with the crops in hand as far as their replay has come. */
LbAutoResult lb_auto_pass_show (const LbAutoPass *self);
