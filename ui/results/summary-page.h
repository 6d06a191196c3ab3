/* For each class and for all objects: their count, their share of the image, and what one column
 * comes to. */
#pragma once

#include "results/results.h"

#define LB_TYPE_SUMMARY_PAGE (lb_summary_page_get_type ())
G_DECLARE_FINAL_TYPE (LbSummaryPage, lb_summary_page, LB, SUMMARY_PAGE, GtkBox)

LbSummaryPage *lb_summary_page_new (LbResults *results);
void lb_summary_page_update (LbSummaryPage *self, gboolean has_new_columns);
