/* PNG, through libpng. Gamma and colour profiles are not applied. */
#include "core/palette.h"
#include "io/calibration.h"
#include "io/color-map.h"
#include "io/conversions.h"
#include "io/format.h"
#include "io/label-colors.h"
#include "io/pixel-size.h"

#include <errno.h>
#include <png.h>
#include <zlib.h>

#define GEOMETRY_KEY "Levelbrush geometry"
#define ROWS_PER_REPORT 256

/* libpng fails by longjmp, so whatever must be freed lives here, outside the jumping function. */
typedef struct
{
  png_structp png;
  png_infop header;
  GError *error;
  const LbSource *source;
  LbImageInfo info; /* as stored */
  gboolean keeps_alpha;
  LbImage *image;
  const LbSink *sink;
} Codec;

static void
on_error (png_structp png, const char *message)
{
  Codec *codec = png_get_error_ptr (png);
  if (codec->error == NULL)
    lb_fail_damaged (&codec->error, "PNG", message);
  png_longjmp (png, 1);
}

static void
on_warning (png_structp png, const char *message)
{
}

/* For steps that have set codec->error themselves. */
static void
require (Codec *codec, gboolean succeeded)
{
  if (!succeeded)
    png_longjmp (codec->png, 1);
}

static gboolean
sniff (const guint8 *data, gsize size)
{
  return lb_has_magic (data, size, 0, "\x89PNG", 4);
}

static void
read_bytes (png_structp png, png_bytep to, size_t count)
{
  Codec *codec = png_get_io_ptr (png);
  require (codec,
           fread (to, 1, count, codec->source->file) == count || lb_fail_truncated (&codec->error));
}

static void
read_geometry (Codec *codec, LbGeometry *geometry)
{
  png_uint_32 x, y;
  png_charp width, height;
  int unit;
  if (png_get_pHYs (codec->png, codec->header, &x, &y, &unit) && unit == PNG_RESOLUTION_METER
      && x > 0 && y > 0)
    lb_geometry_consider_resolution (geometry, (double[]){ x * 0.0254, y * 0.0254 }, TRUE);
  if (png_get_sCAL_s (codec->png, codec->header, &unit, &width, &height) && unit == PNG_SCALE_METER)
    lb_geometry_set_pixel_meters (geometry, g_ascii_strtod (width, NULL),
                                  g_ascii_strtod (height, NULL));

  png_textp texts;
  int count = png_get_text (codec->png, codec->header, &texts, NULL);
  for (int i = 0; i < count; i++)
    if (g_str_equal (texts[i].key, GEOMETRY_KEY) && texts[i].text != NULL)
      lb_geometry_parse (geometry, texts[i].text);
}

static void
decode_header (Codec *codec)
{
  png_structp png = codec->png;
  png_infop header = codec->header;
  png_set_read_fn (png, codec, read_bytes);
  png_set_user_limits (png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_read_info (png, header);

  int kind = png_get_color_type (png, header), bits = png_get_bit_depth (png, header);
  gboolean is_indexed = kind == PNG_COLOR_TYPE_PALETTE;
  LbExtent extent = { png_get_image_width (png, header), png_get_image_height (png, header), 1 };
  LbImageInfo info = lb_image_info (extent, !is_indexed && kind & PNG_COLOR_MASK_COLOR ? 3 : 1,
                                    bits == 16 ? LB_SAMPLE_UINT16 : LB_SAMPLE_UINT8);
  info.display.is_indexed = is_indexed;
  read_geometry (codec, &info.geometry);
  double stored = (double) png_get_rowbytes (png, header) * extent.height / LB_DEFLATE_RATIO;
  require (codec, lb_source_check (codec->source, &info, stored, &codec->error));
  codec->info = info;
}

static void
decode (Codec *codec)
{
  png_structp png = codec->png;
  png_infop header = codec->header;
  decode_header (codec);
  LbImageInfo info = codec->info;
  LbExtent extent = info.extent;
  if (info.display.is_indexed)
    png_set_packing (png);
  else if (png_get_bit_depth (png, header) < 8)
    png_set_expand_gray_1_2_4_to_8 (png);
  if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
    png_set_swap (png);
  codec->keeps_alpha = codec->source->wants_labels && info.type == LB_SAMPLE_UINT8
                       && png_get_color_type (png, header) & PNG_COLOR_MASK_ALPHA;
  info.channels += codec->keeps_alpha;
  if (!codec->keeps_alpha)
    png_set_strip_alpha (png);
  gsize rows = (gsize) png_set_interlace_handling (png) * extent.height;
  png_read_update_info (png, header);

  guint8 *samples;
  codec->image = lb_image_alloc (&info, (gpointer *) &samples, &codec->error);
  require (codec, codec->image != NULL);
  gsize row_size = lb_image_info_bytes (&info) / extent.height;
  for (gsize row = 0; row < rows; row++)
    {
      if (row % ROWS_PER_REPORT == 0)
        require (codec, lb_report (codec->source->job, row, rows, &codec->error));
      png_read_row (png, samples + row % extent.height * row_size, NULL);
    }
  png_read_end (png, header);
}

static gboolean
attempt (Codec *codec, void (*work) (Codec *))
{
  if (codec->header == NULL)
    return lb_fail_errno (&codec->error, ENOMEM);
  if (setjmp (png_jmpbuf (codec->png)))
    return FALSE;
  work (codec);
  return TRUE;
}

static int
get_orientation (Codec *codec)
{
  png_uint_32 exif_size = 0;
  png_bytep exif = NULL;
  png_get_eXIf_1 (codec->png, codec->header, &exif_size, &exif);
  return lb_exif_orientation (exif, exif_size);
}

/* Returns how many entries the file has. */
static int
get_palette (Codec *codec, guint8 palette[3 * PNG_MAX_PALETTE_LENGTH])
{
  png_color *entries;
  int count = 0;
  if (png_get_PLTE (codec->png, codec->header, &entries, &count))
    memcpy (palette, entries, count * sizeof *entries);
  return count;
}

static LbImage *
as_shown (Codec *codec, GError **error)
{
  g_autoptr (LbImage) upright = lb_turn_upright (codec->image, get_orientation (codec), error);
  if (upright != NULL && codec->keeps_alpha)
    return lb_flatten_painted_layer (upright, codec->source->job, error);
  if (upright == NULL || !upright->info.display.is_indexed)
    return g_steal_pointer (&upright);

  guint8 palette[3 * PNG_MAX_PALETTE_LENGTH] = { 0 };
  int count = get_palette (codec, palette);
  return lb_apply_color_map (upright, palette, count, codec->source->wants_labels, error);
}

static gboolean
describe (const LbSource *source, LbImageInfo *info, GError **error)
{
  Codec codec = { .source = source };
  codec.png = png_create_read_struct (PNG_LIBPNG_VER_STRING, &codec, on_error, on_warning);
  codec.header = png_create_info_struct (codec.png);

  gboolean has_header = attempt (&codec, decode_header);
  if (has_header)
    {
      guint8 palette[3 * PNG_MAX_PALETTE_LENGTH] = { 0 };
      int count = get_palette (&codec, palette);
      *info = lb_upright_info (&codec.info, get_orientation (&codec));
      if (info->display.is_indexed)
        *info = lb_color_mapped_info (info, palette, count, FALSE);
    }
  else
    g_propagate_error (error, codec.error);
  png_destroy_read_struct (&codec.png, &codec.header, NULL);
  return has_header;
}

static LbImage *
read_png (const LbSource *source, GError **error)
{
  Codec codec = { .source = source };
  codec.png = png_create_read_struct (PNG_LIBPNG_VER_STRING, &codec, on_error, on_warning);
  codec.header = png_create_info_struct (codec.png);

  LbImage *image = NULL;
  if (memmem (source->start, sizeof source->start, "\0\0\0\10acTL", 8) != NULL)
    lb_warn_of_animation (source->job);
  if (attempt (&codec, decode))
    image = as_shown (&codec, error);
  else
    g_propagate_error (error, codec.error);
  g_clear_pointer (&codec.image, lb_image_unref);
  png_destroy_read_struct (&codec.png, &codec.header, NULL);
  return image;
}

static gboolean
fits (const LbImageInfo *info, GError **error)
{
  if (info->extent.depth > 1 || info->n_time_points > 1)
    return lb_fail (
        error, LB_ERROR_FORMAT,
        _ ("A PNG file cannot hold a volume or a time series; use .tif, .nii or .nrrd"));
  if (info->type != LB_SAMPLE_UINT8 && info->type != LB_SAMPLE_UINT16)
    return lb_fail (error, LB_ERROR_FORMAT, _ ("A PNG file cannot hold %s values; use .tif"),
                    lb_sample_name (info->type));
  if (info->channels != 1 && info->channels != 3)
    return lb_fail (error, LB_ERROR_FORMAT,
                    _ ("A PNG file holds one channel or three, not %d; use .tif"), info->channels);
  return TRUE;
}

static void
write_bytes (png_structp png, png_bytep data, size_t count)
{
  Codec *codec = png_get_io_ptr (png);
  require (codec, lb_sink_write (codec->sink, data, count, &codec->error));
}

static void
flush_nothing (png_structp png)
{
}

static void
write_label_palette (Codec *codec)
{
  png_color palette[256];
  for (LbLabel label = 0; label < G_N_ELEMENTS (palette); label++)
    {
      LbColor color = lb_palette_color (label == G_MAXUINT8 ? LB_LABEL_BACKGROUND : label);
      palette[label] =
          (png_color){ LB_COLOR_RED (color), LB_COLOR_GREEN (color), LB_COLOR_BLUE (color) };
    }
  png_set_PLTE (codec->png, codec->header, palette, G_N_ELEMENTS (palette));
}

/* Other programs know only pHYs, which counts whole pixels a metre. */
static void
write_geometry (Codec *codec, const LbGeometry *geometry)
{
  g_autofree char *line = lb_geometry_to_text (geometry);
  png_text text = { .compression = PNG_TEXT_COMPRESSION_NONE, .key = GEOMETRY_KEY, .text = line };
  png_set_text (codec->png, codec->header, &text, 1);

  double meters = lb_unit_in_meters (geometry->unit);
  if (meters == 0)
    return;
  double x = round (1 / (geometry->spacing[0] * meters)),
         y = round (1 / (geometry->spacing[1] * meters));
  if (MIN (x, y) >= 1 && MAX (x, y) <= PNG_UINT_31_MAX)
    png_set_pHYs (codec->png, codec->header, x, y, PNG_RESOLUTION_METER);
}

static void
encode (Codec *codec)
{
  png_structp png = codec->png;
  const LbImage *image = codec->sink->image;
  const LbImageInfo *info = &image->info;
  gboolean is_labels = codec->sink->content == LB_CONTENT_LABELS;
  int bits = 8 * (int) lb_sample_size (info->type), height = info->extent.height;
  int kind = info->channels == 3      ? PNG_COLOR_TYPE_RGB
             : is_labels && bits == 8 ? PNG_COLOR_TYPE_PALETTE
                                      : PNG_COLOR_TYPE_GRAY;

  png_set_write_fn (png, codec, write_bytes, flush_nothing);
  png_set_user_limits (png, LB_MAX_SIDE, LB_MAX_SIDE);
  png_set_IHDR (png, codec->header, info->extent.width, height, bits, kind, PNG_INTERLACE_NONE,
                PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  if (kind == PNG_COLOR_TYPE_PALETTE)
    write_label_palette (codec);
  if (lb_geometry_is_calibrated (&info->geometry))
    write_geometry (codec, &info->geometry);

  /* One filter and runs alone take a fraction of the default's time, for about the same size. */
  png_set_filter (png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
  png_set_compression_strategy (png, Z_RLE);
  png_set_check_for_invalid_index (png, 0);
  png_write_info (png, codec->header);
  if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
    png_set_swap (png);

  gsize row_size = lb_image_info_bytes (info) / height;
  for (int y = 0; y < height; y++)
    {
      if (y % ROWS_PER_REPORT == 0)
        require (codec, lb_report (codec->sink->job, y, height, &codec->error));
      png_write_row (png, (const guint8 *) image->data + y * row_size);
    }
  png_write_end (png, NULL);
}

static gboolean
write_png (const LbSink *sink, GError **error)
{
  Codec codec = { .sink = sink };
  codec.png = png_create_write_struct (PNG_LIBPNG_VER_STRING, &codec, on_error, on_warning);
  codec.header = png_create_info_struct (codec.png);

  gboolean written = attempt (&codec, encode);
  if (!written)
    g_propagate_error (error, codec.error);
  png_destroy_write_struct (&codec.png, &codec.header);
  return written;
}

const LbFormat lb_format_png = { sniff, read_png, { ".png" }, fits, write_png, describe };
