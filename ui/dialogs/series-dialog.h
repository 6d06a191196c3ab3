/* The choice of one series in a DICOM folder that holds several. */
#pragma once

#include <gtk/gtk.h>

typedef void (*LbSeriesFunc) (gpointer parent, const char *folder, const char *series_id);

/* @series holds LbSeries. Calls @func unless the user cancels. */
void lb_choose_series (gpointer parent, const char *folder, GPtrArray *series, LbSeriesFunc func);
