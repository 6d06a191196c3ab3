/* Reviewing and correcting a film's tracks. Shown or not, it keeps the view's tracks up to date. */
#pragma once

#include "window-state.h"

#define LB_TYPE_TRACK_PANE (lb_track_pane_get_type ())
G_DECLARE_FINAL_TYPE (LbTrackPane, lb_track_pane, LB, TRACK_PANE, GtkBox)

/* Adds its actions to @actions, which go by the prefix "film". */
GtkWidget *lb_track_pane_new (LbWindowState *state, GActionMap *actions);
