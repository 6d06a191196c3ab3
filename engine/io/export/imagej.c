/* A zip archive of ImageJ's .roi files, one for each object in each plane. */
#include "io/export/writers.h"
#include "io/imagej-roi.h"
#include "io/zip-writer.h"

#define FORMAT_VERSION 228
/* Starting to deflate takes longer than making a small ROI, and would save little. */
#define SMALLEST_DEFLATED 4096

typedef struct
{
  const LbWriting *writing;
  LbZipWriter *archive;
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
  static const guint8 blank[LB_ROI_HEADER_SIZE];
  g_byte_array_append (roi, blank, sizeof blank);
  return roi->len - LB_ROI_HEADER_SIZE;
}

static void
append_step (GByteArray *roi, int step, LbCorner corner)
{
  int values[] = { step, corner.x, corner.y };
  guint32 floats[3];
  for (int i = 0; i < 3; i++)
    floats[i] = GUINT32_TO_BE ((LbCell){ .value = (float) values[i] }.label);
  g_byte_array_append (roi, (const guint8 *) floats, step == LB_ROI_CLOSE ? 4 : 12);
}

static void
append_traced (GByteArray *roi, GArray *ring, LbBox box)
{
  put (roi, LB_ROI_AT_TYPE, 1, LB_ROI_TRACED);
  put (roi, LB_ROI_AT_N_CORNERS, 2, ring->len);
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
            append_step (roi, i == 0 ? LB_ROI_MOVE : LB_ROI_LINE,
                         g_array_index (ring, LbCorner, i));
          append_step (roi, LB_ROI_CLOSE, (LbCorner){ 0 });
        }
    }
  put (roi, LB_ROI_AT_TYPE, 1, LB_ROI_RECTANGLE);
  put (roi, LB_ROI_AT_PATH_LENGTH, 4, (roi->len - LB_ROI_HEADER_SIZE) / 4);
}

static void
append_outline (GByteArray *roi, const LbExportShape *shape)
{
  LbBox box = shape->region->box;
  put (roi, LB_ROI_AT_TOP, 2, box.y);
  put (roi, LB_ROI_AT_LEFT, 2, box.x);
  put (roi, LB_ROI_AT_BOTTOM, 2, box.y + box.height);
  put (roi, LB_ROI_AT_RIGHT, 2, box.x + box.width);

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
stack_position (const LbWriting *writing, const LbExportShape *shape)
{
  if (writing->extent.depth == 1 && writing->source->n_time_points == 1)
    return 0;
  return shape->time_point * writing->extent.depth + shape->z + 1;
}

/* @field is where the header says where the text is. */
static void
append_text (GByteArray *roi, guint field, const char *text)
{
  glong length;
  g_autofree gunichar2 *units = g_utf8_to_utf16 (text, -1, NULL, &length, NULL);
  put (roi, field, 4, roi->len);
  put (roi, field + 4, 4, length);
  for (glong i = 0; i < length; i++)
    put (roi, roi->len, 2, units[i]);
}

/* ImageJ keeps an ROI's properties when it saves the set again. */
static char *
list_properties (const LbExportShape *shape)
{
  GString *text = g_string_new (shape->class_name);
  g_string_replace (text, "\\", "\\\\", 0);
  g_string_replace (text, "\n", "\\n", 0);
  g_string_replace (text, "\r", "\\r", 0);
  if (shape->class_name != NULL)
    g_string_append_c (g_string_prepend (text, "class: "), '\n');
  g_string_append_printf (text, "label: %u\n", shape->label);
  return g_string_free (text, FALSE);
}

static GByteArray *
encode_roi (const LbWriting *writing, const LbExportShape *shape)
{
  GByteArray *roi = g_byte_array_new ();
  append_header (roi);
  memcpy (roi->data, LB_ROI_MAGIC, 4);
  put (roi, LB_ROI_AT_VERSION, 2, FORMAT_VERSION);
  put (roi, LB_ROI_AT_STROKE_COLOR, 4, 0xff000000 | shape->color);
  put (roi, LB_ROI_AT_POSITION, 4, stack_position (writing, shape));
  append_outline (roi, shape);

  guint second = append_header (roi);
  LbPlane plane = lb_writing_plane (writing, shape->time_point, shape->z);
  LbPlane last =
      lb_writing_plane (writing, writing->source->n_time_points - 1, writing->extent.depth - 1);
  put (roi, LB_ROI_AT_SECOND_HEADER, 4, second);
  put (roi, second + LB_ROI_AT_SLICE, 4, last.z > 0 ? plane.z + 1 : 0);
  put (roi, second + LB_ROI_AT_FRAME, 4, last.time_point > 0 ? plane.time_point + 1 : 0);

  g_autofree char *properties = list_properties (shape);
  append_text (roi, second + LB_ROI_AT_NAME, shape->name);
  append_text (roi, second + LB_ROI_AT_PROPERTIES, properties);
  return roi;
}

static gboolean
add_roi (const LbExportShape *shape, gpointer data, GError **error)
{
  RoiSet *set = data;
  g_autofree char *entry =
      lb_roi_name_entry (stack_position (set->writing, shape), shape->label, shape->name);
  g_autoptr (GBytes) roi = g_byte_array_free_to_bytes (encode_roi (set->writing, shape));
  /* libzip's default level is the highest, which takes many times as long on outlines. */
  return lb_zip_writer_add (
      set->archive, entry, roi,
      g_bytes_get_size (roi) < SMALLEST_DEFLATED ? LB_ZIP_STORED : LB_ZIP_FASTEST, error);
}

gboolean
lb_write_roi_set (const LbWriting *writing, GString *out, GError **error)
{
  LbExtent extent = writing->extent;
  g_autofree char *comment =
      g_strdup_printf (LB_ROI_SET_COMMENT "%d %d %d %d", extent.width, extent.height, extent.depth,
                       writing->source->n_time_points);
  g_autoptr (LbZipWriter) archive = lb_zip_writer_new (error);
  return archive != NULL
         && lb_writing_for_each_shape (writing, out, add_roi, &(RoiSet){ writing, archive }, error)
         && lb_zip_writer_finish (archive, comment, writing->file, error);
}
