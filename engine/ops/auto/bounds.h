/* The part of the image that the model works in. */
#pragma once

#include "ops/model.h"

gboolean lb_auto_parse_box (const char *text, int depth, LbBox *box, GError **error);
/* Sets @bounds to what lies both in @problem's region and in @box, which is "X,Y,W,H",
 * "X,Y,Z,W,H,D" or NULL. They are empty where those two do not meet. */
gboolean lb_auto_choose_bounds (const LbProblem *problem, const char *box, LbBox *bounds,
                                GError **error);
