/* Removes crumbs: the small pieces that the pixels' level set leaves beside an object. */
#pragma once

#include "ops/auto/result.h"

/* A piece stays if a stroke, accepted work or the bulk of a mask holds it, or if it is large beside
 * its object. Holes are left as they are. */
gboolean lb_auto_remove_crumbs (LbAutoResult *result, const LbProblem *problem,
                                const LbAutoPrompts *prompts, GError **error);
