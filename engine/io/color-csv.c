/* People save these files from spreadsheets, scripts and editors, so the delimiter and the columns
 * are worked out from the contents. What stays ambiguous is an error, never a guess. */
#include "io/color-csv.h"

#include "io/atomic-file.h"
#include "io/csv-reader.h"

#define DELIMITERS "\t;,| "
#define ROWS_TO_JUDGE_BY 200
#define MAX_QUOTED_LENGTH 40
/* What decoding and normalising take for each byte, at most. */
#define TEXT_GROWTH 16
#define NOT_FOUND (-1)
#define AMBIGUOUS (-2)

typedef struct
{
  int columns[3];  /* of red, green and blue */
  int header_line; /* 0 where no row names them */
  guint header_fields;
  int first_line; /* of the samples */
  guint fields;   /* in that line */
} Layout;

static const char *const channel_names[3][6] = {
  { "r", "red", "rot", "rouge", "rojo", "红" },
  { "g", "green", "grün", "vert", "verde", "绿" },
  { "b", "blue", "blau", "bleu", "azul", "蓝" },
};

static gboolean
number_at (const LbCsvReader *row, guint column, double *number)
{
  return column < row->fields->len && lb_csv_parse_number (row->fields->pdata[column], number);
}

static int
count_numbers (const LbCsvReader *row)
{
  int count = 0;
  for (guint column = 0; !row->is_comment && column < row->fields->len; column++)
    count += number_at (row, column, &(double){ 0 });
  return count;
}

/* For a row that gives its colour as "#0c63e6", perhaps with alpha, and not as three numbers. */
static gboolean
read_hex_color (const LbCsvReader *row, guint8 color[3])
{
  for (guint column = 0; !row->is_comment && column < row->fields->len; column++)
    if (lb_csv_parse_hex_color (row->fields->pdata[column], color))
      return count_numbers (row) < 3;
  return FALSE;
}

/* The one that gives the most rows of samples; failing any, the most numbers. */
static char
find_delimiter (const char *text)
{
  char best = ',';
  gint64 best_score = 0;
  for (const char *delimiter = DELIMITERS; *delimiter != '\0'; delimiter++)
    {
      g_auto (LbCsvReader) row = lb_csv_reader_new (text, *delimiter);
      gint64 score = 0;
      for (int i = 0; i < ROWS_TO_JUDGE_BY && lb_csv_reader_next (&row); i++)
        score += count_numbers (&row) >= 3                 ? 1000
                 : read_hex_color (&row, (guint8[3]){ 0 }) ? 500
                                                           : count_numbers (&row);
      if (score > best_score)
        {
          best = *delimiter;
          best_score = score;
        }
    }
  return best;
}

/* 2 for a title that is the channel's name, 1 for one with it as a word ("Red (0-255)", "mean_r",
 * "redValue"), else 0. */
static int
names_channel (const char *title, int channel)
{
  g_autoptr (GString) spaced = g_string_new (" ");
  for (const char *at = title; *at != '\0'; at++)
    {
      if (at > title && g_ascii_islower (at[-1]) && g_ascii_isupper (*at))
        g_string_append_c (spaced, ' ');
      g_string_append_c (spaced, g_ascii_isalpha (*at) || (*at & 0x80) ? *at : ' ');
    }
  g_string_append_c (spaced, ' ');

  g_autofree char *words = g_utf8_casefold (spaced->str, -1), *whole = g_utf8_casefold (title, -1);
  int match = 0;
  for (guint i = 0; i < G_N_ELEMENTS (channel_names[0]); i++)
    {
      g_autofree char *word = g_strconcat (" ", channel_names[channel][i], " ", NULL);
      match = g_str_equal (whole, channel_names[channel][i])
                  ? 2
                  : MAX (match, strstr (words, word) != NULL);
    }
  return match;
}

static int
find_column (const LbCsvReader *row, int channel)
{
  int found = NOT_FOUND, best = 0;
  for (guint column = 0; column < row->fields->len; column++)
    {
      int match = names_channel (row->fields->pdata[column], channel);
      if (match > 0 && match >= best)
        found = match > best ? (int) column : AMBIGUOUS;
      best = MAX (best, match);
    }
  return found;
}

/* A header names at least two channels, in different fields. */
static gboolean
read_header (const LbCsvReader *row, int columns[3])
{
  int named = 0;
  for (int channel = 0; channel < 3; channel++)
    {
      columns[channel] = find_column (row, channel);
      named += columns[channel] != NOT_FOUND;
      for (int other = 0; other < channel; other++)
        if (columns[channel] >= 0 && columns[channel] == columns[other])
          return FALSE;
    }
  return named >= 2;
}

/* Passes over titles, to stop at the first row of samples. A row that is mostly numbers is one,
 * however damaged; so is any row with a number, below a header. */
static void
find_samples (LbCsvReader *row, Layout *layout)
{
  while (lb_csv_reader_next (row))
    {
      int columns[3], numbers = count_numbers (row);
      if (read_hex_color (row, (guint8[3]){ 0 }))
        continue;
      if (numbers < 3 && read_header (row, columns))
        {
          memcpy (layout->columns, columns, sizeof columns);
          layout->header_line = row->line;
          layout->header_fields = row->fields->len;
          layout->first_line = 0;
        }
      else if (numbers >= (layout->header_line > 0 ? 1 : 2) && layout->first_line == 0)
        {
          layout->first_line = row->line;
          layout->fields = row->fields->len;
        }
      if (numbers >= 3)
        return;
    }
}

static gboolean
check_named_columns (const LbCsvReader *first, Layout *layout, const char *name, GError **error)
{
  /* R leaves its column of row names, which are text or count from 1, out of the header. */
  double index;
  gboolean has_row_names = layout->fields == layout->header_fields + 1
                           && number_at (first, layout->header_fields, &index)
                           && (!number_at (first, 0, &index) || index <= 1);

  for (int channel = 0; channel < 3; channel++)
    {
      if (layout->columns[channel] < 0)
        return lb_fail (
            error, LB_ERROR_FORMAT,
            _ ("%s, line %d: the header must name one column each for red, green and blue"), name,
            layout->header_line);
      layout->columns[channel] += has_row_names;
    }
  layout->header_fields += has_row_names;
  return TRUE;
}

typedef struct
{
  gboolean counts_up, is_opaque;
} Extras;

/* Whether the first of the columns numbers the rows, and whether the last is a solid alpha. */
static Extras
find_extras (LbCsvReader *row, int first_column, int last_column)
{
  double start = 0, value;
  Extras extras = { number_at (row, first_column, &start), TRUE };
  int rows = 0;
  do
    if (count_numbers (row) >= 3)
      {
        extras.counts_up &= number_at (row, first_column, &value) && value == start + rows;
        extras.is_opaque &= number_at (row, last_column, &value) && value == 255;
        rows++;
      }
  while (lb_csv_reader_next (row));

  extras.counts_up &= start <= 1 || rows > 2;
  return extras;
}

/* Without names, the colour is three columns of numbers, beside any of text, an index or alpha. */
static gboolean
choose_columns (LbCsvReader *first, Layout *layout, const char *name, GError **error)
{
  int numeric[5] = { 0, 1, 2 }, count = count_numbers (first), line = first->line;
  for (guint column = 0, found = 0; count >= 3 && column < first->fields->len && found < 5;
       column++)
    if (number_at (first, column, &(double){ 0 }))
      numeric[found++] = (int) column;

  Extras extras = { FALSE, FALSE };
  if (count == 4 || count == 5)
    extras = find_extras (first, numeric[0], numeric[count - 1]);

  /* Rows numbered from 0 or 1 are an index even where every blue is 255. */
  if (count == 4 && extras.counts_up && first->line > line)
    extras.is_opaque = FALSE;
  if (count > 3 && count - extras.counts_up - extras.is_opaque != 3)
    return lb_fail (error, LB_ERROR_FORMAT,
                    _ ("%s, line %d: it is unclear which of the %d numbers are red, green and "
                       "blue; add a header that names them r, g and b"),
                    name, line, count);

  memcpy (layout->columns, numeric + extras.counts_up, sizeof layout->columns);
  return TRUE;
}

static gboolean
read_value (const LbCsvReader *row, guint column, const char *name, guint8 *value, GError **error)
{
  const char *field = column < row->fields->len ? row->fields->pdata[column] : "";
  if (*field == '\0')
    return lb_fail (error, LB_ERROR_FORMAT,
                    _ ("%s, line %d: a color needs three values, red, green and blue"), name,
                    row->line);

  double number;
  if (lb_csv_parse_number (field, &number) && number >= 0 && number <= 255
      && fabs (number - round (number)) < 1e-4)
    {
      *value = (guint8) round (number);
      return TRUE;
    }

  g_autofree char *quoted =
      g_utf8_substring (field, 0, MIN (g_utf8_strlen (field, -1), MAX_QUOTED_LENGTH));
  return lb_fail (error, LB_ERROR_FORMAT,
                  _ ("%s, line %d: “%s” is not a whole number from 0 to 255"), name, row->line,
                  quoted);
}

/* Numbers beyond the expected columns mean that they have slipped, as a stray comma makes them. */
static gboolean
check_row_length (const LbCsvReader *row, const Layout *layout, const char *name, GError **error)
{
  guint expected = layout->header_line > 0 ? layout->header_fields : layout->fields;
  if (!number_at (row, expected, &(double){ 0 }))
    return TRUE;
  return lb_fail (error, LB_ERROR_FORMAT,
                  _ ("%s, line %d: the row has more values than the table has columns"), name,
                  row->line);
}

static gboolean
repeats_header (const LbCsvReader *row, const Layout *layout)
{
  int columns[3];
  return layout->header_line > 0 && count_numbers (row) == 0 && read_header (row, columns)
         && memcmp (columns, layout->columns, sizeof columns) == 0;
}

/* Spreadsheets call UTF-16 "Unicode text". Numbers are ASCII in every other encoding. */
static char *
decode (const char *text, gsize length)
{
  if (length >= 2 && (memcmp (text, "\xff\xfe", 2) == 0 || memcmp (text, "\xfe\xff", 2) == 0))
    return g_convert (text, (gssize) length, "UTF-8", "UTF-16", NULL, NULL, NULL);
  return g_utf8_make_valid (text, (gssize) length);
}

LbImage *
lb_colors_parse (const char *text, gsize length, const char *name, GError **error)
{
  if (!lb_memory_check (TEXT_GROWTH * (double) length, error))
    return NULL;
  g_autofree char *decoded = decode (text, length);
  if (decoded == NULL)
    {
      lb_fail (error, LB_ERROR_FORMAT, _ ("%s is not a text file; save the colors as CSV"), name);
      return NULL;
    }

  /* This makes no-break spaces and full-width digits and commas into plain ones. */
  g_autofree char *contents = g_utf8_normalize (decoded, -1, G_NORMALIZE_NFKC);
  Layout layout = { 0 };
  g_auto (LbCsvReader) scout = lb_csv_reader_new (contents, find_delimiter (contents));
  find_samples (&scout, &layout);
  if (layout.first_line == 0)
    layout.first_line = G_MAXINT;
  else if (layout.header_line > 0 ? !check_named_columns (&scout, &layout, name, error)
                                  : !choose_columns (&scout, &layout, name, error))
    return NULL;

  g_autoptr (GByteArray) colors = g_byte_array_new ();
  g_auto (LbCsvReader) row = lb_csv_reader_new (contents, scout.delimiter);
  while (lb_csv_reader_next (&row))
    {
      guint8 color[3];
      if (read_hex_color (&row, color))
        {
          g_byte_array_append (colors, color, sizeof color);
          continue;
        }
      if (row.line < layout.first_line || row.is_comment || repeats_header (&row, &layout))
        continue;

      for (int channel = 0; channel < 3; channel++)
        if (!read_value (&row, layout.columns[channel], name, &color[channel], error))
          return NULL;
      if (!check_row_length (&row, &layout, name, error))
        return NULL;
      g_byte_array_append (colors, color, sizeof color);
    }
  if (colors->len > 0)
    return lb_colors_new (g_steal_pointer (&colors));
  lb_fail (error, LB_ERROR_FORMAT,
           _ ("%s holds no colors; each line should be r,g,b, such as 200,180,40"), name);
  return NULL;
}

LbImage *
lb_colors_load (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree char *text = NULL, *name = g_filename_display_name (path);
  gsize length;
  if (!g_file_load_contents (file, NULL, &text, &length, NULL, error))
    return NULL;
  return lb_colors_parse (text, length, name, error);
}

gboolean
lb_colors_save (const LbImage *colors, const char *path, GError **error)
{
  g_autoptr (GString) text = g_string_new ("r,g,b\n");
  const guint8 *color = colors->data, *end = color + lb_image_info_bytes (&colors->info);
  for (; color < end; color += 3)
    g_string_append_printf (text, "%d,%d,%d\n", color[0], color[1], color[2]);
  return lb_write_atomically (path, text->str, text->len, error);
}
