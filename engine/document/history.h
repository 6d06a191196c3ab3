/* The states before and after the present one, within a budget of memory. */
#pragma once

#include "document/work.h"

typedef struct
{
  GQueue past, future; /* nearest first */
  gsize bytes, budget;
} LbHistory;

void lb_history_clear (LbHistory *self);
void lb_history_set_budget (LbHistory *self, gsize bytes);

/* Notes a step that was made at @time_point, and forgets the future. */
void lb_history_push (LbHistory *self, LbWork *before, const LbWork *after, int time_point);
/* The present has changed to @work without a step of its own. */
void lb_history_amend (LbHistory *self, const LbWork *work);
void lb_history_forget_future (LbHistory *self);

/* Trades @present for the state one step away, which must exist, and says where that step was. */
LbWork *lb_history_undo (LbHistory *self, LbWork *present, int *time_point);
LbWork *lb_history_redo (LbHistory *self, LbWork *present, int *time_point);
