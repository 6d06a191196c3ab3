/* Undoes, in each snapshot, what a solver did to locked objects or outside the problem's region. */
#pragma once

#include "ops/model.h"

typedef struct _LbConfiner LbConfiner;

/* NULL where @problem, which must outlive it, confines nothing. */
LbConfiner *lb_confiner_new (const LbProblem *problem);
void lb_confiner_apply (LbConfiner *self, LbSnapshot *snapshot);
void lb_confiner_free (LbConfiner *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbConfiner, lb_confiner_free)
