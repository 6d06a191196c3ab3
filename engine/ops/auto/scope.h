/* Decides which cells of a window its requests may change. */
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
  guint8 *rights;  /* for each cell */
  gint32 *arrival; /* the steps that a front from the marks takes to each cell */
  int last_arrival;
  LbBox box; /* the pixels of the cells with rights */
} LbAutoScope;

/* Requests that need another window go back into @plan. Rights extend @margin pixels further. */
void lb_auto_scope_init (LbAutoScope *self, const LbProblem *problem, const LbAutoMarks *marks,
                         const LbAutoPatch *patch, const LbAutoField *field, GArray *requests,
                         LbAutoPlan *plan, double margin);
void lb_auto_scope_clear (LbAutoScope *self);

/* The part of @box that lies near the front of @field, by @margin pixels more than usual. */
LbBox lb_auto_scope_find_front (const LbAutoScope *self, const LbAutoField *field, LbBox box,
                                double margin);
