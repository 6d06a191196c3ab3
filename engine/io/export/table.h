/* Objects as tables, and tables as CSV. */
#pragma once

#include "analysis/table.h"
#include "io/export/export.h"

/* With their titles and units, to be shown. */
LbMeasurements *lb_export_get_measurements (const LbExport *self, LbJob *job, GError **error);
/* The columns of the .csv file. @job may be NULL. */
LbTable *lb_export_measure (const LbExport *self, LbJob *job, GError **error);
/* A row for each corner of each outline: label, frame, slice, polygon, ring, x and y. */
LbTable *lb_export_list_corners (const LbExport *self, LbJob *job, GError **error);

/* Appends one CSV file with the rows of all @tables, and every column that any has. Cells stay
 * empty where a table lacks the column: a grey image has no third channel, and a flat one no
 * volume. Unless @files is NULL, each table's file leads its rows, under the heading "file". */
gboolean lb_tables_append_csv (LbTable *const *tables, const char *const *files, guint count,
                               GString *out, GError **error);
