#include "analysis/table.h"

#include "core/memory.h"

/* What a short text costs, with its pointer. */
#define TEXT_BYTES 48

G_DEFINE_BOXED_TYPE (LbTable, lb_table, lb_table_ref, lb_table_unref)

static void
clear_column (gpointer data)
{
  LbTableColumn *column = data;
  g_free (column->key);
  g_free (column->numbers);
  g_strfreev (column->texts);
}

LbTable *
lb_table_new (guint n_rows)
{
  LbTable *self = g_atomic_rc_box_new (LbTable);
  *self = (LbTable){ n_rows, g_array_new (FALSE, FALSE, sizeof (LbTableColumn)) };
  g_array_set_clear_func (self->columns, clear_column);
  return self;
}

LbTable *
lb_table_ref (LbTable *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_table (gpointer self)
{
  g_array_unref (((LbTable *) self)->columns);
}

void
lb_table_unref (LbTable *self)
{
  g_atomic_rc_box_release_full (self, clear_table);
}

double *
lb_table_add_numbers (LbTable *self, const char *key, gboolean are_whole, GError **error)
{
  double *numbers = lb_try_new (double, self->n_rows, error);
  if (numbers != NULL)
    g_array_append_vals (
        self->columns,
        &(LbTableColumn){ g_strdup (key), are_whole ? LB_COLUMN_WHOLE : LB_COLUMN_REAL, numbers },
        1);
  return numbers;
}

char **
lb_table_add_texts (LbTable *self, const char *key, GError **error)
{
  if (!lb_memory_check ((double) self->n_rows * TEXT_BYTES, error))
    return NULL;

  LbTableColumn column = { g_strdup (key), LB_COLUMN_TEXT,
                           .texts = g_new0 (char *, (gsize) self->n_rows + 1) };
  g_array_append_val (self->columns, column);
  return column.texts;
}

const LbTableColumn *
lb_table_find (const LbTable *self, const char *key)
{
  for (guint c = 0; c < self->columns->len; c++)
    if (g_str_equal (g_array_index (self->columns, LbTableColumn, c).key, key))
      return &g_array_index (self->columns, LbTableColumn, c);
  return NULL;
}

GVariant *
lb_table_to_variant (const LbTable *self)
{
  GVariantBuilder builder;
  g_variant_builder_init (&builder, G_VARIANT_TYPE (LB_TABLE_VARIANT_TYPE));
  for (guint c = 0; c < self->columns->len; c++)
    {
      const LbTableColumn *column = &g_array_index (self->columns, LbTableColumn, c);
      GVariant *cells = column->texts
                            ? g_variant_new_strv ((const char *const *) column->texts, -1)
                            : g_variant_new_fixed_array (G_VARIANT_TYPE_DOUBLE, column->numbers,
                                                         self->n_rows, sizeof (double));
      g_variant_builder_add (&builder, "(sbv)", column->key, column->type == LB_COLUMN_WHOLE,
                             cells);
    }
  return g_variant_builder_end (&builder);
}

static gboolean
add_cells (LbTable *self, const char *key, gboolean are_whole, GVariant *cells)
{
  gboolean are_texts = g_variant_is_of_type (cells, G_VARIANT_TYPE_STRING_ARRAY);
  if (!are_texts && !g_variant_is_of_type (cells, G_VARIANT_TYPE ("ad")))
    return FALSE;
  if (self->columns->len == 0)
    self->n_rows = (guint) g_variant_n_children (cells);
  if (g_variant_n_children (cells) != self->n_rows)
    return FALSE;

  char **texts = are_texts ? lb_table_add_texts (self, key, NULL) : NULL;
  double *numbers = are_texts ? NULL : lb_table_add_numbers (self, key, are_whole, NULL);
  for (guint row = 0; texts != NULL && row < self->n_rows; row++)
    g_variant_get_child (cells, row, "s", &texts[row]);
  if (numbers != NULL && self->n_rows > 0)
    memcpy (numbers, g_variant_get_data (cells), self->n_rows * sizeof *numbers);
  return texts != NULL || numbers != NULL;
}

LbTable *
lb_table_from_variant (GVariant *variant)
{
  if (!g_variant_is_of_type (variant, G_VARIANT_TYPE (LB_TABLE_VARIANT_TYPE)))
    return NULL;

  g_autoptr (LbTable) self = lb_table_new (0);
  for (gsize c = 0; c < g_variant_n_children (variant); c++)
    {
      g_autofree char *key = NULL;
      g_autoptr (GVariant) cells = NULL;
      gboolean are_whole;
      g_variant_get_child (variant, c, "(sbv)", &key, &are_whole, &cells);
      if (!add_cells (self, key, are_whole, cells))
        return NULL;
    }
  return g_steal_pointer (&self);
}

guint
lb_table_get_n_rows (LbTable *self)
{
  g_return_val_if_fail (self != NULL, 0);
  return self->n_rows;
}

/**
 * lb_table_list_keys:
 * @self: a table
 *
 * Returns: (transfer full): the keys of its columns, in order
 */
char **
lb_table_list_keys (LbTable *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  char **keys = g_new0 (char *, self->columns->len + 1);
  for (guint c = 0; c < self->columns->len; c++)
    keys[c] = g_strdup (g_array_index (self->columns, LbTableColumn, c).key);
  return keys;
}

/**
 * lb_table_get_column_type:
 * @self: a table
 * @key: one of its keys
 *
 * Returns: what that column holds
 */
LbColumnType
lb_table_get_column_type (LbTable *self, const char *key)
{
  g_return_val_if_fail (self != NULL && key != NULL && lb_table_find (self, key) != NULL,
                        LB_COLUMN_REAL);
  return lb_table_find (self, key)->type;
}

/**
 * lb_table_get_numbers:
 * @self: a table
 * @key: such as "area"
 * @count: (out) (optional): how many there are
 *
 * Returns: (array length=count) (transfer none) (nullable): one for each row; %NULL unless there is
 * such a column of numbers
 */
const double *
lb_table_get_numbers (LbTable *self, const char *key, guint *count)
{
  g_return_val_if_fail (self != NULL && key != NULL, NULL);

  const LbTableColumn *column = lb_table_find (self, key);
  const double *numbers = column ? column->numbers : NULL;
  if (count != NULL)
    *count = numbers ? self->n_rows : 0;
  return numbers;
}

/**
 * lb_table_get_texts:
 * @self: a table
 * @key: such as "name"
 *
 * Returns: (array zero-terminated=1) (transfer none) (nullable): one for each row; %NULL unless
 * there is such a column of text
 */
const char *const *
lb_table_get_texts (LbTable *self, const char *key)
{
  g_return_val_if_fail (self != NULL && key != NULL, NULL);

  const LbTableColumn *column = lb_table_find (self, key);
  return column ? (const char *const *) column->texts : NULL;
}
