/* What lies below the picture of a film: playing, the time, and the pane of its tracks. */
#pragma once

#include "window-state.h"

#define LB_TYPE_TIME_BAR (lb_time_bar_get_type ())
G_DECLARE_FINAL_TYPE (LbTimeBar, lb_time_bar, LB, TIME_BAR, GtkBox)

/* Gives @window the actions "film.play" and "film.show-trails", and the pane's. */
GtkWidget *lb_time_bar_new (LbWindowState *state, GtkWidget *window);
