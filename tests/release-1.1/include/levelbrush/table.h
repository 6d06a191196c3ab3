#pragma once

#include <levelbrush/error.h>

G_BEGIN_DECLS

/**
 * LbTable:
 *
 * Immutable columns of numbers or of text, each under the key that heads it in a CSV file.
 */
typedef struct _LbTable LbTable;

/**
 * LbColumnType:
 * @LB_COLUMN_REAL: numbers; NaN where a row has none
 * @LB_COLUMN_WHOLE: counts and labels, held as numbers too
 * @LB_COLUMN_TEXT: UTF-8; empty where a row has none
 */
typedef enum
{
  LB_COLUMN_REAL,
  LB_COLUMN_WHOLE,
  LB_COLUMN_TEXT,
} LbColumnType;

#define LB_TYPE_TABLE (lb_table_get_type ())

LB_PUBLIC GType lb_table_get_type (void);
LB_PUBLIC LbTable *lb_table_ref (LbTable *self);
LB_PUBLIC void lb_table_unref (LbTable *self);

LB_PUBLIC guint lb_table_get_n_rows (LbTable *self);
LB_PUBLIC char **lb_table_list_keys (LbTable *self);
LB_PUBLIC LbColumnType lb_table_get_column_type (LbTable *self, const char *key);
LB_PUBLIC const double *lb_table_get_numbers (LbTable *self, const char *key, guint *count);
LB_PUBLIC const char *const *lb_table_get_texts (LbTable *self, const char *key);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbTable, lb_table_unref)

G_END_DECLS
