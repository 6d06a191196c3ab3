/* The sidebar's page that proposes objects, for as long as it shows. Emits "done" () when the user
 * has accepted them. */
#pragma once

#include "window-state.h"

#define LB_TYPE_FIND_PANEL (lb_find_panel_get_type ())
G_DECLARE_FINAL_TYPE (LbFindPanel, lb_find_panel, LB, FIND_PANEL, AdwBin)

GtkWidget *lb_find_panel_new (LbWindowState *state);
/* Takes the proposals on show, if there are any. */
void lb_find_panel_accept (LbFindPanel *self);
