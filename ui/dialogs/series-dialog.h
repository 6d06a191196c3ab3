/* The choice of one series in a file or folder that holds several. */
#pragma once

#include <gtk/gtk.h>

typedef void (*LbSeriesFunc) (gpointer parent, const char *path, const char *series_id);

/* @series holds LbSeries. Calls @func unless the user cancels. */
void lb_choose_series (gpointer parent, const char *path, GPtrArray *series, LbSeriesFunc func);
