/* Work on tables as lb_export_table() writes them. */
#pragma once

#include "core/common.h"

/* The heading is no row. */
guint lb_table_count_rows (const char *table);

/* One table with the rows of all, and every column that any has. Cells stay empty where a table
 * lacks the column: a grey image has no third channel, and a flat one no volume. */
char *lb_tables_join (const char *const *tables, guint count);
