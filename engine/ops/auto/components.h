/* Measures the connected objects of a crop's level set, each once and only when it is asked for. */
#pragma once

#include "ops/auto/level-set.h"
#include "ops/auto/plan.h"

typedef struct _LbAutoComponents LbAutoComponents;

LbAutoComponents *lb_auto_components_new (const LbAutoCrop *crop, const LbAutoLevelSet *level_set);
void lb_auto_components_free (LbAutoComponents *self);

/* What has become of a prompt of @label that lies in @box, on @cells (of int). */
LbAutoOutcome lb_auto_components_measure (LbAutoComponents *self, LbLabel label, GArray *cells,
                                          LbBox box);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoComponents, lb_auto_components_free)
