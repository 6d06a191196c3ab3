/* Writes TIFF with ImageJ's description, which most programs for microscopy understand. */
#include "io/formats/tiff/writer.h"

#include "io/calibration.h"
#include "io/conversions.h"
#include "io/formats/tiff/series.h"

#include <errno.h>

#define STRIP_SIZE (256 << 10)
/* Leaves room for directories, and for data that deflate makes larger, below 4 GiB. */
#define CLASSIC_LIMIT 4e9

typedef struct
{
  const LbSink *sink;
  int failure; /* the first errno */
  int samples; /* of a page's pixel */
  gsize n_pages;
} Writer;

static tmsize_t
read_back (thandle_t handle, void *to, tmsize_t count)
{
  return (tmsize_t) fread (to, 1, count, ((Writer *) handle)->sink->file);
}

static tmsize_t
write_bytes (thandle_t handle, void *data, tmsize_t count)
{
  Writer *writer = handle;
  tmsize_t written = (tmsize_t) fwrite (data, 1, count, writer->sink->file);
  if (written != count && writer->failure == 0)
    writer->failure = errno;
  return written;
}

static toff_t
seek (thandle_t handle, toff_t offset, int whence)
{
  Writer *writer = handle;
  if (fseeko (writer->sink->file, (off_t) offset, whence) == 0)
    return ftello (writer->sink->file);
  if (writer->failure == 0)
    writer->failure = errno;
  return (toff_t) -1;
}

static toff_t
get_size (thandle_t handle)
{
  toff_t position = seek (handle, 0, SEEK_CUR), size = seek (handle, 0, SEEK_END);
  seek (handle, position, SEEK_SET);
  return size;
}

static void
append_calibration (GString *text, const LbImageInfo *info)
{
  const LbGeometry *geometry = &info->geometry;
  g_string_append (text, "unit=");
  for (const char *c = g_str_equal (geometry->unit, "px") ? "pixel" : geometry->unit; *c != '\0';
       c = g_utf8_next_char (c))
    if (g_ascii_isprint (*c))
      g_string_append_c (text, *c);
    else
      g_string_append_printf (text, "\\u%04X", g_utf8_get_char (c));

  g_string_append (text, "\nspacing=");
  lb_append_number (text, geometry->spacing[2]);
  g_autofree char *line = lb_geometry_to_text (geometry);
  g_string_append_printf (text, "\n" LB_TIFF_GEOMETRY_KEY "=%s\n", line);
}

static char *
describe (const Writer *writer)
{
  const LbImageInfo *info = &writer->sink->image->info;
  int channels = info->channels / writer->samples;
  GString *text = g_string_new ("ImageJ=1.11a\n");
  g_string_append_printf (text, "images=%zu\n", writer->n_pages);
  if (channels > 1)
    g_string_append_printf (text, "channels=%d\nmode=composite\n", channels);
  if (info->extent.depth > 1)
    g_string_append_printf (text, "slices=%d\n", info->extent.depth);
  if (info->n_time_points > 1)
    g_string_append_printf (text, "frames=%d\n", info->n_time_points);
  if (channels > 1 || info->n_time_points > 1)
    g_string_append (text, "hyperstack=true\n");
  if (info->geometry.frame_interval > 0)
    {
      g_string_append (text, "finterval=");
      lb_append_number (text, info->geometry.frame_interval);
      g_string_append_c (text, '\n');
    }
  if (lb_geometry_is_calibrated (&info->geometry))
    append_calibration (text, info);
  return g_string_free (text, FALSE);
}

static void
set_sample_tags (TIFF *tiff, const Writer *writer)
{
  const LbImageInfo *info = &writer->sink->image->info;
  gboolean is_color = writer->samples == 3 && info->display.is_color;
  gboolean is_signed = info->type == LB_SAMPLE_INT8 || info->type == LB_SAMPLE_INT16
                       || info->type == LB_SAMPLE_INT32;
  TIFFSetField (tiff, TIFFTAG_SAMPLESPERPIXEL, writer->samples);
  TIFFSetField (tiff, TIFFTAG_BITSPERSAMPLE, (int) (8 * lb_sample_size (info->type)));
  TIFFSetField (tiff, TIFFTAG_SAMPLEFORMAT,
                lb_sample_is_float (info->type) ? SAMPLEFORMAT_IEEEFP
                : is_signed                     ? SAMPLEFORMAT_INT
                                                : SAMPLEFORMAT_UINT);
  TIFFSetField (tiff, TIFFTAG_PHOTOMETRIC,
                is_color                 ? PHOTOMETRIC_RGB
                : info->display.inverted ? PHOTOMETRIC_MINISWHITE
                                         : PHOTOMETRIC_MINISBLACK);
  TIFFSetField (tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  if (!is_color && writer->samples > 1)
    TIFFSetField (tiff, TIFFTAG_EXTRASAMPLES, writer->samples - 1, (guint16[LB_MAX_CHANNELS]){ 0 });
}

static void
set_tags (TIFF *tiff, const Writer *writer, gsize page, guint32 strip_rows)
{
  const LbImageInfo *info = &writer->sink->image->info;
  TIFFSetField (tiff, TIFFTAG_IMAGEWIDTH, info->extent.width);
  TIFFSetField (tiff, TIFFTAG_IMAGELENGTH, info->extent.height);
  TIFFSetField (tiff, TIFFTAG_ROWSPERSTRIP, strip_rows);
  set_sample_tags (tiff, writer);

  /* ImageJ takes the pages of an uncompressed stack to have no directories between them. */
  if (writer->sink->content == LB_CONTENT_LABELS || writer->n_pages > 1)
    {
      TIFFSetField (tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
      TIFFSetField (tiff, TIFFTAG_ZIPQUALITY, 1);
    }

  gboolean is_calibrated = lb_geometry_is_calibrated (&info->geometry);
  if (is_calibrated)
    {
      TIFFSetField (tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
      TIFFSetField (tiff, TIFFTAG_XRESOLUTION, 1 / info->geometry.spacing[0]);
      TIFFSetField (tiff, TIFFTAG_YRESOLUTION, 1 / info->geometry.spacing[1]);
    }
  if (page == 0 && (is_calibrated || writer->n_pages > 1))
    {
      g_autofree char *description = describe (writer);
      TIFFSetField (tiff, TIFFTAG_IMAGEDESCRIPTION, description);
    }
}

static gboolean
write_pages (TIFF *tiff, const Writer *writer, GError **error)
{
  const LbImage *image = writer->sink->image;
  gsize width = image->info.extent.width, height = image->info.extent.height;
  gsize size = lb_sample_size (image->info.type) * writer->samples;
  gsize channels = image->info.channels / writer->samples;
  gsize strip_rows = CLAMP (STRIP_SIZE / (width * size), 1, height);
  g_autofree guint8 *strip = lb_try_new (guint8, strip_rows * width * size, error);
  if (strip == NULL)
    return FALSE;

  for (gsize page = 0; page < writer->n_pages; page++)
    {
      set_tags (tiff, writer, page, strip_rows);
      for (gsize y = 0; y < height; y += strip_rows)
        {
          gsize count = MIN (strip_rows, height - y) * width;
          gsize first = (page / channels * height + y) * width * channels + page % channels;
          lb_copy_strided (strip, size, (const guint8 *) image->data + first * size,
                           channels * size, size, count);
          if (!lb_report (writer->sink->job, page * height + y, writer->n_pages * height, error)
              || TIFFWriteEncodedStrip (tiff, y / strip_rows, strip, (tmsize_t) (count * size)) < 0)
            return FALSE;
        }
      if (!TIFFWriteDirectory (tiff))
        return FALSE;
    }
  return TRUE;
}

gboolean
lb_tiff_write (const LbSink *sink, GError **error)
{
  const LbImageInfo *info = &sink->image->info;
  Writer writer = { sink, .samples = info->display.channels_apart ? 1 : info->channels };
  writer.n_pages =
      (gsize) info->extent.depth * info->n_time_points * (info->channels / writer.samples);
  gboolean is_big = lb_image_info_bytes (info) + 512.0 * writer.n_pages > CLASSIC_LIMIT;

  LbTiffLog log = { "" };
  g_autoptr (TIFFOpenOptions) options = lb_tiff_options_new (&log);
  g_autoptr (TIFF) tiff =
      TIFFClientOpenExt ("TIFF", is_big ? "w8" : "w", &writer, read_back, write_bytes, seek,
                         lb_tiff_close_nothing, get_size, NULL, NULL, options);
  GError *failure = NULL;
  if (tiff != NULL && write_pages (tiff, &writer, &failure) && writer.failure == 0)
    return TRUE;

  if (failure != NULL)
    g_propagate_error (error, failure);
  else if (writer.failure != 0)
    lb_fail_errno (error, writer.failure);
  else
    lb_fail (error, LB_ERROR_FORMAT, "%s", log.message);
  return FALSE;
}
