/* The list of objects, and the edits that act on those selected. */
#pragma once

#include "window-state.h"

#define LB_TYPE_OBJECTS_PANEL (lb_objects_panel_get_type ())
G_DECLARE_FINAL_TYPE (LbObjectsPanel, lb_objects_panel, LB, OBJECTS_PANEL, GtkBox)

GtkWidget *lb_objects_panel_new (LbWindowState *state, GtkWidget *classes);
/* To be inserted into the window as "objects", so that their keys work from any page. */
GActionGroup *lb_objects_panel_get_actions (LbObjectsPanel *self);
