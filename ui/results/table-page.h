/* A row for each object and time point. Its selection is the document's. */
#pragma once

#include "results/results.h"

#define LB_TYPE_TABLE_PAGE (lb_table_page_get_type ())
G_DECLARE_FINAL_TYPE (LbTablePage, lb_table_page, LB, TABLE_PAGE, AdwBin)

LbTablePage *lb_table_page_new (LbResults *results);
/* The rows point into the measurements, so call this before those go. */
void lb_table_page_clear (LbTablePage *self);
void lb_table_page_update (LbTablePage *self, gboolean has_new_columns);
