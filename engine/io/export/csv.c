#include "io/export/table.h"
#include "io/export/writers.h"

/* Ample for a number, even while the text that holds it doubles its room. */
#define CELL_BYTES 40

/* A spreadsheet runs a cell that starts like a formula, even in quotes. An apostrophe stops it. */
static gboolean
looks_like_formula (const char *text)
{
  const char *first = text + strspn (text, " \t\r\n");
  return *text == '\t' || *text == '\r' || (*first != '\0' && strchr ("=+-@", *first) != NULL);
}

static void
append_text (GString *out, const char *text)
{
  g_autoptr (GString) cell = g_string_new (text);
  if (looks_like_formula (text))
    g_string_prepend_c (cell, '\'');
  if (strpbrk (text, "\",;\t\r\n") != NULL)
    {
      g_string_replace (cell, "\"", "\"\"", 0);
      g_string_append_c (g_string_prepend_c (cell, '"'), '"');
    }
  g_string_append (out, cell->str);
}

/* Counts and sums keep every digit; twelve are enough to hide the rounding in the rest. */
static void
append_number (GString *out, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  gboolean is_whole = value == floor (value) && fabs (value) < 1e18;
  if (!isnan (value))
    g_string_append (out, g_ascii_formatd (text, sizeof text, is_whole ? "%.0f" : "%.12g", value));
}

/* A new column goes before the next one of its own table that is known, so the first columns and
 * the last stay in their places. */
static void
add_keys (GPtrArray *keys, const LbTable *table)
{
  guint place = keys->len;
  for (guint c = table->columns->len; c-- > 0;)
    {
      char *key = g_array_index (table->columns, LbTableColumn, c).key;
      if (!g_ptr_array_find_with_equal_func (keys, key, g_str_equal, &place))
        g_ptr_array_insert (keys, (int) place, key);
    }
}

static void
append_rows (GString *out, GPtrArray *keys, const LbTable *table, const char *file)
{
  g_autofree char *readable = file ? g_utf8_make_valid (file, -1) : NULL;
  g_autofree const LbTableColumn **columns = g_new (const LbTableColumn *, keys->len);
  for (guint c = 0; c < keys->len; c++)
    columns[c] = lb_table_find (table, keys->pdata[c]);

  for (guint row = 0; row < table->n_rows; row++)
    {
      if (readable != NULL)
        {
          append_text (out, readable);
          g_string_append_c (out, ',');
        }
      for (guint c = 0; c < keys->len; c++)
        {
          if (columns[c] != NULL && columns[c]->texts != NULL)
            append_text (out, columns[c]->texts[row]);
          else if (columns[c] != NULL)
            append_number (out, columns[c]->numbers[row]);
          g_string_append_c (out, c + 1 < keys->len ? ',' : '\n');
        }
    }
}

gboolean
lb_tables_append_csv (LbTable *const *tables, const char *const *files, guint count, GString *out,
                      GError **error)
{
  g_autoptr (GPtrArray) keys = g_ptr_array_new ();
  double n_rows = 0;
  for (guint i = 0; i < count; i++)
    {
      add_keys (keys, tables[i]);
      n_rows += tables[i]->n_rows;
    }
  if (!lb_memory_check (n_rows * keys->len * CELL_BYTES, error))
    return FALSE;

  g_string_append (out, files ? "file," : "");
  for (guint c = 0; c < keys->len; c++)
    g_string_append_printf (out, "%s%c", (char *) keys->pdata[c], c + 1 < keys->len ? ',' : '\n');
  for (guint i = 0; i < count; i++)
    append_rows (out, keys, tables[i], files ? files[i] : NULL);
  return TRUE;
}

gboolean
lb_write_csv (const LbWriting *writing, GString *out, GError **error)
{
  g_autoptr (LbTable) table = lb_export_measure (writing->source, writing->job, error);
  return table != NULL && lb_tables_append_csv (&table, NULL, 1, out, error);
}
