/* Reads one DICOM file: what its tags say of display and series, then its frames and pixels. */
#include "io/helpers/scans/dicom.h"

static void
read_display (const LbGdcmSet *root, LbImageInfo *info)
{
  const LbGdcmSet *window = lb_dicom_group (root, TAG_WINDOW_GROUP, 0);
  double center = lb_dicom_number (window, TAG_WINDOW_CENTER, NAN);
  double width = lb_dicom_number (window, TAG_WINDOW_WIDTH, 0);
  info->display.is_lossy = lb_dicom_is_one_of (root, TAG_LOSSY, "01");
  if (info->channels > 1 || info->display.is_indexed)
    return;

  info->display.is_ct = lb_dicom_is_one_of (root, TAG_MODALITY, "CT");
  info->display.has_window = isfinite (center) && width > 0;
  if (info->display.has_window)
    {
      info->display.window_low = center - width / 2;
      info->display.window_high = center + width / 2;
    }
}

static void
read_title (const LbGdcmSet *root, char *title, gsize size)
{
  static const guint32 tags[] = { TAG_MODALITY, TAG_SERIES_DESCRIPTION, TAG_IMAGE_LATERALITY,
                                  TAG_VIEW_POSITION };
  g_autoptr (GString) text = g_string_new (NULL);
  g_string_printf (text, "%d:", lb_dicom_integer (root, TAG_SERIES_NUMBER));
  for (gsize i = 0; i < G_N_ELEMENTS (tags); i++)
    {
      g_autofree char *stored = lb_dicom_text (root, tags[i]);
      g_autofree char *part = lb_dicom_decode (root, stored);
      if (*part != '\0')
        g_string_append_printf (text, " %s", part);
    }
  g_strlcpy (title, g_strdelimit (text->str, "\t\r\n\033", ' '), size);
}

static void
digest_uid (const char *uid, char digest[17])
{
  g_autofree char *whole = g_compute_checksum_for_string (G_CHECKSUM_SHA256, uid, -1);
  g_strlcpy (digest, whole, 17);
}

static void
read_header (const LbGdcmSet *root, LbDicomHeader *header)
{
  g_autofree char *series = lb_dicom_text (root, TAG_SERIES_UID);
  g_autofree char *identity = lb_dicom_text (root, TAG_INSTANCE_UID);
  digest_uid (series, header->series);
  if (*identity != '\0')
    digest_uid (identity, header->identity);
  read_title (root, header->title, sizeof header->title);
  header->instance = lb_dicom_integer (root, TAG_INSTANCE_NUMBER);
  header->is_segmentation = lb_dicom_is_one_of (root, TAG_MODALITY, "SEG");
  header->may_interleave = lb_dicom_is_one_of (root, TAG_MODALITY, "MR");

  g_autofree char *type = lb_dicom_text (root, TAG_IMAGE_TYPE);
  if (strstr (type, "MOSAIC") != NULL)
    header->doubts |= LB_DICOM_MOSAIC;
}

gboolean
lb_helper_read (const char *path, gboolean wants_samples, LbHelperReply *reply)
{
  gboolean is_truncated;
  g_autoptr (LbGdcmFile) file = lb_gdcm_open (path, wants_samples, &is_truncated);
  if (file == NULL)
    return lb_helper_refuse (reply, is_truncated ? LB_HELPER_TRUNCATED : LB_HELPER_DAMAGED, NULL);

  /* Even deflated, a frame takes a byte. */
  LbGdcmLayout layout;
  const LbGdcmSet *root = lb_gdcm_root (file);
  if (!lb_dicom_describe_pixels (file, &layout, reply)
      || !lb_helper_check (reply, layout.frames, lb_file_size (path)))
    return FALSE;

  LbDisplayHints *display = &reply->info.display;
  g_autofree guint8 *palette = g_malloc0 (lb_helper_palette_size (&reply->info));
  if (palette != NULL && !lb_dicom_read_palette (root, &layout, palette))
    return lb_helper_refuse (reply, LB_HELPER_DAMAGED, "PALETTE COLOR");
  if (palette != NULL && lb_dicom_palette_is_ramp (root, &layout, palette, &display->inverted))
    display->is_indexed = FALSE;
  read_display (root, &reply->info);

  g_autofree guint8 *samples =
      wants_samples ? lb_dicom_read_pixels (file, layout, lb_file_size (path), reply) : NULL;
  if (wants_samples && samples == NULL)
    return FALSE;

  /* The engine compares these byte by byte, padding too. */
  LbDicomHeader header;
  memset (&header, 0, sizeof header);
  read_header (root, &header);
  g_autofree LbDicomFrame *frames = lb_helper_alloc (reply, layout.frames * sizeof *frames);
  if (frames == NULL || !lb_dicom_read_frames (root, frames, layout.frames, &header))
    return lb_helper_refuse (reply, LB_HELPER_NO_MEMORY, NULL);
  for (int i = 0; (layout.samples > 1 || display->is_indexed) && i < layout.frames; i++)
    frames[i].rescale = (LbRescale){ 1, 0 };

  return lb_helper_accept (reply) && lb_helper_send (&header, sizeof header)
         && lb_helper_send (frames, layout.frames * sizeof *frames)
         && (!wants_samples
             || (lb_helper_send (palette, lb_helper_palette_size (&reply->info))
                 && lb_helper_send (samples, lb_image_info_bytes (&reply->info))));
}
