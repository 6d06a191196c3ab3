#include "io/export/table.h"

/* The cells of the line at *@text, quotes and all, which then points to the next line. */
static GPtrArray *
take_line (const char **text)
{
  GPtrArray *cells = g_ptr_array_new_with_free_func (g_free);
  for (char separator = ','; separator == ',';)
    {
      const char *end = *text;
      for (gboolean is_quoted = FALSE; *end != '\0' && (is_quoted || (*end != ',' && *end != '\n'));
           end++)
        is_quoted ^= *end == '"';
      g_ptr_array_add (cells, g_strndup (*text, end - *text));
      separator = *end;
      *text = end + (separator != '\0');
    }
  return cells;
}

guint
lb_table_count_rows (const char *table)
{
  guint lines = 0;
  for (; *table != '\0'; lines++)
    g_ptr_array_unref (take_line (&table));
  return MAX (lines, 1) - 1;
}

/* A new column goes before the next one of its own table that is known, so the first columns and
 * the last stay in their places. */
static void
add_columns (GPtrArray *columns, const char *table)
{
  g_autoptr (GPtrArray) heading = take_line (&table);
  guint place = columns->len;
  for (guint i = heading->len; i-- > 0;)
    if (!g_ptr_array_find_with_equal_func (columns, heading->pdata[i], g_str_equal, &place))
      g_ptr_array_insert (columns, (int) place, g_steal_pointer (&heading->pdata[i]));
}

static void
append_rows (GString *out, GPtrArray *columns, const char *table)
{
  g_autoptr (GPtrArray) heading = take_line (&table);
  g_autofree guint *sources = g_new (guint, columns->len);
  for (guint c = 0; c < columns->len; c++)
    if (!g_ptr_array_find_with_equal_func (heading, columns->pdata[c], g_str_equal, &sources[c]))
      sources[c] = G_MAXUINT;

  while (*table != '\0')
    {
      g_autoptr (GPtrArray) cells = take_line (&table);
      for (guint c = 0; c < columns->len; c++)
        {
          g_string_append (out, sources[c] < cells->len ? cells->pdata[sources[c]] : "");
          g_string_append_c (out, c + 1 < columns->len ? ',' : '\n');
        }
    }
}

char *
lb_tables_join (const char *const *tables, guint count)
{
  g_autoptr (GPtrArray) columns = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < count; i++)
    add_columns (columns, tables[i]);

  GString *out = g_string_new (NULL);
  for (guint c = 0; c < columns->len; c++)
    g_string_append_printf (out, "%s%c", (char *) columns->pdata[c],
                            c + 1 < columns->len ? ',' : '\n');
  for (guint i = 0; i < count; i++)
    append_rows (out, columns, tables[i]);
  return g_string_free (out, FALSE);
}
