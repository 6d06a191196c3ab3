/* Splits delimited text into rows of fields. */
#pragma once

#include "core/common.h"

typedef struct
{
  const char *next;
  char delimiter; /* a space stands for any run of spaces and tabs */
  int next_line;

  /* The row that was read last. */
  int line;
  GPtrArray *fields; /* unquoted and trimmed */
  gboolean is_comment;
} LbCsvReader;

LbCsvReader lb_csv_reader_new (const char *text, char delimiter);
/* Passes over rows whose fields are all empty. A comment, too, is split into fields. */
gboolean lb_csv_reader_next (LbCsvReader *self);
void lb_csv_reader_clear (LbCsvReader *self);

/* Takes a decimal point or a decimal comma, and an exponent. */
gboolean lb_csv_parse_number (const char *field, double *number);
/* "#rrggbb" or "#rrggbbaa". */
gboolean lb_csv_parse_hex_color (const char *field, guint8 color[3]);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbCsvReader, lb_csv_reader_clear)
