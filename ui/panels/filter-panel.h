/* Filters and the colour classifier, previewed live while the panel shows. */
#pragma once

#include "window-state.h"

#define LB_TYPE_FILTER_PANEL (lb_filter_panel_get_type ())
G_DECLARE_FINAL_TYPE (LbFilterPanel, lb_filter_panel, LB, FILTER_PANEL, AdwBin)

GtkWidget *lb_filter_panel_new (LbWindowState *state);
/* The colour classifier as the user has set it up, or NULL while it has no samples. */
LbOperation *lb_filter_panel_get_classifier (LbFilterPanel *self);
