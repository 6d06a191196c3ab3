/* The pixels of one TIFF page: strips or tiles, interleaved or planar, of any bit depth. */
#include "io/formats/tiff/page.h"

#include "io/conversions.h"

/* Small images may sit in one tile far larger than themselves. */
#define FREE_BLOCK_SIZE (64 << 20)

static int
log_error (TIFF *tiff, void *data, const char *module, const char *format, va_list arguments)
{
  LbTiffLog *log = data;
  if (log->message[0] == '\0')
    g_vsnprintf (log->message, sizeof log->message, format, arguments);
  return TRUE;
}

static int
ignore_warning (TIFF *tiff, void *data, const char *module, const char *format, va_list arguments)
{
  return TRUE;
}

TIFFOpenOptions *
lb_tiff_options_new (LbTiffLog *log)
{
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc ();
  TIFFOpenOptionsSetErrorHandlerExtR (options, log_error, log);
  TIFFOpenOptionsSetWarningHandlerExtR (options, ignore_warning, NULL);
  return options;
}

int
lb_tiff_close_nothing (thandle_t handle)
{
  return 0;
}

gboolean
lb_tiff_fail (const LbTiffLog *log, GError **error)
{
  return lb_fail_as_told (error, "TIFF", log->message);
}

static guint16
get_short (TIFF *tiff, ttag_t tag)
{
  guint16 value = 0;
  TIFFGetFieldDefaulted (tiff, tag, &value);
  return value;
}

LbTiffLayout
lb_tiff_layout (TIFF *tiff)
{
  LbTiffLayout page = { .samples = get_short (tiff, TIFFTAG_SAMPLESPERPIXEL),
                        .bits = get_short (tiff, TIFFTAG_BITSPERSAMPLE),
                        .sample_format = get_short (tiff, TIFFTAG_SAMPLEFORMAT) };
  TIFFGetField (tiff, TIFFTAG_IMAGEWIDTH, &page.width);
  TIFFGetField (tiff, TIFFTAG_IMAGELENGTH, &page.height);
  if (!TIFFGetField (tiff, TIFFTAG_PHOTOMETRIC, &page.photometric))
    page.photometric = page.samples >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
  page.is_planar =
      page.samples > 1 && get_short (tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  return page;
}

gboolean
lb_tiff_layouts_agree (const LbTiffLayout *a, const LbTiffLayout *b)
{
  return a->width == b->width && a->height == b->height && a->samples == b->samples
         && a->bits == b->bits && a->sample_format == b->sample_format
         && a->photometric == b->photometric;
}

static gboolean
is_jpeg_color (TIFF *tiff, const LbTiffLayout *page)
{
  return page->photometric == PHOTOMETRIC_YCBCR && !page->is_planar
         && get_short (tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG;
}

static gboolean
choose_type (const LbTiffLayout *page, LbSampleType *type)
{
  int bits = page->bits;
  gboolean is_signed = page->sample_format == SAMPLEFORMAT_INT;
  if (page->sample_format == SAMPLEFORMAT_IEEEFP)
    {
      *type = bits == 64 ? LB_SAMPLE_FLOAT64 : LB_SAMPLE_FLOAT32;
      return bits == 16 || bits == 24 || bits == 32 || bits == 64;
    }

  if (bits <= 8)
    *type = is_signed ? LB_SAMPLE_INT8 : LB_SAMPLE_UINT8;
  else if (bits <= 16)
    *type = is_signed ? LB_SAMPLE_INT16 : LB_SAMPLE_UINT16;
  else if (bits <= 32)
    *type = is_signed ? LB_SAMPLE_INT32 : LB_SAMPLE_UINT32;
  else
    *type = LB_SAMPLE_FLOAT64;
  if (page->photometric == PHOTOMETRIC_PALETTE && (is_signed || bits > 16))
    return FALSE;
  return page->sample_format <= SAMPLEFORMAT_VOID && bits >= 1 && (bits <= 32 || bits == 64);
}

static const char *
name_compression (guint16 compression)
{
  switch (compression)
    {
    case 33003:
    case 33004:
    case 33005:
    case COMPRESSION_JP2000:
      return "JPEG 2000";
    case 22610:
    case 34934:
      return "JPEG XR";
    case 50002:
    case 52546:
      return "JPEG XL";
    case 34933:
      return "PNG";
    default:
      return TIFFFindCODEC (compression) ? TIFFFindCODEC (compression)->name : "unknown";
    }
}

gboolean
lb_tiff_pixel (TIFF *tiff, gboolean may_have_alpha, LbTiffPixel *pixel, GError **error)
{
  LbTiffLayout page = lb_tiff_layout (tiff);
  char detail[1024];
  guint16 compression = get_short (tiff, TIFFTAG_COMPRESSION);
  if (!TIFFIsCODECConfigured (compression))
    {
      g_snprintf (detail, sizeof detail, "%s compression, code %d", name_compression (compression),
                  compression);
      return lb_fail_unsupported (error, "TIFF", detail);
    }

  if (page.photometric >= PHOTOMETRIC_YCBCR && page.photometric != PHOTOMETRIC_CFA
      && page.samples >= 3 && !is_jpeg_color (tiff, &page))
    {
      *pixel = (LbTiffPixel){ 3, LB_SAMPLE_UINT8, .through_rgba = TRUE };
      return TIFFRGBAImageOK (tiff, detail) || lb_fail_unsupported (error, "TIFF", detail);
    }

  *pixel = (LbTiffPixel){ .channels = page.samples };
  guint16 n_extra = 0, *extra;
  TIFFGetField (tiff, TIFFTAG_EXTRASAMPLES, &n_extra, &extra);
  /* Programs mark a fourth plane of measurements as alpha, too, for want of a better word. */
  if (!may_have_alpha || (page.is_planar && page.bits > 8)
      || (page.photometric <= PHOTOMETRIC_MINISBLACK && page.samples > 2))
    n_extra = 0;
  for (int i = n_extra - 1; i >= 0 && pixel->channels > 1 && extra[i] != EXTRASAMPLE_UNSPECIFIED;
       i--)
    pixel->channels--;

  g_snprintf (detail, sizeof detail, "BitsPerSample = %d, SampleFormat = %d", page.bits,
              page.sample_format);
  return choose_type (&page, &pixel->type) || lb_fail_unsupported (error, "TIFF", detail);
}

/* The most that a codec shrinks data by. */
static double
best_ratio (guint16 compression)
{
  switch (compression)
    {
    case COMPRESSION_NONE:
      return 1;
    case COMPRESSION_PACKBITS:
      return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
      return LB_DEFLATE_RATIO;
    case COMPRESSION_LZW:
    case COMPRESSION_JPEG:
    case COMPRESSION_OJPEG:
      return 4096;
    default:
      return 65536;
    }
}

/* Slide scanners and GDAL store nothing for a blank tile. */
static gboolean
is_left_out (TIFF *tiff, guint32 tile)
{
  return TIFFIsTiled (tiff) && TIFFGetStrileOffset (tiff, tile) == 0
         && TIFFGetStrileByteCount (tiff, tile) == 0;
}

double
lb_tiff_page_least_size (TIFF *tiff, gsize file_size)
{
  guint32 count = TIFFIsTiled (tiff) ? TIFFNumberOfTiles (tiff) : TIFFNumberOfStrips (tiff);
  guint32 stored = 0;
  for (guint32 i = 0; i < count; i++)
    {
      guint64 offset = TIFFGetStrileOffset (tiff, i), size = TIFFGetStrileByteCount (tiff, i);
      if (is_left_out (tiff, i) && i < file_size)
        continue;
      if (size == 0 || offset > file_size || size > file_size - offset)
        return INFINITY;
      stored++;
    }
  if (stored == 0)
    return INFINITY;

  LbTiffLayout page = lb_tiff_layout (tiff);
  double ratio = best_ratio (get_short (tiff, TIFFTAG_COMPRESSION));
  if (TIFFIsTiled (tiff) && TIFFTileSize64 (tiff) > MAX (FREE_BLOCK_SIZE, file_size * ratio))
    return INFINITY;

  /* YCbCr may hold its colours at a lower resolution. */
  int samples = page.photometric == PHOTOMETRIC_YCBCR ? 1 : page.samples;
  return (double) page.width * page.height * samples * page.bits / 8 / ratio * stored / count;
}

/* Sample number @index of a row. libtiff has put whole bytes in the machine's order, while other
 * depths are a stream of bits. */
static guint64
extract (const guint8 *row, gsize index, int bits)
{
  if (bits == 16 || bits == 24 || bits == 64)
    return lb_read_uint (row + index * (bits / 8), bits / 8, G_BYTE_ORDER == G_BIG_ENDIAN);

  gsize first = index * bits;
  int span = (int) LB_CEIL_DIV (first % 8 + bits, 8);
  return lb_read_uint (row + first / 8, span, TRUE) >> (8 * span - first % 8 - bits)
         & ((G_GUINT64_CONSTANT (1) << bits) - 1);
}

/* Floats of 16 and 24 bits. */
static float
widen_float (guint32 stored, int bits)
{
  int fraction_bits = bits == 16 ? 10 : 16, top = bits == 16 ? 31 : 127;
  int exponent = (int) (stored >> fraction_bits) & top;
  float fraction = ldexpf (stored & ((1 << fraction_bits) - 1), -fraction_bits);
  float size = exponent == top ? (fraction == 0 ? INFINITY : NAN)
               : exponent == 0 ? ldexpf (fraction, 1 - top / 2)
                               : ldexpf (1 + fraction, exponent - top / 2);
  return stored >> (bits - 1) ? -size : size;
}

/* For depths that no sample type has. */
static void
unpack_row (const LbTiffLayout *page, LbSampleType type, const guint8 *row, gsize count,
            gpointer to)
{
  int bits = page->bits;
  gboolean is_signed = page->sample_format == SAMPLEFORMAT_INT;
  gboolean stretches = bits < 8 && !is_signed && page->photometric != PHOTOMETRIC_PALETTE;
  gsize size = lb_sample_size (type);
  for (gsize i = 0; i < count; i++)
    {
      guint64 value = extract (row, i, bits);
      if (is_signed)
        value = (guint64) ((gint64) (value << (64 - bits)) >> (64 - bits));

      if (type == LB_SAMPLE_FLOAT64)
        ((double *) to)[i] = is_signed ? (double) (gint64) value : (double) value;
      else if (type == LB_SAMPLE_FLOAT32)
        ((float *) to)[i] = widen_float (value, bits);
      else if (size == 4)
        ((guint32 *) to)[i] = value;
      else if (size == 2)
        ((guint16 *) to)[i] = value;
      else
        ((guint8 *) to)[i] =
            stretches ? (guint64) lround (value * 255.0 / ((1 << bits) - 1)) : value;
    }
}

static gboolean
read_through_rgba (TIFF *tiff, LbTiffLog *log, guint8 *to, gsize stride, GError **error)
{
  LbTiffLayout page = lb_tiff_layout (tiff);
  gsize count = (gsize) page.width * page.height;
  guint32 *raster = lb_pixels_alloc (count * sizeof *raster, error);
  if (raster == NULL)
    return FALSE;

  /* Asking for the page's own orientation leaves the rows as stored. */
  gboolean decoded = TIFFReadRGBAImageOriented (tiff, page.width, page.height, raster,
                                                get_short (tiff, TIFFTAG_ORIENTATION), TRUE);
  for (gsize i = 0; decoded && i < count; i++)
    for (int c = 0; c < 3; c++)
      to[i * stride + c] = raster[i] >> 8 * c;
  lb_pixels_free (raster);
  return decoded || lb_tiff_fail (log, error);
}

/* A strip is taken as a tile of the page's whole width. */
typedef struct
{
  TIFF *tiff;
  LbTiffLayout page;
  LbSampleType type;
  guint32 width, height;
  int samples, kept; /* of each pixel in a block */
  int first;         /* of the page's samples that are wanted */
  gsize row_size;
  guint8 *decoded;                /* NULL where strips go straight into the image */
  guint8 *unpacked;               /* a row; NULL where the samples have their type already */
  gsize left, top, right, bottom; /* of what is wanted */
} Blocks;

static gboolean
read_block (const Blocks *blocks, gsize left, gsize top, int plane, guint8 *to, gsize stride)
{
  TIFF *tiff = blocks->tiff;
  gsize columns = MIN (blocks->width, blocks->page.width - left);
  gsize rows = MIN (blocks->height, blocks->page.height - top);
  tmsize_t size = (tmsize_t) (blocks->row_size * (TIFFIsTiled (tiff) ? blocks->height : rows));
  int stored_plane = blocks->page.is_planar ? blocks->first + plane : 0;
  guint32 block = TIFFIsTiled (tiff) ? TIFFComputeTile (tiff, left, top, 0, stored_plane)
                                     : TIFFComputeStrip (tiff, top, stored_plane);
  if (is_left_out (tiff, block))
    return TRUE;
  if (blocks->decoded == NULL)
    return TIFFReadEncodedStrip (tiff, block, to + top * blocks->row_size, size) == size;
  if ((TIFFIsTiled (tiff) ? TIFFReadEncodedTile : TIFFReadEncodedStrip) (tiff, block,
                                                                         blocks->decoded, size)
      != size)
    return FALSE;

  gsize skipped = blocks->page.is_planar ? 0 : blocks->first;
  gsize sample = lb_sample_size (blocks->type);
  for (gsize y = 0; y < rows; y++)
    {
      const guint8 *row = blocks->decoded + y * blocks->row_size;
      if (blocks->unpacked != NULL)
        {
          unpack_row (&blocks->page, blocks->type, row, columns * blocks->samples,
                      blocks->unpacked);
          row = blocks->unpacked;
        }
      gsize first = (top + y - blocks->top) * (blocks->right - blocks->left) + left - blocks->left;
      lb_copy_strided (to + first * stride + plane * sample, stride, row + skipped * sample,
                       blocks->samples * sample, blocks->kept * sample, columns);
    }
  return TRUE;
}

static gboolean
read_blocks (const Blocks *blocks, int planes, LbTiffLog *log, guint8 *to, gsize stride, LbJob *job,
             GError **error)
{
  for (int plane = 0; plane < planes; plane++)
    for (gsize top = blocks->top; top < blocks->bottom; top += blocks->height)
      for (gsize left = blocks->left; left < blocks->right; left += blocks->width)
        {
          if (!lb_job_check (job, error))
            return FALSE;
          if (!read_block (blocks, left, top, plane, to, stride))
            return lb_tiff_fail (log, error);
        }
  return TRUE;
}

/* @tile is a column and a row, or NULL for the whole page. */
static gboolean
read_pixels (TIFF *tiff, LbTiffLog *log, const LbTiffPixel *pixel, const int *tile, guint8 *to,
             gsize stride, LbJob *job, GError **error)
{
  log->message[0] = '\0';
  if (pixel->through_rgba)
    return read_through_rgba (tiff, log, to, stride, error);

  LbTiffLayout page = lb_tiff_layout (tiff);
  if (is_jpeg_color (tiff, &page))
    TIFFSetField (tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);

  gboolean planar = page.is_planar;
  Blocks blocks = { tiff,
                    page,
                    pixel->type,
                    page.width,
                    page.height,
                    .samples = planar ? 1 : page.samples,
                    .kept = planar ? 1 : pixel->channels,
                    .first = pixel->first };
  if (TIFFIsTiled (tiff))
    {
      TIFFGetField (tiff, TIFFTAG_TILEWIDTH, &blocks.width);
      TIFFGetField (tiff, TIFFTAG_TILELENGTH, &blocks.height);
    }
  else if (TIFFGetField (tiff, TIFFTAG_ROWSPERSTRIP, &blocks.height))
    blocks.height = MIN (blocks.height, page.height);
  blocks.row_size = LB_CEIL_DIV ((gsize) blocks.width * blocks.samples * page.bits, 8);
  blocks.left = tile ? (gsize) tile[0] * blocks.width : 0;
  blocks.top = tile ? (gsize) tile[1] * blocks.height : 0;
  blocks.right = tile ? blocks.left + blocks.width : page.width;
  blocks.bottom = tile ? blocks.top + blocks.height : page.height;

  gsize block_size;
  if (!g_size_checked_mul (&block_size, blocks.row_size, blocks.height) || block_size == 0)
    return lb_fail_damaged (error, "TIFF", NULL);

  gsize sample = lb_sample_size (pixel->type);
  gboolean is_ready =
      page.bits == 8 * sample
      && lb_sample_is_float (pixel->type) == (page.sample_format == SAMPLEFORMAT_IEEEFP);
  if (is_ready && !TIFFIsTiled (tiff) && stride == sample * page.samples
      && blocks.kept == page.samples)
    return read_blocks (&blocks, 1, log, to, stride, job, error);

  blocks.decoded = lb_pixels_alloc (block_size, error);
  if (blocks.decoded != NULL && !is_ready)
    blocks.unpacked = lb_pixels_alloc ((gsize) page.width * blocks.samples * sample, error);

  gboolean decoded =
      blocks.decoded != NULL && (is_ready || blocks.unpacked != NULL)
      && read_blocks (&blocks, planar ? pixel->channels : 1, log, to, stride, job, error);
  lb_pixels_free (blocks.decoded);
  lb_pixels_free (blocks.unpacked);
  return decoded;
}

gboolean
lb_tiff_read_page (TIFF *tiff, LbTiffLog *log, const LbTiffPixel *pixel, guint8 *to, gsize stride,
                   LbJob *job, GError **error)
{
  return read_pixels (tiff, log, pixel, NULL, to, stride, job, error);
}

gboolean
lb_tiff_read_tile (TIFF *tiff, LbTiffLog *log, const LbTiffPixel *pixel, int column, int row,
                   guint8 *to, gsize stride, GError **error)
{
  return read_pixels (tiff, log, pixel, (int[]){ column, row }, to, stride, NULL, error);
}
