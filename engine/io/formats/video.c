/* Video, which an optional helper decodes through FFmpeg's libraries: each frame is a time point.
 */
#include "io/helper-client.h"

#define TRANSPORT_PACKET_SIZE 188

/* HEIF, AVIF and Canon's raw pictures use MP4's container too. */
static gboolean
is_mp4 (const guint8 *data, gsize size)
{
  static const char *const stills[] = { "ftypavif", "ftyphei", "ftypmif1", "ftypcrx" };
  static const char *const boxes[] = { "ftyp", "moov", "mdat", "wide" };
  for (gsize i = 0; i < G_N_ELEMENTS (stills); i++)
    if (lb_has_magic (data, size, 4, stills[i], strlen (stills[i])))
      return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (boxes); i++)
    if (lb_has_magic (data, size, 4, boxes[i], 4) && (data[0] == 0 || i == 2))
      return TRUE;
  return FALSE;
}

/* Each packet starts with a G. A camcorder puts a time of four bytes before it. */
static gboolean
is_transport_stream (const guint8 *data, gsize size, gsize gap)
{
  for (gsize i = 0; i < 8; i++)
    if (!lb_has_magic (data, size, gap + i * (TRANSPORT_PACKET_SIZE + gap), "G", 1))
      return FALSE;
  return data[gap + 1] == 0x40;
}

static gboolean
is_avi (const guint8 *data, gsize size)
{
  return lb_has_magic (data, size, 0, "RIFF", 4) && lb_has_magic (data, size, 8, "AVI ", 4);
}

static gboolean
sniff (const guint8 *data, gsize size)
{
  return is_mp4 (data, size) || is_avi (data, size)
         || lb_has_magic (data, size, 0, "\x1a\x45\xdf\xa3", 4) /* Matroska and WebM */
         || lb_has_magic (data, size, 0, "\0\0\1\xba", 4)       /* MPEG */
         || lb_has_magic (data, size, 0, "\x30\x26\xb2\x75", 4) /* Windows Media */
         || is_transport_stream (data, size, 0) || is_transport_stream (data, size, 4);
}

static gboolean
check (const LbSource *source, GError **error)
{
  g_autofree char *program = lb_helper_find ("video");
  if (program == NULL)
    {
      g_set_error (
          error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
          _ ("Video needs the optional reader levelbrush-read-video, which is built where "
             "FFmpeg’s libraries are installed. Or save the frames as numbered images, and "
             "open their folder"));
      return FALSE;
    }
  return !is_avi (source->start, source->size)
         || lb_read_uint (source->start + 4, 4, FALSE) <= source->size || lb_fail_truncated (error);
}

/* A frame that depends on one before the file's start has a packet, yet no picture. */
static LbImage *
receive_frames (LbHelper *helper, LbImageInfo info, LbJob *job, GError **error)
{
  guint8 *samples, has_frame = TRUE;
  g_autoptr (LbImage) image = lb_image_alloc (&info, (gpointer *) &samples, error);
  if (image == NULL)
    return NULL;

  int most = info.n_time_points;
  gsize size = lb_image_info_bytes (&info) / most;
  for (info.n_time_points = 0; info.n_time_points < most; info.n_time_points++)
    {
      if (!lb_helper_receive (helper, &has_frame, 1, error))
        return NULL;
      if (!has_frame)
        break;
      if (!lb_helper_receive (helper, samples + info.n_time_points * size, size, error)
          || !lb_report (job, info.n_time_points, most, error))
        return NULL;
    }
  if (!lb_image_info_check (&info, error))
    return NULL;

  if (info.n_time_points < most)
    lb_warn (job, _ ("Frames that could not be decoded (%d of %d) were left out."),
             most - info.n_time_points, most);
  g_autoptr (GBytes) bytes = g_bytes_new_from_bytes (image->bytes, 0, info.n_time_points * size);
  return lb_image_wrap (&info, bytes);
}

static LbImage *
read_video (const LbSource *source, GError **error)
{
  g_autoptr (LbHelper) helper =
      check (source, error) ? lb_helper_start_source ("video", _ ("video"), source, error) : NULL;
  LbHelperReply reply;
  if (helper == NULL || !lb_helper_next (helper, &reply, error))
    return NULL;
  if (reply.has_uneven_times)
    lb_warn (source->job,
             _ ("The frames are unevenly spaced in time; their mean interval was taken."));
  return receive_frames (helper, reply.info, source->job, error);
}

static gboolean
describe (const LbSource *source, LbImageInfo *info, GError **error)
{
  return check (source, error)
         && lb_helper_describe_image ("video", _ ("video"), source, info, error);
}

const LbFormat lb_format_video = { sniff, read_video, .describe = describe };
