#include "io/csv-reader.h"

#define DOS_END_OF_FILE '\x1a'
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

LbCsvReader
lb_csv_reader_new (const char *text, char delimiter)
{
  return (LbCsvReader){ text, delimiter, 1, .fields = g_ptr_array_new_with_free_func (g_free) };
}

void
lb_csv_reader_clear (LbCsvReader *self)
{
  g_clear_pointer (&self->fields, g_ptr_array_unref);
}

static gboolean
ends_row (char c)
{
  return c == '\0' || c == '\n' || c == '\r' || c == DOS_END_OF_FILE;
}

static gboolean
ends_line (const char *at)
{
  return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

/* The length of the blank at @at, or 0. Files that were joined have marks in their middle. */
static int
blank_length (const LbCsvReader *self, const char *at)
{
  if (*at == ' ' || (*at == '\t' && self->delimiter != '\t'))
    return 1;
  return strncmp (at, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
}

static const char *
skip_blanks (const LbCsvReader *self, const char *at)
{
  for (int length; (length = blank_length (self, at)) > 0;)
    at += length;
  return at;
}

static gboolean
ends_field (const LbCsvReader *self, const char *at)
{
  return ends_row (*at)
         || (self->delimiter == ' ' ? blank_length (self, at) > 0 : *at == self->delimiter);
}

/* NULL where the quote does not enclose a field, and so is a character like any other. */
static const char *
find_closing_quote (const LbCsvReader *self, const char *opening)
{
  if (*opening != '"' && *opening != '\'')
    return NULL;

  const char *at = strchr (opening + 1, *opening);
  while (at != NULL && at[1] == *opening)
    at = strchr (at + 2, *opening);

  /* An apostrophe at the start of a note must not swallow the rows up to the next one. */
  if (at == NULL || (*opening == '\'' && strcspn (opening, "\r\n") < (gsize) (at - opening)))
    return NULL;
  return ends_field (self, at + 1) || ends_field (self, skip_blanks (self, at + 1)) ? at : NULL;
}

static char *
read_field (LbCsvReader *self)
{
  const char *start = self->next, *closing = find_closing_quote (self, start);
  if (closing != NULL)
    {
      for (const char *at = start; at < closing; at++)
        self->next_line += ends_line (at);
      self->next = closing + 1;
      return g_strstrip (g_strndup (start + 1, closing - start - 1));
    }

  const char *end = start;
  while (!ends_field (self, self->next))
    {
      int blank = blank_length (self, self->next);
      self->next += MAX (blank, 1);
      if (blank == 0)
        end = self->next;
    }
  return g_strndup (start, end - start);
}

/* Whether the row holds anything. */
static gboolean
read_row (LbCsvReader *self)
{
  g_ptr_array_set_size (self->fields, 0);
  self->line = self->next_line;
  self->next = skip_blanks (self, self->next);

  gboolean has_hash = *self->next == '#';
  self->is_comment = has_hash && (self->next[1] == ' ' || self->next[1] == '#');
  self->next += self->is_comment;

  gboolean has_text = FALSE, has_number = FALSE;
  for (gboolean more = TRUE; more;)
    {
      self->next = skip_blanks (self, self->next);
      char *field = read_field (self);
      has_text |= *field != '\0';
      has_number |=
          has_hash
          && (lb_csv_parse_number (field, &(double){ 0 })
              || (self->fields->len == 0 && lb_csv_parse_hex_color (field, (guint8[3]){ 0 })));
      g_ptr_array_add (self->fields, field);

      self->next = skip_blanks (self, self->next);
      more = !ends_row (*self->next);
      self->next += more && self->delimiter != ' ';
    }

  /* “#FF0000” is a field, and beside numbers so is “#DIV/0!”. */
  self->is_comment |= has_hash && !has_number;

  self->next += self->next[0] == '\r' && self->next[1] == '\n';
  self->next += *self->next != '\0';
  self->next_line++;
  return has_text;
}

gboolean
lb_csv_reader_next (LbCsvReader *self)
{
  while (*self->next != '\0')
    if (read_row (self))
      return TRUE;
  return FALSE;
}

gboolean
lb_csv_parse_number (const char *field, double *number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  gsize length = g_strlcpy (text, field, sizeof text);
  if (length == 0 || length >= sizeof text || strspn (text, "0123456789+-.,eE") < length)
    return FALSE;

  char *comma = strchr (text, ','), *end;
  if (comma != NULL && g_ascii_isdigit (comma[1]))
    *comma = '.';
  *number = g_ascii_strtod (text, &end);
  return *end == '\0';
}

gboolean
lb_csv_parse_hex_color (const char *field, guint8 color[3])
{
  gsize digits = *field == '#' ? strspn (field + 1, "0123456789abcdefABCDEF") : 0;
  if ((digits != 6 && digits != 8) || field[1 + digits] != '\0')
    return FALSE;
  for (int c = 0; c < 3; c++)
    color[c] =
        g_ascii_xdigit_value (field[1 + 2 * c]) * 16 + g_ascii_xdigit_value (field[2 + 2 * c]);
  return TRUE;
}
