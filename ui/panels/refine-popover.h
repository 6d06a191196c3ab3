/* The buttons of the action "objects.edit", with the distance and the size that they go by. */
#pragma once

#include "window-state.h"

#define LB_TYPE_REFINE_POPOVER (lb_refine_popover_get_type ())
G_DECLARE_FINAL_TYPE (LbRefinePopover, lb_refine_popover, LB, REFINE_POPOVER, GtkPopover)

LbRefinePopover *lb_refine_popover_new (LbWindowState *state);
/* The edit that the action's target @name stands for; FALSE for none. Needs a document. */
gboolean lb_refine_popover_find_edit (LbRefinePopover *self, const char *name, LbEdit *edit,
                                      double *amount);
