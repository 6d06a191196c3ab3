/* BMP, GIF and the desktop's other formats, which a helper reads through GdkPixbuf. */
#include "io/formats/tga.h"
#include "io/helper-client.h"

static gboolean
is_bmp (const guint8 *data, gsize size)
{
  return lb_has_magic (data, size, 0, "BM", 2) && size >= 18
         && lb_read_uint (data + 14, 4, FALSE) <= 124;
}

static const char *
name_format (const guint8 *data, gsize size)
{
  static const struct
  {
    const char *title;
    gsize offset;
    const char *magic;
    gsize length;
  } signatures[] = {
    { "GIF", 0, "GIF8", 4 },           { "WebP", 8, "WEBPVP8", 7 },
    { "AVIF", 4, "ftypavif", 8 },      { "HEIF", 4, "ftyphei", 7 },
    { "HEIF", 4, "ftypmif1", 8 },      { "JPEG XL", 0, "\xff\x0a", 2 },
    { "JPEG XL", 4, "JXL \r\n", 6 },   { "XPM", 0, "/* XPM */", 9 },
    { "ICO", 0, "\0\0\1\0", 4 },       { "ICNS", 0, "icns", 4 },
    { "JPEG 2000", 4, "jP  \r\n", 6 }, { "JPEG 2000", 0, "\xff\x4f\xff\x51", 4 },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (signatures); i++)
    if (lb_has_magic (data, size, signatures[i].offset, signatures[i].magic, signatures[i].length))
      return signatures[i].title;
  return is_bmp (data, size) ? "BMP" : lb_is_tga (data, size) ? "TGA" : NULL;
}

static gboolean
sniff (const guint8 *data, gsize size)
{
  return name_format (data, size) != NULL;
}

static LbImage *
read_desktop (const LbSource *source, GError **error)
{
  return lb_helper_read_image ("desktop", name_format (source->start, source->size), source, error);
}

static gboolean
describe (const LbSource *source, LbImageInfo *info, GError **error)
{
  return lb_helper_describe_image ("desktop", name_format (source->start, source->size), source,
                                   info, error);
}

const LbFormat lb_format_desktop = { sniff, read_desktop, .describe = describe };
