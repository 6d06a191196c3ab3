/* The model, its parameters, and where it runs. */
#pragma once

#include "window-state.h"

#define LB_TYPE_CONTOUR_PANEL (lb_contour_panel_get_type ())
G_DECLARE_FINAL_TYPE (LbContourPanel, lb_contour_panel, LB, CONTOUR_PANEL, AdwBin)

GtkWidget *lb_contour_panel_new (LbWindowState *state);
