/* Below the picture: time, brush size, what is under the pointer, transport and zoom. */
#pragma once

#include "window-state.h"

#define LB_TYPE_CONTROL_BAR (lb_control_bar_get_type ())
G_DECLARE_FINAL_TYPE (LbControlBar, lb_control_bar, LB, CONTROL_BAR, GtkBox)

GtkWidget *lb_control_bar_new (LbWindowState *state);
