/* The states before and after the present one, within a budget of memory. */
#pragma once

#include "segmentation/segmentation.h"

typedef struct
{
  GQueue past, future; /* nearest first */
  gsize bytes, budget;
} LbHistory;

void lb_history_clear (LbHistory *self);
void lb_history_set_budget (LbHistory *self, gsize bytes);

/* Notes a step that was made at @time_point, and forgets the future. */
void lb_history_push (LbHistory *self, LbSegmentation *before, const LbSegmentation *after,
                      int time_point);
/* The present has changed to @segmentation without a step of its own. */
void lb_history_amend (LbHistory *self, const LbSegmentation *segmentation);
void lb_history_forget_future (LbHistory *self);

/* Trades @present for the state one step away, which must exist, and says where that step was. */
LbSegmentation *lb_history_undo (LbHistory *self, LbSegmentation *present, int *time_point);
LbSegmentation *lb_history_redo (LbHistory *self, LbSegmentation *present, int *time_point);
