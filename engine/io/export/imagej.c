/* A zip archive of ImageJ's .roi files. Each has a header, the coordinates, a second header and the
 * name, all big-endian. */
#include "io/export/writers.h"

#include <zip.h>

#define HEADER_SIZE 64
#define FORMAT_VERSION 228

enum /* places in the first header */
{
  AT_VERSION = 4,
  AT_TYPE = 6,
  AT_TOP = 8,
  AT_LEFT = 10,
  AT_BOTTOM = 12,
  AT_RIGHT = 14,
  AT_N_CORNERS = 16,
  AT_PATH_LENGTH = 36,
  AT_STROKE_COLOR = 40,
  AT_POSITION = 56,
  AT_SECOND_HEADER = 60,
};

enum /* and in the second */
{
  AT_SLICE = 8,
  AT_FRAME = 12,
  AT_NAME = 16,
  AT_NAME_LENGTH = 20,
};

enum
{
  TYPE_COMPOSITE = 1, /* a rectangle that has a path */
  TYPE_TRACED = 8,
};

enum
{
  PATH_MOVE = 0,
  PATH_LINE = 1,
  PATH_CLOSE = 4,
};

typedef struct
{
  const LbWriting *writing;
  zip_t *archive;
  gboolean failed;
} RoiSet;

/* Writes @size bytes at @place, which may lie at the end. */
static void
put (GByteArray *roi, guint place, guint size, guint32 value)
{
  g_byte_array_set_size (roi, MAX (roi->len, place + size));
  for (guint i = 0; i < size; i++)
    roi->data[place + i] = (guint8) (value >> 8 * (size - 1 - i));
}

static guint
append_header (GByteArray *roi)
{
  static const guint8 blank[HEADER_SIZE];
  g_byte_array_append (roi, blank, sizeof blank);
  return roi->len - HEADER_SIZE;
}

static void
append_float (GByteArray *roi, int value)
{
  put (roi, roi->len, 4, (LbCell){ .value = (float) value }.label);
}

static void
append_traced (GByteArray *roi, GArray *ring, LbBox box)
{
  put (roi, AT_TYPE, 1, TYPE_TRACED);
  put (roi, AT_N_CORNERS, 2, ring->len);
  for (guint i = 0; i < ring->len; i++)
    put (roi, roi->len, 2, g_array_index (ring, LbCorner, i).x - box.x);
  for (guint i = 0; i < ring->len; i++)
    put (roi, roi->len, 2, g_array_index (ring, LbCorner, i).y - box.y);
}

static void
append_composite (GByteArray *roi, GPtrArray *polygons)
{
  for (guint p = 0; p < polygons->len; p++)
    {
      GPtrArray *rings = ((LbPolygon *) polygons->pdata[p])->rings;
      for (guint r = 0; r < rings->len; r++)
        {
          GArray *ring = rings->pdata[r];
          for (guint i = 0; i < ring->len; i++)
            {
              append_float (roi, i == 0 ? PATH_MOVE : PATH_LINE);
              append_float (roi, g_array_index (ring, LbCorner, i).x);
              append_float (roi, g_array_index (ring, LbCorner, i).y);
            }
          append_float (roi, PATH_CLOSE);
        }
    }
  put (roi, AT_TYPE, 1, TYPE_COMPOSITE);
  put (roi, AT_PATH_LENGTH, 4, (roi->len - HEADER_SIZE) / 4);
}

static void
append_outline (GByteArray *roi, const LbShape *shape)
{
  LbBox box = shape->region->box;
  put (roi, AT_TOP, 2, box.y);
  put (roi, AT_LEFT, 2, box.x);
  put (roi, AT_BOTTOM, 2, box.y + box.height);
  put (roi, AT_RIGHT, 2, box.x + box.width);

  /* A traced outline has one ring and 16-bit numbers; a composite one has neither limit. */
  GPtrArray *rings = ((LbPolygon *) shape->polygons->pdata[0])->rings;
  GArray *shell = rings->pdata[0];
  if (shape->polygons->len == 1 && rings->len == 1 && shell->len <= G_MAXINT16
      && MAX (box.x + box.width, box.y + box.height) <= G_MAXINT16)
    append_traced (roi, shell, box);
  else
    append_composite (roi, shape->polygons);
}

/* The shape's place in a stack, from 1; 0 for a single image. */
static int
stack_position (const LbWriting *writing, const LbShape *shape)
{
  if (writing->extent.depth == 1 && writing->source->n_time_points == 1)
    return 0;
  return shape->time_point * writing->extent.depth + shape->z + 1;
}

static GByteArray *
encode_roi (const LbWriting *writing, const LbShape *shape)
{
  GByteArray *roi = g_byte_array_new ();
  append_header (roi);
  memcpy (roi->data, "Iout", 4);
  put (roi, AT_VERSION, 2, FORMAT_VERSION);
  put (roi, AT_STROKE_COLOR, 4, 0xff000000 | shape->color);
  put (roi, AT_POSITION, 4, stack_position (writing, shape));
  append_outline (roi, shape);

  glong length;
  g_autofree gunichar2 *name = g_utf8_to_utf16 (shape->name, -1, NULL, &length, NULL);
  guint second = append_header (roi);
  put (roi, AT_SECOND_HEADER, 4, second);
  put (roi, second + AT_SLICE, 4, writing->extent.depth > 1 ? shape->z + 1 : 0);
  put (roi, second + AT_FRAME, 4, writing->source->n_time_points > 1 ? shape->time_point + 1 : 0);
  put (roi, second + AT_NAME, 4, roi->len);
  put (roi, second + AT_NAME_LENGTH, 4, length);
  for (glong i = 0; i < length; i++)
    put (roi, roi->len, 2, name[i]);
  return roi;
}

/* ImageJ lists the entries' names. Numbers keep them apart, and nothing in them leads to a folder.
 */
static char *
name_entry (const LbWriting *writing, const LbShape *shape)
{
  GString *entry = g_string_new (NULL);
  if (stack_position (writing, shape) > 0)
    g_string_append_printf (entry, "%04d-", stack_position (writing, shape));
  g_string_append_printf (entry, "%04u-", shape->label);
  for (const char *c = shape->name; *c != '\0' && entry->len < 120; c = g_utf8_next_char (c))
    {
      gunichar letter = g_utf8_get_char (c);
      gboolean is_safe = g_unichar_isalnum (letter) || letter == ' ' || letter == '-';
      g_string_append_unichar (entry, is_safe ? letter : '_');
    }
  return g_string_free (g_string_append (entry, ".roi"), FALSE);
}

static void
add_roi (const LbShape *shape, gpointer data)
{
  RoiSet *set = data;
  g_autofree char *entry = name_entry (set->writing, shape);
  GByteArray *roi = encode_roi (set->writing, shape);
  guint size = roi->len;
  zip_source_t *source =
      zip_source_buffer (set->archive, g_byte_array_free (roi, FALSE), size, TRUE);
  zip_int64_t index = zip_file_add (set->archive, entry, source, ZIP_FL_ENC_UTF_8);
  if (index < 0)
    {
      zip_source_free (source);
      set->failed = TRUE;
      return;
    }
  /* A fixed date, 1 January 1980, makes the same labels give the same file. */
  zip_file_set_dostime (set->archive, index, 0, 1 << 5 | 1, 0);
}

static gboolean
read_back (zip_source_t *memory, GString *out)
{
  if (zip_source_open (memory) < 0)
    return FALSE;
  char block[16384];
  zip_int64_t size;
  while ((size = zip_source_read (memory, block, sizeof block)) > 0)
    g_string_append_len (out, block, size);
  zip_source_close (memory);
  return size == 0;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (zip_source_t, zip_source_free)

static gboolean
fail_to_pack (GError **error)
{
  return lb_fail (error, LB_ERROR_TOO_LARGE, _ ("There is not enough memory to pack the ROI set"));
}

gboolean
lb_write_roi_set (const LbWriting *writing, GString *out, GError **error)
{
  g_autoptr (zip_source_t) memory = zip_source_buffer_create (NULL, 0, FALSE, NULL);
  g_autoptr (zip_t) archive = zip_open_from_source (memory, ZIP_TRUNCATE, NULL);
  if (archive == NULL)
    return fail_to_pack (error);
  zip_source_keep (memory);

  RoiSet set = { writing, archive };
  if (!lb_writing_for_each_shape (writing, add_roi, &set, error))
    return FALSE;
  if (!set.failed && zip_get_num_entries (archive, 0) == 0)
    {
      /* libzip writes no archive without entries: that is the end record alone. */
      static const char empty[22] = "PK\5\6";
      g_string_append_len (out, empty, sizeof empty);
      return TRUE;
    }

  if (set.failed || zip_close (archive) < 0)
    return fail_to_pack (error);
  archive = NULL;
  return read_back (memory, out) || fail_to_pack (error);
}
