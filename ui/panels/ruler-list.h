/* The document's rulers, to go to and to delete. It takes no room while there are none. */
#pragma once

#include "window-state.h"

#define LB_TYPE_RULER_LIST (lb_ruler_list_get_type ())
G_DECLARE_FINAL_TYPE (LbRulerList, lb_ruler_list, LB, RULER_LIST, GtkBox)

GtkWidget *lb_ruler_list_new (LbWindowState *state);
