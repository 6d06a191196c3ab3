/* Reads one DICOM file: what its tags say of geometry, display and series. */
#include "io/helpers/scans/dicom.h"

#include "io/calibration.h"

#define REGION_UNIT_CM 3

char *
lb_dicom_text (const LbGdcmSet *set, guint32 tag)
{
  gsize size;
  const guint8 *value = lb_gdcm_value (set, tag, &size);
  return g_strstrip (g_strndup (value ? (const char *) value : "", size));
}

int
lb_dicom_numbers (const LbGdcmSet *set, guint32 tag, double *numbers, int most)
{
  /* Programs that ran in the wrong locale have written decimal commas. */
  g_autofree char *text = g_strdelimit (lb_dicom_text (set, tag), ",", '.');
  int count = 0;
  for (char *at = text, *end; at != NULL && count < most; count++)
    {
      double number = g_ascii_strtod (at + (*at == '\\'), &end);
      if (end == at + (*at == '\\') || !(fabs (number) < 1e30))
        break;
      numbers[count] = number;
      at = strchr (end, '\\');
    }
  return count;
}

double
lb_dicom_number (const LbGdcmSet *set, guint32 tag, double fallback)
{
  lb_dicom_numbers (set, tag, &fallback, 1);
  return fallback;
}

int
lb_dicom_short (const LbGdcmSet *set, guint32 tag, gsize index, int fallback)
{
  gsize size;
  const guint8 *value = lb_gdcm_value (set, tag, &size);
  return size / 2 > index ? (int) lb_read_uint (value + 2 * index, 2, G_BYTE_ORDER == G_BIG_ENDIAN)
                          : fallback;
}

static double
get_double (const LbGdcmSet *set, guint32 tag)
{
  gsize size;
  const guint8 *value = lb_gdcm_value (set, tag, &size);
  double number = 0;
  if (size == sizeof number)
    memcpy (&number, value, size);
  return number;
}

/* Enhanced files keep a frame's facts in a group of its own or a shared one; others, at the top. */
static const LbGdcmSet *
find_group (const LbGdcmSet *root, guint32 group, int frame)
{
  const LbGdcmSet *own = lb_gdcm_item (lb_gdcm_item (root, TAG_FRAME_GROUPS, frame), group, 0);
  const LbGdcmSet *shared = lb_gdcm_item (lb_gdcm_item (root, TAG_SHARED_GROUPS, 0), group, 0);
  return own ? own : shared ? shared : root;
}

static gboolean
take_spacing (double x, double y, LbGeometry *geometry)
{
  LbGeometry spaced = *geometry;
  if (!lb_geometry_set_spacing (&spaced, 0, x) || !lb_geometry_set_spacing (&spaced, 1, y))
    return FALSE;
  *geometry = spaced;
  return TRUE;
}

/* DICOM gives the distance between rows first. */
static gboolean
read_pixel_spacing (const LbGdcmSet *set, guint32 tag, LbGeometry *geometry)
{
  double distances[2];
  int count = lb_dicom_numbers (set, tag, distances, 2);
  return count > 0 && take_spacing (distances[count - 1], distances[0], geometry);
}

/* Several regions have several scales, so no one of them holds for the image. */
static gboolean
read_ultrasound_spacing (const LbGdcmSet *root, LbGeometry *geometry)
{
  const LbGdcmSet *region = lb_gdcm_item (root, TAG_ULTRASOUND_REGIONS, 0);
  return lb_gdcm_item (root, TAG_ULTRASOUND_REGIONS, 1) == NULL
         && lb_dicom_short (region, TAG_REGION_UNITS_X, 0, 0) == REGION_UNIT_CM
         && lb_dicom_short (region, TAG_REGION_UNITS_Y, 0, 0) == REGION_UNIT_CM
         && take_spacing (10 * fabs (get_double (region, TAG_REGION_DELTA_X)),
                          10 * fabs (get_double (region, TAG_REGION_DELTA_Y)), geometry);
}

static void
read_geometry (const LbGdcmSet *root, LbGeometry *geometry)
{
  double axes[6];
  if (lb_dicom_numbers (find_group (root, TAG_ORIENTATION_GROUP, 0), TAG_ORIENTATION, axes, 6) == 6)
    geometry->has_orientation = lb_geometry_set_step (geometry, 0, axes)
                                && lb_geometry_set_step (geometry, 1, axes + 3)
                                && lb_geometry_complete_axes (geometry);
  if (!geometry->has_orientation)
    *geometry = (LbGeometry) LB_GEOMETRY_INIT;
  take_spacing (1, 1, geometry);

  const LbGdcmSet *measures = find_group (root, TAG_MEASURES_GROUP, 0);
  if (read_pixel_spacing (measures, TAG_PIXEL_SPACING, geometry)
      || read_pixel_spacing (root, TAG_IMAGER_PIXEL_SPACING, geometry)
      || read_pixel_spacing (root, TAG_SCANNED_PIXEL_SPACING, geometry)
      || read_ultrasound_spacing (root, geometry))
    lb_geometry_set_unit (geometry, "mm");

  /* The slices' positions overrule these. */
  double between = lb_dicom_number (root, TAG_SPACING_BETWEEN_SLICES,
                                    lb_dicom_number (measures, TAG_SLICE_THICKNESS, 0));
  if (!lb_geometry_set_spacing (
          geometry, 2, fabs (lb_dicom_number (measures, TAG_SPACING_BETWEEN_SLICES, between))))
    geometry->spacing[2] = 0;
  geometry->frame_interval = fabs (lb_dicom_number (root, TAG_FRAME_TIME, 0)) / 1000;
}

static void
read_display (const LbGdcmSet *root, LbImageInfo *info)
{
  g_autofree char *modality = lb_dicom_text (root, TAG_MODALITY);
  const LbGdcmSet *window = find_group (root, TAG_WINDOW_GROUP, 0);
  double center = lb_dicom_number (window, TAG_WINDOW_CENTER, NAN);
  double width = lb_dicom_number (window, TAG_WINDOW_WIDTH, 0);
  if (info->channels > 1 || info->display.is_indexed)
    return;

  info->display.is_ct = g_str_equal (modality, "CT");
  info->display.has_window = isfinite (center) && width > 0;
  if (info->display.has_window)
    {
      info->display.window_low = center - width / 2;
      info->display.window_high = center + width / 2;
    }
}

static char *
to_utf8 (const LbGdcmSet *root, const char *text)
{
  static const char *const sets[][2] = {
    { "IR 101", "ISO-8859-2" }, { "IR 144", "ISO-8859-5" }, { "IR 127", "ISO-8859-6" },
    { "IR 126", "ISO-8859-7" }, { "IR 138", "ISO-8859-8" }, { "IR 148", "ISO-8859-9" },
    { "IR 87", "ISO-2022-JP" }, { "GB", "GB18030" },
  };
  g_autofree char *declared = lb_dicom_text (root, TAG_CHARACTER_SET);
  const char *from = g_utf8_validate (text, -1, NULL) ? "UTF-8" : "ISO-8859-1";
  for (gsize i = 0; i < G_N_ELEMENTS (sets); i++)
    if (strstr (declared, sets[i][0]) != NULL)
      from = sets[i][1];

  char *converted = g_convert (text, -1, "UTF-8", from, NULL, NULL, NULL);
  return converted ? converted : g_utf8_make_valid (text, -1);
}

static int
get_integer (const LbGdcmSet *set, guint32 tag)
{
  double number = lb_dicom_number (set, tag, 0);
  return (int) CLAMP (number, G_MININT, G_MAXINT);
}

static void
read_series (const LbGdcmSet *root, LbHelperReply *reply)
{
  g_autofree char *uid = lb_dicom_text (root, TAG_SERIES_UID);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, uid, -1);
  g_strlcpy (reply->series, digest, sizeof reply->series);
  reply->instance = get_integer (root, TAG_INSTANCE_NUMBER);

  g_autofree char *modality = lb_dicom_text (root, TAG_MODALITY);
  g_autofree char *description = lb_dicom_text (root, TAG_SERIES_DESCRIPTION);
  g_autofree char *title =
      g_strdup_printf ("%d: %s %s", get_integer (root, TAG_SERIES_NUMBER), modality, description);
  g_autofree char *text = to_utf8 (root, g_strchomp (title));
  g_strlcpy (reply->title, g_strdelimit (text, "\t\r\n\033", ' '), sizeof reply->title);
}

static LbHelperPlane *
read_planes (const LbGdcmSet *root, const LbImageInfo *info)
{
  int count = info->extent.depth;
  g_autofree double *offsets = g_new (double, count);
  gboolean has_offsets = lb_dicom_numbers (root, TAG_FRAME_OFFSETS, offsets, count) == count;
  gboolean is_grey = info->channels == 1 && !info->display.is_indexed;

  LbHelperPlane *planes = g_new0 (LbHelperPlane, count);
  for (int frame = 0; frame < count; frame++)
    {
      LbHelperPlane *plane = &planes[frame];
      const LbGdcmSet *place = find_group (root, TAG_POSITION_GROUP, frame);
      plane->has_position = lb_dicom_numbers (place, TAG_POSITION, plane->position, 3) == 3
                            && (place != root || frame == 0 || has_offsets);
      for (int i = 0; place == root && has_offsets && i < 3; i++)
        plane->position[i] += (offsets[frame] - offsets[0]) * info->geometry.direction[2][i];

      const LbGdcmSet *rescale = is_grey ? find_group (root, TAG_RESCALE_GROUP, frame) : NULL;
      double slope = lb_dicom_number (rescale, TAG_RESCALE_SLOPE, 1);
      plane->rescale = (LbRescale){ slope != 0 ? slope : 1,
                                    lb_dicom_number (rescale, TAG_RESCALE_INTERCEPT, 0) };
    }
  return planes;
}

gboolean
lb_helper_read (const char *path, gboolean wants_samples, LbHelperReply *reply)
{
  gboolean is_truncated;
  g_autoptr (LbGdcmFile) file = lb_gdcm_open (path, wants_samples, &is_truncated);
  if (file == NULL)
    return lb_helper_refuse (reply, is_truncated ? LB_HELPER_TRUNCATED : LB_HELPER_DAMAGED, NULL);

  LbGdcmLayout layout;
  const LbGdcmSet *root = lb_gdcm_root (file);
  if (!lb_dicom_describe_pixels (file, &layout, reply))
    return FALSE;
  read_geometry (root, &reply->info.geometry);
  read_display (root, &reply->info);
  read_series (root, reply);

  gsize palette_size = lb_helper_palette_size (&reply->info);
  g_autofree guint8 *palette = g_malloc0 (palette_size);
  if (palette != NULL && !lb_dicom_read_palette (root, &layout, palette))
    return lb_helper_refuse (reply, LB_HELPER_DAMAGED, "PALETTE COLOR");
  g_autofree guint8 *samples =
      wants_samples ? lb_dicom_read_pixels (file, layout, lb_file_size (path), reply) : NULL;
  if (wants_samples && samples == NULL)
    return FALSE;

  g_autofree LbHelperPlane *planes = read_planes (root, &reply->info);
  reply->n_planes = reply->info.extent.depth;
  return lb_helper_accept (reply) && lb_helper_send (planes, reply->n_planes * sizeof *planes)
         && (!wants_samples
             || (lb_helper_send (palette, palette_size)
                 && lb_helper_send (samples, lb_image_info_bytes (&reply->info))));
}
