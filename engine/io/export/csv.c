#include "io/export/writers.h"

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

static void
append_row (GString *out, const LbWriting *writing, const LbMeasurements *table,
            const LbMeasurement *row)
{
  g_autofree char *name = lb_writing_name (writing, row->label);
  g_string_append_printf (out, "%u,", row->label);
  append_text (out, name);
  for (guint i = 0; i < table->columns->len; i++)
    append_number (g_string_append_c (out, ','), row->values[i]);
  if (table->n_time_points > 1)
    g_string_append_printf (out, ",%d", row->time_point + 1);
  append_text (g_string_append_c (out, ','), table->unit);
  g_string_append_c (out, '\n');
}

gboolean
lb_write_table (const LbWriting *writing, const char *file, GString *out, GError **error)
{
  const LbExport *source = writing->source;
  g_autoptr (LbMeasurements) table =
      lb_measure (source->labels, source->n_time_points, source->image, &writing->geometry,
                  writing->job, error);
  if (table == NULL)
    return FALSE;

  g_string_append (out, file ? "file,label,name" : "label,name");
  for (guint i = 0; i < table->columns->len; i++)
    g_string_append_printf (out, ",%s", g_array_index (table->columns, LbColumn, i).key);
  g_string_append (out, table->n_time_points > 1 ? ",frame,unit\n" : ",unit\n");

  g_autofree char *readable = file ? g_utf8_make_valid (file, -1) : NULL;
  for (guint i = 0; i < table->rows->len; i++)
    {
      if (file != NULL)
        {
          append_text (out, readable);
          g_string_append_c (out, ',');
        }
      append_row (out, writing, table, table->rows->pdata[i]);
    }
  return TRUE;
}

gboolean
lb_write_csv (const LbWriting *writing, GString *out, GError **error)
{
  return lb_write_table (writing, NULL, out, error);
}
