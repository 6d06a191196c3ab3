/* PBM, PGM and PPM, as text or binary and up to 16 bits, and their float kin PFM. */
#include "io/format.h"

typedef struct
{
  FILE *file;
  int next; /* the character after those that are dealt with, or EOF */
} Scanner;

typedef struct
{
  gboolean is_text, is_bitmap, is_float;
  int maximum;         /* the value of white */
  gboolean big_endian; /* of floats */
} Encoding;

static gboolean
sniff (const guint8 *data, gsize size)
{
  return size >= 3 && data[0] == 'P' && data[1] != '\0' && strchr ("123456Ff", data[1]) != NULL
         && (g_ascii_isspace (data[2]) || data[2] == '#');
}

static void
advance (Scanner *scanner)
{
  scanner->next = getc_unlocked (scanner->file);
}

/* Skips spaces and comments; FALSE at the end of the file. */
static gboolean
skip_blanks (Scanner *scanner)
{
  for (gboolean in_comment = FALSE; scanner->next != EOF; advance (scanner))
    {
      int c = scanner->next;
      in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
      if (!in_comment && !g_ascii_isspace (c))
        return TRUE;
    }
  return FALSE;
}

/* Negative where there is no number. */
static int
scan_number (Scanner *scanner, int most_digits)
{
  if (!skip_blanks (scanner) || !g_ascii_isdigit (scanner->next))
    return -1;

  gint64 value = 0;
  for (; most_digits > 0 && g_ascii_isdigit (scanner->next); most_digits--, advance (scanner))
    value = MIN (value * 10 + (scanner->next - '0'), G_MAXINT);
  return (int) value;
}

/* Leaves the file at the first pixel. */
static gboolean
scan_header (Scanner *scanner, LbImageInfo *info, Encoding *encoding)
{
  advance (scanner);
  advance (scanner);
  char kind = (char) scanner->next;
  advance (scanner);
  *encoding = (Encoding){ kind <= '3', kind == '1' || kind == '4', kind > '6', .maximum = 1 };

  int width = scan_number (scanner, G_MAXINT);
  int height = scan_number (scanner, G_MAXINT);
  if (encoding->is_float && skip_blanks (scanner))
    {
      /* Only the sign of the scale matters. */
      encoding->big_endian = scanner->next != '-';
      while (scanner->next != EOF && !g_ascii_isspace (scanner->next))
        advance (scanner);
    }
  else if (!encoding->is_bitmap)
    encoding->maximum = scan_number (scanner, G_MAXINT);
  if (width < 0 || height < 0 || encoding->maximum < 1 || encoding->maximum > G_MAXUINT16
      || scanner->next == EOF)
    return FALSE;

  LbSampleType type = encoding->is_float               ? LB_SAMPLE_FLOAT32
                      : encoding->maximum > G_MAXUINT8 ? LB_SAMPLE_UINT16
                                                       : LB_SAMPLE_UINT8;
  *info = lb_image_info ((LbExtent){ width, height, 1 }, strchr ("36F", kind) ? 3 : 1, type);
  return TRUE;
}

static gboolean
read_text_row (Scanner *scanner, const Encoding *encoding, gsize count, gpointer row)
{
  for (gsize i = 0; i < count; i++)
    {
      int value = scan_number (scanner, encoding->is_bitmap ? 1 : G_MAXINT);
      if (value < 0 || value > encoding->maximum)
        return FALSE;
      if (encoding->maximum > G_MAXUINT8)
        ((guint16 *) row)[i] = value;
      else
        ((guint8 *) row)[i] = value;
    }
  return TRUE;
}

static void
read_binary_row (const guint8 *from, const Encoding *encoding, gsize count, gpointer row)
{
  if (encoding->is_bitmap)
    for (gsize i = 0; i < count; i++)
      ((guint8 *) row)[i] = from[i / 8] >> (7 - i % 8) & 1;
  else if (encoding->is_float)
    for (gsize i = 0; i < count; i++)
      ((guint32 *) row)[i] = lb_read_uint (from + 4 * i, 4, encoding->big_endian);
  else if (encoding->maximum > G_MAXUINT8)
    for (gsize i = 0; i < count; i++)
      ((guint16 *) row)[i] = lb_read_uint (from + 2 * i, 2, TRUE);
  else
    memcpy (row, from, count);
}

/* Spreads fewer than 8 bits over 0 to 255. In a bitmap, 1 is black. */
static void
stretch_row (const Encoding *encoding, gsize count, guint8 *row)
{
  int maximum = encoding->maximum;
  for (gsize i = 0; i < count; i++)
    {
      int value = encoding->is_bitmap ? !row[i] : MIN (row[i], maximum);
      row[i] = (value * G_MAXUINT8 + maximum / 2) / maximum;
    }
}

static gboolean
describe (const LbSource *source, LbImageInfo *info, GError **error)
{
  Encoding encoding;
  return (scan_header (&(Scanner){ source->file }, info, &encoding)
          || lb_fail_damaged (error, "PNM", NULL))
         && lb_image_info_check (info, error);
}

static LbImage *
read_pnm (const LbSource *source, GError **error)
{
  Scanner scanner = { source->file };
  LbImageInfo info;
  Encoding encoding;
  if (!scan_header (&scanner, &info, &encoding))
    {
      lb_fail_damaged (error, "PNM", NULL);
      return NULL;
    }

  gsize count = (gsize) info.extent.width * info.channels, height = info.extent.height;
  gsize row_size = count * lb_sample_size (info.type);
  gsize stored_row = encoding.is_text     ? count
                     : encoding.is_bitmap ? LB_CEIL_DIV (count, 8)
                                          : row_size;
  double stored = (double) stored_row * height + ftello (source->file);
  if (!lb_source_check (source, &info, stored, error))
    return NULL;

  gboolean stretches = !encoding.is_float && encoding.maximum < G_MAXUINT8
                       && (encoding.is_bitmap || !source->wants_labels);
  guint8 *samples;
  g_autofree guint8 *packed = lb_try_new (guint8, stored_row, error);
  g_autoptr (LbImage) image = packed ? lb_image_alloc (&info, (gpointer *) &samples, error) : NULL;
  for (gsize y = 0; image != NULL && y < height; y++)
    {
      guint8 *row = samples + (encoding.is_float ? height - 1 - y : y) * row_size;
      if (y % 256 == 0 && !lb_report (source->job, y, height, error))
        return NULL;
      if (encoding.is_text ? !read_text_row (&scanner, &encoding, count, row)
                           : fread (packed, 1, stored_row, source->file) != stored_row)
        {
          lb_fail_damaged (error, "PNM", NULL);
          return NULL;
        }
      if (!encoding.is_text)
        read_binary_row (packed, &encoding, count, row);
      if (stretches)
        stretch_row (&encoding, count, row);
    }
  return g_steal_pointer (&image);
}

const LbFormat lb_format_pnm = { sniff, read_pnm, .describe = describe };
