/* The table of measurements, which follows the objects while it shows. */
#pragma once

#include "window-state.h"

#define LB_TYPE_MEASUREMENTS_WINDOW (lb_measurements_window_get_type ())
G_DECLARE_FINAL_TYPE (LbMeasurementsWindow, lb_measurements_window, LB, MEASUREMENTS_WINDOW,
                      AdwWindow)

GtkWindow *lb_measurements_window_new (GtkWindow *parent, LbWindowState *state);
/* "table", "summary", "histogram" or "scatter". */
void lb_measurements_window_show_page (LbMeasurementsWindow *self, const char *name);
