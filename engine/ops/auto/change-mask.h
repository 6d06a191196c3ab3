/* Decides which cells of a crop its requests may change. */
#pragma once

#include "ops/auto/level-set.h"
#include "ops/auto/plan.h"

enum
{
  LB_AUTO_MAY_GAIN = 1,
  LB_AUTO_MAY_LOSE = 2,
};

typedef struct
{
  guint8 *allowed; /* for each cell: may it gain, may it lose */
  gint32 *arrival; /* each cell's distance from the prompts, which paces the replay */
  int last_arrival;
  LbBox box; /* the pixels of the cells that may change */
} LbAutoChangeMask;

/* Only those of @requests that need another crop stay in it. The mask extends @margin pixels
 * further. */
gboolean lb_auto_change_mask_init (LbAutoChangeMask *self, const LbProblem *problem,
                                   const LbAutoPrompts *prompts, const LbAutoCrop *crop,
                                   const LbAutoLevelSet *level_set, GArray *requests,
                                   const LbAutoPlan *plan, double margin, GError **error);
void lb_auto_change_mask_clear (LbAutoChangeMask *self);

/* The part of @box that lies near the front of @level_set, by @margin pixels more than usual. */
LbBox lb_auto_change_mask_find_front (const LbAutoChangeMask *self, const LbAutoLevelSet *level_set,
                                      LbBox box, double margin);
