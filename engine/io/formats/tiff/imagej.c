/* ImageJ's description: a hyperstack's axes, its calibration, and the function of its values. */
#include "io/calibration.h"
#include "io/formats/tiff/series.h"
#include "io/settings-text.h"

static guint
find_count (const char *text, const char *key)
{
  double count = lb_setting_number (text, key);
  return (guint) CLAMP (count, 1, G_MAXINT);
}

static void
calibrate_plane (LbTiffFile *file, const char *unit, LbTiffSeries *series)
{
  double per_unit[2];
  guint16 resolution_unit;
  LbGeometry *geometry = &series->geometry;
  *geometry = (LbGeometry) LB_GEOMETRY_INIT;
  series->noted_size = (LbNotedSize){ 0 };
  lb_geometry_set_unit (geometry, unit);
  if (!lb_tiff_file_resolution (file, series->model, per_unit, &resolution_unit))
    return;

  /* Bio-Formats names micrometres here, yet gives the resolution per centimetre. */
  gboolean is_per_cm = resolution_unit == RESUNIT_CENTIMETER && g_str_equal (geometry->unit, "um");
  lb_geometry_set_resolution (geometry, is_per_cm ? 1e4 : 1, per_unit);
}

void
lb_tiff_calibrate_imagej (LbTiffFile *file, const char *text, LbTiffSeries *series)
{
  LbGeometry *geometry = &series->geometry;
  g_autofree char *unit = lb_setting (text, "unit"), *time_unit = lb_setting (text, "tunit");
  if (unit != NULL)
    calibrate_plane (file, unit, series);
  lb_geometry_set_spacing (geometry, 2, fabs (lb_setting_number (text, "spacing")));
  geometry->frame_interval = fabs (lb_setting_number (text, "finterval"))
                             * (time_unit ? lb_unit_in_seconds (time_unit) : 1);

  for (int axis = 1; axis < 3; axis++)
    {
      g_autofree char *own = lb_setting (text, axis == 1 ? "yunit" : "zunit");
      if (own != NULL && unit != NULL && lb_unit_in_meters (unit) > 0)
        lb_geometry_set_spacing (geometry, axis,
                                 geometry->spacing[axis] * lb_unit_in_meters (own)
                                     / lb_unit_in_meters (unit));
    }

  /* Our own line counts only while no other program has changed the calibration around it. */
  g_autofree char *line = lb_setting (text, LB_TIFF_GEOMETRY_KEY);
  LbGeometry whole;
  if (line != NULL && lb_geometry_parse (&whole, line)
      && fabs (whole.spacing[0] / geometry->spacing[0] - 1) < 1e-3)
    *geometry = whole;
}

static LbTiffAxes
find_axes (const char *text, guint samples)
{
  guint channels = find_count (text, "channels"), frames = find_count (text, "frames");
  guint depth = find_count (text, "slices"), images = find_count (text, "images");
  if (channels == samples && (double) depth * frames == images)
    channels = 1;
  if ((double) channels * depth * frames != images)
    return (LbTiffAxes){ "Z", { images } };

  /* Micro-Manager may add another order than ImageJ's, with the fastest axis first. */
  g_autofree char *order = lb_setting (text, "order");
  LbTiffAxes axes = { "TZC" };
  if (order && strlen (order) == 3 && strchr (order, 'c') && strchr (order, 'z')
      && strchr (order, 't'))
    for (int axis = 0; axis < 3; axis++)
      axes.names[axis] = g_ascii_toupper (order[2 - axis]);
  for (int axis = 0; axis < 3; axis++)
    axes.sizes[axis] = axes.names[axis] == 'T'   ? frames
                       : axes.names[axis] == 'Z' ? depth
                                                 : channels;
  return axes;
}

gboolean
lb_tiff_list_imagej (LbTiffFile *file, GPtrArray *list, GError **error)
{
  g_autoptr (GArray) main_pages = lb_tiff_main_pages (file);
  const guint *pages = (const guint *) main_pages->data, model = pages[0];
  g_autofree char *text = lb_tiff_tag_text (file, model, TIFFTAG_IMAGEDESCRIPTION);
  if (text == NULL || !g_str_has_prefix (text, "ImageJ="))
    return TRUE;

  /* Stacks beyond 4 GB have one directory. But programs that take one page from a stack often copy
   * its description too. */
  LbTiffAxes axes = find_axes (text, lb_tiff_file_page (file, model)->layout.samples);
  double images = lb_tiff_axes_size (&axes, "TZC");
  double room = main_pages->len == 1 && images > 1 ? lb_tiff_file_room_for_planes (file, model) : 0;
  gboolean is_contiguous =
      room >= 2 && TIFFCurrentDirOffset (file->tiff) < TIFFGetStrileOffset (file->tiff, 0);
  if (is_contiguous && room < images)
    return lb_fail_truncated (error);

  gboolean fits = is_contiguous || main_pages->len == images;
  if (images > 1 && fits ? !lb_tiff_series_lay_out (list, file, model, &axes,
                                                    is_contiguous ? NULL : pages, 1, error)
                         : !lb_tiff_list_plain (file, list, error))
    return FALSE;

  LbTiffSeries *series = list->pdata[0];
  if (series->model != model)
    return TRUE;
  series->is_measured = TRUE;
  series->function = lb_value_function_parse (text);
  lb_tiff_calibrate_imagej (file, text, series);
  if (!fits && main_pages->len > 1 && lb_tiff_axes_size (&axes, "TC") > 1)
    series->warning = g_strdup (_ ("The number of pages does not fit the channels and time points "
                                   "that ImageJ noted, so they were taken as slices."));
  return TRUE;
}
