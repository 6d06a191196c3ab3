/* Floats over the window during work that takes long enough to notice. */
#pragma once

#include "window-state.h"

#define LB_TYPE_ACTIVITY_PILL (lb_activity_pill_get_type ())
G_DECLARE_FINAL_TYPE (LbActivityPill, lb_activity_pill, LB, ACTIVITY_PILL, GtkBox)

GtkWidget *lb_activity_pill_new (LbWindowState *state);
