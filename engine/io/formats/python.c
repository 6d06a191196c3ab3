/* The formats that the Python helper reads; helpers/python/__main__.py says what it sends. */
#include "core/json.h"
#include "core/units.h"
#include "io/helper-client.h"
#include "io/python-readers.h"

#define MAX_MESSAGE_SIZE (64 << 20)
/* What JSON-GLib's tree takes for each byte of text, at most. */
#define JSON_GROWTH 40

/* The top group's length follows the version and the file's, and the byte order says "little". */
static gboolean
is_digital_micrograph (const guint8 *data, gsize size, int version)
{
  gsize order = version == 3 ? 8 : 12;
  return size >= 24 && lb_read_uint (data, 4, TRUE) == (guint64) version
         && lb_read_uint (data + order, 4, TRUE) == 1;
}

static const char *
name_format (const guint8 *data, gsize size)
{
  if (lb_has_magic (data, size, 0, "ZISRAWFILE", 10))
    return "CZI";
  if (lb_has_magic (data, size, 0, "\xda\xce\xbe\x0a", 4))
    return "ND2";
  if (lb_has_magic (data, size, 0, "\x70\0\0\0", 4) && lb_has_magic (data, size, 8, "\x2a", 1))
    return "LIF";
  if (lb_has_magic (data, size, 208, "MAP ", 4) || lb_has_magic (data, size, 208, "MAP\0", 4))
    return lb_has_magic (data, size, 14, "\0", 1) || lb_has_magic (data, size, 13, "\0", 1) ? "MRC"
                                                                                            : NULL;
  return is_digital_micrograph (data, size, 3)   ? "DM3"
         : is_digital_micrograph (data, size, 4) ? "DM4"
                                                 : NULL;
}

static gboolean
sniff (const guint8 *data, gsize size)
{
  return name_format (data, size) != NULL;
}

static gboolean
sniff_folder (const char *path)
{
  static const char *const names[] = { ".zgroup", ".zarray", "zarr.json" };
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *file = g_build_filename (path, names[i], NULL);
      if (g_file_test (file, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    }
  return FALSE;
}

static const char *
title_of (const LbSource *source)
{
  return source->file ? name_format (source->start, source->size) : "OME-Zarr";
}

gboolean
lb_needs_python_readers (const char *path)
{
  g_auto (LbSource) source = { .path = path };
  return sniff_folder (path)
         || (lb_source_open (&source, NULL) && sniff (source.start, source.size));
}

static void
fail_not_installed (const char *title, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
               _ ("%s files need the optional readers, which are not installed. Install them with "
                  "“levelbrush-cli readers --install”, or export the image as OME-TIFF"),
               title);
}

static LbHelper *
start (const LbSource *source, const char *series, GError **error)
{
  const char *title = title_of (source);
  if (!lb_python_readers_installed ())
    {
      fail_not_installed (title, error);
      return NULL;
    }
  if (source->path == NULL)
    {
      lb_fail (error, LB_ERROR_FORMAT, _ ("%s images can only be read from a file"), title);
      return NULL;
    }

  g_autofree char *python = lb_python_readers_interpreter ();
  g_autofree char *program = lb_helper_require ("python", title, error);
  const char *arguments[] = { python, "-I", program, title, source->path, series, NULL };
  return program ? lb_helper_start_program (arguments, title, source->job, error) : NULL;
}

static JsonObject *
receive (LbHelper *helper, const char *title, GError **error)
{
  guint8 head[4];
  if (!lb_helper_receive (helper, head, sizeof head, error))
    return NULL;
  gsize size = MIN (lb_read_uint (head, 4, FALSE), MAX_MESSAGE_SIZE);
  g_autofree char *text =
      lb_memory_check ((double) JSON_GROWTH * size, error) ? g_malloc0 (size + 1) : NULL;
  if (text == NULL || !lb_helper_receive (helper, text, size, error))
    return NULL;

  g_autoptr (GBytes) bytes = g_bytes_new_static (text, size);
  g_autoptr (JsonObject) message = lb_json_parse (bytes, NULL);
  const char *failure = message ? lb_json_get_string (message, "failure") : "damaged";
  const char *detail = lb_json_get_string (message, "detail");
  if (failure == NULL)
    return g_steal_pointer (&message);

  if (g_str_equal (failure, "installation"))
    fail_not_installed (title, error);
  else if (g_str_equal (failure, "memory"))
    lb_fail (error, LB_ERROR_TOO_LARGE, _ ("There is not enough memory for the image"));
  else if (g_str_equal (failure, "unsupported"))
    lb_fail_unsupported (error, title, detail ? detail : "");
  else
    lb_fail_as_told (error, title, detail ? detail : "");
  return NULL;
}

static LbGeometry
parse_geometry (JsonObject *series)
{
  static const char *const keys[] = { "unit_x", "unit_y", "unit_z" };
  LbGeometry geometry = LB_GEOMETRY_INIT;
  double spacing[3] = { 0 };
  const char *unit = lb_json_get_string (series, keys[0]);
  lb_json_get_numbers (series, "spacing", spacing, 3);
  if (unit != NULL && *unit != '\0' && spacing[0] > 0)
    lb_geometry_set_unit (&geometry, unit);

  for (int axis = 0; axis < 3; axis++)
    {
      const char *own = lb_json_get_string (series, keys[axis]);
      double factor = own ? lb_unit_in_meters (own) / lb_unit_in_meters (geometry.unit) : 1;
      lb_geometry_set_spacing (&geometry, axis,
                               spacing[axis] * (factor > 0 && isfinite (factor) ? factor : 1));
    }

  JsonNode *interval = json_object_get_member (series, "interval");
  geometry.frame_interval = interval ? json_node_get_double (interval) : 0;
  return geometry;
}

/* Appends the file's series; @n_planes gets how many planes each has for its channels. */
static gboolean
receive_list (LbHelper *helper, const char *title, GPtrArray *list, GArray *n_planes,
              GError **error)
{
  g_autoptr (JsonObject) message = receive (helper, title, error);
  JsonArray *all = lb_json_get_array (message, "series");
  if (message == NULL)
    return FALSE;

  for (guint i = 0; all != NULL && i < json_array_get_length (all); i++)
    {
      JsonObject *series = lb_json_object_at (all, i);
      double numbers[6];
      int sizes[6];
      if (!lb_json_get_numbers (series, "sizes", numbers, 6))
        return lb_fail_damaged (error, title, NULL);
      for (int axis = 0; axis < 6; axis++)
        sizes[axis] = (int) CLAMP (numbers[axis], 0, axis < 4 ? G_MAXINT : G_MAXINT16);

      LbSampleType type = 0;
      while (type < LB_SAMPLE_FLOAT64
             && g_strcmp0 (lb_sample_name (type), lb_json_get_string (series, "type")) != 0)
        type++;
      LbImageInfo info =
          lb_image_info ((LbExtent){ sizes[0], sizes[1], sizes[2] }, sizes[4] * sizes[5], type);
      info.n_time_points = sizes[3];
      info.geometry = parse_geometry (series);
      info.display = (LbDisplayHints){ .is_color = sizes[4] == 3 && sizes[5] == 1,
                                       .channels_apart = sizes[5] > 1 };
      lb_series_list_add (list, lb_json_get_string (series, "title"), &info);
      if (n_planes != NULL)
        g_array_append_val (n_planes, sizes[5]);
    }
  return list->len > 0 || lb_fail (error, LB_ERROR_FORMAT, _ ("The %s file holds no image"), title);
}

static gboolean
list_series (const LbSource *source, GPtrArray *list, GError **error)
{
  g_autoptr (LbHelper) helper = start (source, NULL, error);
  return helper != NULL && receive_list (helper, title_of (source), list, NULL, error);
}

static LbImage *
read_series (const LbSource *source, GError **error)
{
  const char *title = title_of (source);
  g_autoptr (LbHelper) helper = start (source, source->series ? source->series : "1", error);
  g_autoptr (GPtrArray) list = lb_series_list_new ();
  g_autoptr (GArray) n_planes = g_array_new (FALSE, FALSE, sizeof (int));
  guint index;
  if (helper == NULL || !receive_list (helper, title, list, n_planes, error)
      || !lb_source_choose (source, list->len, &index, error))
    return NULL;

  const LbImageInfo *info = &((LbSeries *) list->pdata[index])->info;
  guint8 *samples;
  g_autoptr (LbImage) image = lb_image_alloc (info, (gpointer *) &samples, error);
  if (image == NULL)
    return NULL;

  gsize planes = g_array_index (n_planes, int, index),
        pixels = (gsize) info->extent.width * info->extent.height;
  gsize pixel = lb_sample_size (info->type) * info->channels / planes;
  g_autofree guint8 *plane = lb_try_new (guint8, pixels * pixel, error);
  for (gsize i = 0, count = planes * info->extent.depth * info->n_time_points; i < count; i++)
    {
      g_autoptr (JsonObject) message = plane ? receive (helper, title, error) : NULL;
      if (message == NULL || !lb_helper_receive (helper, plane, pixels * pixel, error)
          || !lb_report (source->job, i, count, error))
        return NULL;
      lb_copy_strided (samples + (i - i % planes) * pixels * pixel + i % planes * pixel,
                       pixel * planes, plane, pixel, pixel, pixels);
    }
  return g_steal_pointer (&image);
}

const LbFormat lb_format_python = { sniff, read_series, .list = list_series,
                                    .sniff_folder = sniff_folder };
