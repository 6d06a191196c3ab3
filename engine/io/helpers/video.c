/* Reads video through FFmpeg's libraries.
 *
 * The reply counts the packets, which the frames cannot outnumber. Each frame follows a byte of 1,
 * and a byte of 0 ends them early. */
#include "io/helpers/helper.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

/* Not playlists, which would open other files and addresses. */
#define CONTAINERS "mov,avi,matroska,mpeg,mpegts,asf"
/* Scalers write beyond a row's end. */
#define ROW_MARGIN 128

typedef struct
{
  LbHelperReply *reply;
  AVFormatContext *file;
  AVStream *stream;
  AVCodecContext *decoder;
  AVPacket *packet;
  AVFrame *frame;
  struct SwsContext *scaler;
  enum AVPixelFormat format; /* that we send */
  LbImageInfo stored;        /* of one frame, before it is turned */
  int orientation;
} Video;

static gboolean has_ended_early;

static void
clear_video (Video *video)
{
  sws_freeContext (video->scaler);
  av_frame_free (&video->frame);
  av_packet_free (&video->packet);
  avcodec_free_context (&video->decoder);
  avformat_close_input (&video->file);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Video, clear_video)

/* Demuxers tell only the log that a file was cut off. */
static void
on_log (void *context, int level, const char *format, va_list arguments)
{
  has_ended_early |=
      level <= AV_LOG_ERROR && (strstr (format, "prematurely") || strstr (format, "partial file"));
}

static gboolean
refuse (Video *video, int code)
{
  LbHelperStatus status = code == AVERROR (ENOMEM)       ? LB_HELPER_NO_MEMORY
                          : code == AVERROR_PATCHWELCOME ? LB_HELPER_UNSUPPORTED
                                                         : LB_HELPER_DAMAGED;
  return lb_helper_refuse (video->reply, status, av_err2str (code));
}

static gboolean
open_file (Video *video, const char *path)
{
  AVDictionary *options = NULL;
  g_autofree char *address = g_strconcat ("file:", path, NULL);
  av_dict_set (&options, "protocol_whitelist", "file", 0);
  av_dict_set (&options, "format_whitelist", CONTAINERS, 0);
  avformat_close_input (&video->file);
  int code = avformat_open_input (&video->file, address, NULL, &options);
  av_dict_free (&options);
  if (code < 0 || (code = avformat_find_stream_info (video->file, NULL)) < 0)
    return refuse (video, code);

  int index = av_find_best_stream (video->file, AVMEDIA_TYPE_VIDEO, -1, -1, NULL, 0);
  if (index < 0 || video->file->streams[index]->disposition & AV_DISPOSITION_ATTACHED_PIC)
    return lb_helper_refuse (video->reply, LB_HELPER_NO_IMAGE, NULL);
  video->stream = video->file->streams[index];
  return TRUE;
}

static gboolean
open_decoder (Video *video)
{
  const AVCodecParameters *parameters = video->stream->codecpar;
  const AVCodec *codec = avcodec_find_decoder (parameters->codec_id);
  if (codec == NULL)
    {
      g_autofree char *detail =
          g_strconcat ("FFmpeg has no decoder for ", av_fourcc2str (parameters->codec_tag), NULL);
      return lb_helper_refuse (video->reply, LB_HELPER_UNSUPPORTED, detail);
    }

  video->decoder = avcodec_alloc_context3 (codec);
  int code = video->decoder ? avcodec_parameters_to_context (video->decoder, parameters)
                            : AVERROR (ENOMEM);
  if (code < 0)
    return refuse (video, code);
  video->decoder->thread_count = 0;
  code = avcodec_open2 (video->decoder, codec, NULL);
  return code >= 0 || refuse (video, code);
}

/* As EXIF numbers it. Phones store a film as the sensor saw it. */
static int
find_orientation (const AVStream *stream)
{
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 15, 100)
  const AVPacketSideData *side =
      av_packet_side_data_get (stream->codecpar->coded_side_data,
                               stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  const gint32 *matrix = side ? (const gint32 *) side->data : NULL;
#else
  const gint32 *matrix =
      (const gint32 *) av_stream_get_side_data (stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
  if (matrix == NULL)
    return 1;
  if (matrix[0] == 0 && matrix[4] == 0)
    return matrix[1] > 0 ? (matrix[3] > 0 ? 5 : 6) : (matrix[3] > 0 ? 8 : 7);
  return matrix[0] > 0 ? (matrix[4] > 0 ? 1 : 4) : (matrix[4] > 0 ? 2 : 3);
}

static gboolean
describe_frame (Video *video)
{
  const AVCodecParameters *parameters = video->stream->codecpar;
  const AVPixFmtDescriptor *pixel = av_pix_fmt_desc_get (parameters->format);
  const AVCodecDescriptor *codec = avcodec_descriptor_get (parameters->codec_id);
  if (pixel == NULL)
    return lb_helper_refuse (video->reply, LB_HELPER_DAMAGED, NULL);

  gboolean is_grey = pixel->nb_components <= 2 && !(pixel->flags & AV_PIX_FMT_FLAG_PAL);
  gboolean is_deep = pixel->comp[0].depth > 8;
  video->format = is_grey ? (is_deep ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_GRAY8)
                          : (is_deep ? AV_PIX_FMT_RGB48 : AV_PIX_FMT_RGB24);
  /* A camera's 10 or 12 bits of grey keep their values, as in any other format. */
  if (pixel->nb_components == 1 && is_deep && pixel->comp[0].depth < 16 && pixel->comp[0].shift == 0
      && ((pixel->flags & AV_PIX_FMT_FLAG_BE) != 0) == (G_BYTE_ORDER == G_BIG_ENDIAN))
    video->format = parameters->format;

  video->stored = lb_image_info ((LbExtent){ parameters->width, parameters->height, 1 },
                                 is_grey ? 1 : 3, is_deep ? LB_SAMPLE_UINT16 : LB_SAMPLE_UINT8);
  video->stored.display.is_lossy = codec != NULL && codec->props & AV_CODEC_PROP_LOSSY;
  video->orientation = find_orientation (video->stream);
  video->reply->info = lb_upright_info (&video->stored, video->orientation);
  return TRUE;
}

static int
by_time (gconstpointer a, gconstpointer b)
{
  gint64 p = *(const gint64 *) a, q = *(const gint64 *) b;
  return (p > q) - (p < q);
}

static void
find_interval (Video *video, GArray *times)
{
  LbImageInfo *info = &video->reply->info;
  AVRational rate = av_guess_frame_rate (video->file, video->stream, NULL);
  info->geometry.frame_interval = rate.num > 0 ? av_q2d (av_inv_q (rate)) : 0;
  if (times->len < 2 || times->len < (guint) info->n_time_points)
    return;

  g_array_sort (times, by_time);
  const gint64 *time = (const gint64 *) times->data;
  double tick = av_q2d (video->stream->time_base), span = (double) time[times->len - 1] - time[0];
  double mean = span / (times->len - 1);
  for (guint i = 1; i < times->len; i++)
    video->reply->has_uneven_times |= fabs ((double) time[i] - time[i - 1] - mean) > 0.5 * mean;

  /* The stated rate is exact where the times are rounded. */
  if (fabs (info->geometry.frame_interval / tick - mean) * (times->len - 1) > 1)
    info->geometry.frame_interval = mean * tick;
}

static gboolean
count_frames (Video *video)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gint64));
  int code, *count = &video->reply->info.n_time_points;
  for (*count = 0; (code = av_read_frame (video->file, video->packet)) >= 0;
       av_packet_unref (video->packet))
    {
      const AVPacket *packet = video->packet;
      if (packet->stream_index != video->stream->index || packet->flags & AV_PKT_FLAG_DISCARD
          || packet->size == 0)
        continue;
      has_ended_early |= (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
      if (++*count > LB_MAX_SIDE)
        return lb_helper_refuse (video->reply, LB_HELPER_UNSUPPORTED, "more than 1048576 frames");
      if (packet->pts != AV_NOPTS_VALUE)
        g_array_append_val (times, packet->pts);
    }
  if (has_ended_early)
    return lb_helper_refuse (video->reply, LB_HELPER_TRUNCATED, NULL);
  find_interval (video, times);
  return code == AVERROR_EOF || refuse (video, code);
}

static gboolean
send_frame (Video *video)
{
  const AVFrame *frame = video->frame;
  LbExtent extent = video->stored.extent;
  if (frame->width != extent.width || frame->height != extent.height
      || frame->decode_error_flags != 0)
    return FALSE;
  video->scaler = sws_getCachedContext (
      video->scaler, extent.width, extent.height, frame->format, extent.width, extent.height,
      video->format, SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT, NULL, NULL, NULL);
  if (video->scaler == NULL)
    return FALSE;
  const AVPixFmtDescriptor *pixel = av_pix_fmt_desc_get (frame->format);
  if (video->stored.channels == 3)
    sws_setColorspaceDetails (video->scaler, sws_getCoefficients (frame->colorspace),
                              frame->color_range == AVCOL_RANGE_JPEG
                                  || g_str_has_prefix (pixel->name, "yuvj"),
                              sws_getCoefficients (SWS_CS_DEFAULT), TRUE, 0, 1 << 16, 1 << 16);

  guint8 *samples;
  gsize row = lb_image_info_bytes (&video->stored) / extent.height;
  gsize stride = LB_CEIL_DIV (row, ROW_MARGIN) * ROW_MARGIN + ROW_MARGIN;
  g_autoptr (LbImage) stored = lb_image_alloc (&video->stored, (gpointer *) &samples, NULL);
  guint8 *padded = stored ? lb_pixels_alloc (stride * extent.height, NULL) : NULL;
  if (padded == NULL)
    return FALSE;
  sws_scale (video->scaler, (const guint8 *const *) frame->data, frame->linesize, 0, extent.height,
             (guint8 *[4]){ padded }, (int[4]){ (int) stride });
  lb_copy_strided (samples, row, padded, stride, row, extent.height);
  lb_pixels_free (padded);

  g_autoptr (LbImage) upright = lb_turn_upright (stored, video->orientation, NULL);
  return upright != NULL && lb_helper_send (&(guint8){ 1 }, 1)
         && lb_helper_send (upright->data, row * extent.height);
}

static gboolean
send_frames (Video *video)
{
  for (gboolean is_last = FALSE; !is_last; av_packet_unref (video->packet))
    {
      is_last = av_read_frame (video->file, video->packet) < 0;
      if (!is_last
          && (video->packet->stream_index != video->stream->index || video->packet->size == 0))
        continue;

      int code = avcodec_send_packet (video->decoder, is_last ? NULL : video->packet);
      while (code >= 0 && (code = avcodec_receive_frame (video->decoder, video->frame)) >= 0)
        if (!send_frame (video))
          return FALSE;
      if (code != AVERROR (EAGAIN) && code != AVERROR_EOF)
        return FALSE;
    }
  return lb_helper_send (&(guint8){ 0 }, 1);
}

gboolean
lb_helper_read (const char *path, gboolean wants_samples, LbHelperReply *reply)
{
  g_auto (Video) video = { reply, .packet = av_packet_alloc (), .frame = av_frame_alloc () };
  has_ended_early = FALSE;
  av_log_set_callback (on_log);
  if (!open_file (&video, path) || !open_decoder (&video) || !describe_frame (&video)
      || !count_frames (&video) || !lb_helper_check (reply, 0, 0))
    return FALSE;

  /* Not every container can seek back to its very start. */
  if (!wants_samples)
    return lb_helper_accept (reply);
  return open_file (&video, path) && lb_helper_accept (reply) && send_frames (&video);
}
