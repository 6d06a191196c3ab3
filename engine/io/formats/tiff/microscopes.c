/* The stacks of Zeiss's LSM, of MetaMorph, and of Micro-Manager where its OME-XML is missing. */
#include "core/json.h"
#include "core/units.h"
#include "io/formats/tiff/series.h"
#include "io/settings-text.h"

#define TAG_METAMORPH_SETTINGS 33628
#define TAG_METAMORPH_PLANES 33629
#define TAG_ZEISS_LSM 34412
#define TAG_MICRO_MANAGER 51123

gboolean
lb_tiff_list_lsm (LbTiffFile *file, GPtrArray *list, GError **error)
{
  LbTiffTag tag;
  if (!lb_tiff_find_tag (file, 0, TAG_ZEISS_LSM, &tag) || tag.count < 64)
    return TRUE;
  /* Its offsets wrap around, so later planes would silently be others. */
  if (file->source->size > G_MAXUINT32)
    return lb_fail_unsupported (error, "TIFF", "LSM > 4 GB");

  g_autoptr (GArray) main_pages = lb_tiff_main_pages (file);
  const guint *pages = (const guint *) main_pages->data;
  guint64 depth = lb_tiff_uint_at (file, tag.offset + 16, 4);
  guint64 frames = lb_tiff_uint_at (file, tag.offset + 24, 4);
  LbTiffAxes axes = { "Z", { main_pages->len } };
  if (depth * frames > 0 && main_pages->len % (depth * frames) == 0)
    axes = (LbTiffAxes){ "PTZ", { main_pages->len / (depth * frames), frames, depth } };
  if (!lb_tiff_series_lay_out (list, file, pages[0], &axes, pages, 1, error))
    return FALSE;

  for (guint i = 0; i < list->len; i++)
    {
      LbTiffSeries *series = list->pdata[i];
      series->is_measured = series->has_no_alpha = TRUE;
      for (int axis = 0; axis < 3; axis++)
        if (lb_geometry_set_spacing (&series->geometry, axis,
                                     lb_tiff_double_at (file, tag.offset + 40 + 8 * axis) * 1e6))
          lb_geometry_set_unit (&series->geometry, "um");
      if (frames > 1 && tag.count >= 120)
        series->geometry.frame_interval = fabs (lb_tiff_double_at (file, tag.offset + 112));
    }
  return TRUE;
}

static double
ratio_at (const LbTiffFile *file, guint64 offset)
{
  return (gint32) lb_tiff_uint_at (file, offset, 4)
         / MAX (lb_tiff_uint_at (file, offset + 4, 4), 1.0);
}

/* The settings are pairs of a key and a value, or the value's place. */
static void
calibrate_metamorph (const LbTiffFile *file, double step, LbGeometry *geometry)
{
  enum
  {
    IS_CALIBRATED = 3,
    WIDTH,
    HEIGHT,
    UNIT
  };
  guint64 values[UNIT + 1] = { 0 };
  LbTiffTag tag;
  if (!lb_tiff_find_tag (file, 0, TAG_METAMORPH_SETTINGS, &tag) || tag.type != TIFF_LONG)
    return;
  for (guint64 at = tag.offset; at < tag.offset + 8 * MIN (tag.count, 1024); at += 8)
    {
      guint64 key = lb_tiff_uint_at (file, at, 4);
      if (key >= IS_CALIBRATED && key <= UNIT)
        values[key] = lb_tiff_uint_at (file, at + 4, 4);
    }
  if (!values[IS_CALIBRATED] || !values[WIDTH] || !values[HEIGHT] || !values[UNIT])
    return;

  g_autofree char *unit =
      lb_settings_read (file->source, values[UNIT] + 4, lb_tiff_uint_at (file, values[UNIT], 4));
  double meters = unit ? lb_unit_in_meters (unit) : 0;
  if (meters > 0 && lb_geometry_set_spacing (geometry, 0, ratio_at (file, values[WIDTH])))
    {
      lb_geometry_set_spacing (geometry, 1, ratio_at (file, values[HEIGHT]));
      lb_geometry_set_spacing (geometry, 2, step);
      lb_geometry_set_unit (geometry, unit);
    }
}

/* An STK file has one directory, and for each plane 24 bytes: its distance from the last, its day,
 * and its time in milliseconds. */
gboolean
lb_tiff_list_metamorph (LbTiffFile *file, GPtrArray *list, GError **error)
{
  LbTiffTag tag;
  if (file->pages->len > 1 || !lb_tiff_find_tag (file, 0, TAG_METAMORPH_PLANES, &tag)
      || tag.count < 1)
    return TRUE;
  double room = tag.count > 1 ? lb_tiff_file_room_for_planes (file, 0) : 1;
  if (room < tag.count)
    return room > 0 ? lb_fail_truncated (error)
                    : lb_fail_unsupported (error, "TIFF", "compressed STK");

  guint64 last = tag.offset + 24 * (tag.count - 1);
  double step = fabs (ratio_at (file, last));
  double days =
      (double) lb_tiff_uint_at (file, last + 8, 4) - lb_tiff_uint_at (file, tag.offset + 8, 4);
  double seconds =
      86400 * days
      + ((double) lb_tiff_uint_at (file, last + 12, 4) - lb_tiff_uint_at (file, tag.offset + 12, 4))
            / 1000;
  gboolean is_film = step == 0 && seconds > 0;
  LbTiffAxes axes = { { is_film ? 'T' : 'Z' }, { MIN (tag.count, G_MAXUINT) } };
  if (!lb_tiff_series_lay_out (list, file, 0, &axes, tag.count > 1 ? NULL : &(guint){ 0 }, 1,
                               error))
    return FALSE;

  LbTiffSeries *series = list->pdata[0];
  series->is_measured = TRUE;
  series->geometry.frame_interval = is_film ? seconds / (tag.count - 1) : 0;
  calibrate_metamorph (file, step, &series->geometry);
  return TRUE;
}

static JsonObject *
parse_plane_notes (const LbTiffFile *file, guint page)
{
  g_autofree char *text = lb_tiff_tag_text (file, page, TAG_MICRO_MANAGER);
  g_autofree char *valid = text ? g_utf8_make_valid (text, -1) : NULL;
  g_autoptr (GBytes) bytes = valid ? g_bytes_new_static (valid, strlen (valid)) : NULL;
  return bytes ? lb_json_parse (bytes, NULL) : NULL;
}

/* Some versions write numbers as text. */
static double
get_number (JsonObject *notes, const char *key)
{
  const char *text = lb_json_get_string (notes, key);
  JsonNode *node = json_object_get_member (notes, key);
  double number = text                                   ? g_ascii_strtod (text, NULL)
                  : node && JSON_NODE_HOLDS_VALUE (node) ? json_node_get_double (node)
                                                         : 0;
  return number > 0 ? MIN (number, LB_MAX_SIDE) : 0;
}

/* Each page says where it belongs; an acquisition that broke off has nothing else. */
gboolean
lb_tiff_list_micro_manager (LbTiffFile *file, GPtrArray *list, GError **error)
{
  static const char *const keys[] = { "PositionIndex", "FrameIndex", "SliceIndex", "ChannelIndex" };
  g_autoptr (GArray) main_pages = lb_tiff_main_pages (file);
  guint count = main_pages->len, low[4] = { G_MAXUINT, G_MAXUINT, G_MAXUINT, G_MAXUINT };
  guint high[4] = { 0 };
  g_autofree guint *indices = lb_try_new (guint, 4 * (gsize) count, error);
  g_autofree guint *pages = indices ? lb_try_new (guint, count, error) : NULL;
  if (pages == NULL)
    return FALSE;

  double pixel_size = 0;
  for (guint i = 0; i < count; i++)
    {
      g_autoptr (JsonObject) notes = parse_plane_notes (file, g_array_index (main_pages, guint, i));
      if (notes == NULL || count == 1)
        return TRUE;
      pixel_size = get_number (notes, "PixelSizeUm");
      for (int axis = 0; axis < 4; axis++)
        {
          guint index = indices[4 * i + axis] = (guint) get_number (notes, keys[axis]);
          low[axis] = MIN (low[axis], index);
          high[axis] = MAX (high[axis], index);
        }
    }

  LbTiffAxes axes = { "TPZC",
                      { 1, high[0] - low[0] + 1, high[2] - low[2] + 1, high[3] - low[3] + 1 } };
  double per_time_point = lb_tiff_axes_size (&axes, "PZC");
  axes.sizes[0] = (guint) MIN (high[1] - low[1] + 1, count / per_time_point);
  guint needed = (guint) (axes.sizes[0] * per_time_point), found = 0;
  for (guint i = 0; needed > 0 && i < count; i++)
    {
      const guint *at = indices + 4 * (gsize) i;
      gsize place = ((((gsize) at[1] - low[1]) * axes.sizes[1] + at[0] - low[0]) * axes.sizes[2]
                     + at[2] - low[2])
                        * axes.sizes[3]
                    + at[3] - low[3];
      if (place < needed && pages[place] == 0)
        {
          pages[place] = g_array_index (main_pages, guint, i) + 1;
          found++;
        }
    }
  /* What is left over may only be an unfinished time point. */
  if (needed == 0 || found < needed || count - needed >= per_time_point)
    return TRUE;
  for (guint i = 0; i < needed; i++)
    pages[i]--;
  if (!lb_tiff_series_lay_out (list, file, pages[0], &axes, pages, 1, error))
    return FALSE;

  g_autofree char *imagej = lb_tiff_tag_text (file, 0, TIFFTAG_IMAGEDESCRIPTION);
  for (guint i = 0; i < list->len; i++)
    {
      LbTiffSeries *series = list->pdata[i];
      series->is_measured = TRUE;
      if (lb_geometry_set_spacing (&series->geometry, 0, pixel_size))
        {
          lb_geometry_set_spacing (&series->geometry, 1, pixel_size);
          lb_geometry_set_unit (&series->geometry, "um");
        }
      if (imagej != NULL && g_str_has_prefix (imagej, "ImageJ="))
        lb_tiff_calibrate_imagej (file, imagej, series);
      if (count > needed)
        series->warning = g_strdup (_ ("The last time point is incomplete, and was left out."));
    }
  return TRUE;
}
