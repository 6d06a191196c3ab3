/* Making an LbTable. Fill every column before anyone else sees it. */
#pragma once

#include "core/common.h"

#include <levelbrush/table.h>

typedef struct
{
  char *key;
  LbColumnType type;
  double *numbers; /* one for each row; or, in a column of text, */
  char **texts;    /* the same, and then NULL */
} LbTableColumn;

struct _LbTable
{
  guint n_rows;
  GArray *columns; /* of LbTableColumn */
};

LbTable *lb_table_new (guint n_rows);
/* These add a column, and return its cells to be filled, or NULL. Texts are set with g_strdup(). */
double *lb_table_add_numbers (LbTable *self, const char *key, gboolean are_whole, GError **error);
char **lb_table_add_texts (LbTable *self, const char *key, GError **error);

/* NULL where there is none. */
const LbTableColumn *lb_table_find (const LbTable *self, const char *key);

/* For storing a table. The second takes any variant, and gives NULL for one that is no table. */
#define LB_TABLE_VARIANT_TYPE "a(sbv)"
GVariant *lb_table_to_variant (const LbTable *self);
LbTable *lb_table_from_variant (GVariant *variant);
