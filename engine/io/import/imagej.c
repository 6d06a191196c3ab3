/* ImageJ's ROIs, alone or in a zip archive: their names, numbers, colours and planes. */
#include "io/folder.h"
#include "io/import/imagej-shapes.h"
#include "io/import/readers.h"
#include "io/import/unpacking.h"

#define MAX_TEXT 65536

/* A field of the second header, which old files lack. */
static guint32
get_second (LbRoi roi, gsize place, int size)
{
  gsize header = lb_roi_get (roi, LB_ROI_AT_SECOND_HEADER, 4);
  return header >= LB_ROI_HEADER_SIZE ? lb_roi_get (roi, header + place, size) : 0;
}

static char *
get_text (LbRoi roi, gsize field)
{
  gsize place = get_second (roi, field, 4), length = get_second (roi, field + 4, 4);
  if (place == 0 || length == 0 || place + 2 * length > roi.size)
    return NULL;
  length = MIN (length, MAX_TEXT);
  g_autofree gunichar2 *units = g_new (gunichar2, length);
  for (gsize i = 0; i < length; i++)
    units[i] = lb_roi_get (roi, place + 2 * i, 2);
  return g_utf16_to_utf8 (units, (glong) length, NULL, NULL, NULL);
}

/* Properties are lines of "key: value", with backslashes as in Java. */
static char *
get_property (const char *properties, const char *key)
{
  g_autofree char *lines = g_strconcat ("\n", properties, NULL);
  g_autofree char *start = g_strdup_printf ("\n%s: ", key);
  const char *c = strstr (lines, start);
  if (c == NULL)
    return NULL;

  GString *value = g_string_new (NULL);
  for (c += strlen (start); *c != '\0' && *c != '\n'; c++)
    if (*c == '\\' && c[1] != '\0')
      {
        c++;
        g_string_append_c (value, *c == 'n' ? '\n' : *c == 'r' ? '\r' : *c);
      }
    else
      g_string_append_c (value, *c);
  return g_string_free (value, FALSE);
}

/* Release 1.0 put the number in the entry's name alone. */
static double
find_label_in_entry (LbRoi roi, const char *entry, const char *name)
{
  guint position = lb_roi_get (roi, LB_ROI_AT_POSITION, 4);
  const char *dash = strchr (entry, '-');
  LbLabel label = g_ascii_strtoull (position > 0 && dash ? dash + 1 : entry, NULL, 10);
  g_autofree char *ours = name ? lb_roi_name_entry (position, label, name) : NULL;
  return g_strcmp0 (entry, ours) == 0 ? label : 0;
}

static LbDrawnObject *
make_object (LbRoi roi, const char *entry, LbDrawing *drawing, GError **error)
{
  g_autofree char *name = get_text (roi, LB_ROI_AT_NAME);
  g_autofree char *properties = get_text (roi, LB_ROI_AT_PROPERTIES);
  g_autofree char *label = get_property (properties, "label");
  LbDrawnObject *object = lb_drawing_get_object (
      drawing, label ? g_ascii_strtod (label, NULL) : find_label_in_entry (roi, entry, name),
      error);
  if (object == NULL)
    return NULL;

  guint group = get_second (roi, LB_ROI_AT_GROUP, 1);
  g_autofree char *group_name = group > 0 ? g_strdup_printf ("Group %u", group) : NULL;
  g_autofree char *class_name = get_property (properties, "class");
  g_autofree char *stem = lb_path_stem (entry);
  lb_object_info_set_name (&object->info, name ? name : stem);
  lb_object_info_set_class (&object->info, class_name ? class_name : group_name);

  guint32 stroke = lb_roi_get (roi, LB_ROI_AT_STROKE_COLOR, 4);
  guint32 fill = lb_roi_get (roi, LB_ROI_AT_FILL_COLOR, 4);
  if (stroke != 0 || fill != 0)
    lb_drawn_object_set_color (object, stroke != 0 ? stroke : fill);
  return object;
}

/* The ROI Manager's own names, "0003-0120-0085", start with the position in a stack. */
static guint
find_position (LbRoi roi, const char *name)
{
  guint position = lb_roi_get (roi, LB_ROI_AT_POSITION, 4);
  if (position == 0 && name != NULL
      && g_regex_match_simple ("^\\d{4,6}-\\d{4,6}-\\d{4,6}", name, G_REGEX_RAW, 0))
    return g_ascii_strtoull (name, NULL, 10);
  return position;
}

/* FALSE where the ROI belongs to no plane in particular. */
static gboolean
find_plane (LbRoi roi, const char *name, const LbDrawing *drawing, int *time_point, int *z)
{
  guint slice = get_second (roi, LB_ROI_AT_SLICE, 4), frame = get_second (roi, LB_ROI_AT_FRAME, 4);
  if (slice == 0 && frame == 0)
    {
      guint position = get_second (roi, LB_ROI_AT_CHANNEL, 4) > 0 ? 0 : find_position (roi, name);
      if (position == 0)
        return FALSE;

      /* A position counts the pages of the stack: channels first, then slices. */
      const LbImageInfo *grid = &drawing->grid;
      gboolean has_pages = grid->display.channels_apart || !grid->display.is_color;
      guint plane = (position - 1) / (has_pages ? grid->channels : 1);
      slice = plane % grid->extent.depth + 1;
      frame = plane / grid->extent.depth + 1;
    }
  *z = (int) CLAMP (slice, 1, LB_MAX_SIDE + 1) - 1;
  *time_point = (int) CLAMP (frame, 1, LB_MAX_SIDE + 1) - 1;
  return TRUE;
}

static gboolean
is_stack (const LbDrawing *drawing)
{
  return drawing->has_size && (drawing->grid.extent.depth > 1 || drawing->grid.n_time_points > 1);
}

static gboolean
read_roi (LbRoi roi, const char *entry, gboolean is_alone, LbDrawing *drawing, GError **error)
{
  if (roi.size < LB_ROI_HEADER_SIZE || !lb_has_magic (roi.data, roi.size, 0, LB_ROI_MAGIC, 4))
    return lb_fail_damaged (error, "ImageJ ROI", is_alone ? NULL : entry);
  if (!lb_roi_has_area (roi))
    {
      drawing->n_passed_over++;
      return TRUE;
    }

  g_auto (LbPath) path = { 0 };
  LbDrawnObject *object = make_object (roi, entry, drawing, error);
  if (object == NULL || !lb_roi_trace (roi, drawing->grid.extent.height, &path, error))
    return FALSE;

  /* As in ImageJ, a single ROI goes on a single picture wherever it was drawn. */
  int time_point = 0, z = 0;
  if ((!is_alone || is_stack (drawing))
      && !find_plane (roi, object->info.name, drawing, &time_point, &z) && is_stack (drawing))
    lb_warn (drawing->job, _ ("ROIs of “%s” that name no slice or time point lie on the first"),
             drawing->file_name);
  return lb_path_fill (&path, drawing, object, time_point, z, error);
}

static gboolean
read_entry (zip_t *archive, zip_uint64_t index, const LbSource *source, LbDrawing *drawing,
            GError **error)
{
  g_autofree char *name = lb_zip_match_entry (archive, index, ".roi");
  if (name == NULL)
    return TRUE;
  g_autoptr (GBytes) content = lb_zip_read_entry (archive, index, source, error);
  return content != NULL
         && read_roi ((LbRoi){ g_bytes_get_data (content, NULL), g_bytes_get_size (content) }, name,
                      FALSE, drawing, error);
}

static gboolean
read_stated_size (zip_t *archive, LbDrawing *drawing, GError **error)
{
  char *at = (char *) zip_get_archive_comment (archive, NULL, 0);
  if (drawing->has_size || at == NULL || !g_str_has_prefix (at, LB_ROI_SET_COMMENT))
    return TRUE;

  int sides[4];
  at += strlen (LB_ROI_SET_COMMENT);
  for (int i = 0; i < 4; i++)
    {
      guint64 side = g_ascii_strtoull (at, &at, 10);
      sides[i] = (int) MIN (side, G_MAXINT);
    }
  LbImageInfo grid = lb_image_info ((LbExtent){ sides[0], sides[1], sides[2] }, 1, LB_SAMPLE_UINT8);
  grid.n_time_points = sides[3];
  return lb_drawing_set_grid (drawing, &grid, error);
}

static gboolean
read_imagej (const LbSource *source, LbDrawing *drawing, GError **error)
{
  if (!lb_has_magic (source->data, source->size, 0, "PK", 2))
    return read_roi ((LbRoi){ source->data, source->size }, source->path, TRUE, drawing, error);

  g_autoptr (zip_t) archive = lb_zip_open (source, error);
  if (archive == NULL || !read_stated_size (archive, drawing, error))
    return FALSE;

  zip_int64_t count = zip_get_num_entries (archive, 0);
  for (zip_int64_t i = 0; i < count; i++)
    if (!read_entry (archive, i, source, drawing, error))
      return FALSE;
  return count == 0 || drawing->objects->len + drawing->n_passed_over > 0
         || lb_fail (error, LB_ERROR_FORMAT, _ ("The archive holds no ImageJ ROIs"));
}

static gboolean
sniff_imagej (const guint8 *data, gsize size)
{
  return lb_has_magic (data, size, 0, LB_ROI_MAGIC, 4) || lb_zip_mentions (data, size, ".roi");
}

const LbObjectFormat lb_objects_imagej = { { "roi", "roi.zip" }, sniff_imagej, read_imagej };
