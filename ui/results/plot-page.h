/* A plot of any columns, in which a drag selects objects. */
#pragma once

#include "results/results.h"

#define LB_TYPE_PLOT_PAGE (lb_plot_page_get_type ())
G_DECLARE_FINAL_TYPE (LbPlotPage, lb_plot_page, LB, PLOT_PAGE, GtkBox)

LbPlotPage *lb_plot_page_new (LbResults *results, gboolean is_histogram);
void lb_plot_page_update (LbPlotPage *self, gboolean has_new_columns);
