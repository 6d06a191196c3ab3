/* A title with a value to read. */
#pragma once

#include <adwaita.h>

#define LB_TYPE_FACT_ROW (lb_fact_row_get_type ())
G_DECLARE_FINAL_TYPE (LbFactRow, lb_fact_row, LB, FACT_ROW, AdwActionRow)

void lb_fact_row_set (LbFactRow *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
