#include "io/formats/tiff/file.h"

#include "io/settings-text.h"

gboolean
lb_tiff_sniff (const guint8 *data, gsize size)
{
  return lb_has_magic (data, size, 0, "II*\0", 4) || lb_has_magic (data, size, 0, "MM\0*", 4)
         || lb_has_magic (data, size, 0, "II+\0", 4) || lb_has_magic (data, size, 0, "MM\0+", 4);
}

static tmsize_t
read_bytes (thandle_t handle, void *to, tmsize_t wanted)
{
  LbTiffFile *self = handle;
  if (self->position >= self->source->size)
    return 0;
  gsize count = MIN ((gsize) wanted, self->source->size - self->position);
  if (!lb_source_read (self->source, self->position, to, count, NULL))
    return -1;
  self->position += count;
  return (tmsize_t) count;
}

static tmsize_t
refuse_write (thandle_t handle, void *data, tmsize_t count)
{
  return -1;
}

static toff_t
get_size (thandle_t handle)
{
  return ((LbTiffFile *) handle)->source->size;
}

static toff_t
seek (thandle_t handle, toff_t offset, int whence)
{
  LbTiffFile *self = handle;
  toff_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self->position : get_size (handle);
  return self->position = base + offset;
}

static gboolean
list_pages (LbTiffFile *self, GError **error)
{
  for (;;)
    {
      guint32 kind = 0;
      TIFFGetField (self->tiff, TIFFTAG_SUBFILETYPE, &kind);
      LbTiffPage page = { TIFFCurrentDirOffset (self->tiff), lb_tiff_layout (self->tiff),
                          lb_tiff_page_least_size (self->tiff, self->source->size),
                          (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0,
                          TIFFIsTiled (self->tiff) };
      g_array_append_val (self->pages, page);
      if (TIFFLastDirectory (self->tiff))
        return TRUE;
      if (!lb_job_check (self->source->job, error)
          || (self->pages->len % 4096 == 0
              && !lb_memory_check (2.0 * self->pages->len * sizeof page, error)))
        return FALSE;
      if (!TIFFReadDirectory (self->tiff))
        return lb_tiff_fail (&self->log, error);
    }
}

static LbTiffFile *
open_file (const LbSource *source, const char *mode, GError **error)
{
  g_autoptr (LbTiffFile) self = g_new0 (LbTiffFile, 1);
  self->source = source;
  self->pages = g_array_new (FALSE, FALSE, sizeof (LbTiffPage));
  g_autoptr (TIFFOpenOptions) options = lb_tiff_options_new (&self->log);
  /* No header may make libtiff allocate more than the file could unpack to. */
  TIFFOpenOptionsSetMaxSingleMemAlloc (options,
                                       (tmsize_t) (source->size * LB_DEFLATE_RATIO + (64 << 20)));
  self->tiff = TIFFClientOpenExt ("TIFF", mode, self, read_bytes, refuse_write, seek,
                                  lb_tiff_close_nothing, get_size, NULL, NULL, options);
  return self->tiff || lb_tiff_fail (&self->log, error) ? g_steal_pointer (&self) : NULL;
}

LbTiffFile *
lb_tiff_file_open (const LbSource *source, GError **error)
{
  g_autoptr (LbTiffFile) self = open_file (source, "rm", error);
  return self && list_pages (self, error) ? g_steal_pointer (&self) : NULL;
}

LbTiffFile *
lb_tiff_file_open_at (const LbSource *source, guint64 offset, GError **error)
{
  /* With "O", libtiff reads where a tile lies only once that is wanted. */
  g_autoptr (LbTiffFile) self = open_file (source, "rmO", error);
  if (self == NULL
      || (offset != 0 && !TIFFSetSubDirectory (self->tiff, offset)
          && !lb_tiff_fail (&self->log, error)))
    return NULL;

  LbTiffPage page = { TIFFCurrentDirOffset (self->tiff), lb_tiff_layout (self->tiff),
                      .is_tiled = TIFFIsTiled (self->tiff) };
  g_array_append_val (self->pages, page);
  return g_steal_pointer (&self);
}

LbTiffFile *
lb_tiff_file_glance (const LbSource *source)
{
  return lb_tiff_file_open_at (source, 0, NULL);
}

void
lb_tiff_file_free (LbTiffFile *self)
{
  g_clear_pointer (&self->tiff, TIFFClose);
  g_array_unref (self->pages);
  g_free (self);
}

gboolean
lb_tiff_file_go_to (LbTiffFile *self, guint page, GError **error)
{
  if (page >= self->pages->len)
    return lb_fail_truncated (error);
  guint64 offset = lb_tiff_file_page (self, page)->offset;
  return TIFFCurrentDirOffset (self->tiff) == offset || TIFFSetSubDirectory (self->tiff, offset)
         || lb_tiff_fail (&self->log, error);
}

gboolean
lb_tiff_file_resolution (LbTiffFile *self, guint page, double per_unit[2], guint16 *unit)
{
  float x = 0, y = 0;
  *unit = RESUNIT_INCH;
  if (!lb_tiff_file_go_to (self, page, NULL))
    return FALSE;
  TIFFGetField (self->tiff, TIFFTAG_RESOLUTIONUNIT, unit);
  TIFFGetField (self->tiff, TIFFTAG_XRESOLUTION, &x);
  TIFFGetField (self->tiff, TIFFTAG_YRESOLUTION, &y);
  per_unit[0] = x;
  per_unit[1] = y > 0 ? y : x;
  return x > 0;
}

double
lb_tiff_file_room_for_planes (LbTiffFile *self, guint page)
{
  const LbTiffPage *first = lb_tiff_file_page (self, page);
  const LbTiffLayout *layout = &first->layout;
  guint16 compression = COMPRESSION_NONE;
  if (!lb_tiff_file_go_to (self, page, NULL))
    return 0;
  TIFFGetField (self->tiff, TIFFTAG_COMPRESSION, &compression);

  gboolean is_float = layout->sample_format == SAMPLEFORMAT_IEEEFP;
  gboolean has_plain_type =
      layout->bits == 32
      || (is_float ? layout->bits == 64 : layout->bits == 8 || layout->bits == 16);
  if (compression != COMPRESSION_NONE || first->is_tiled || layout->is_planar || !has_plain_type
      || layout->photometric > PHOTOMETRIC_PALETTE || first->least_size < 1)
    return 0;
  return floor (((double) self->source->size - TIFFGetStrileOffset (self->tiff, 0))
                / first->least_size);
}

guint64
lb_tiff_uint_at (const LbTiffFile *self, guint64 offset, int size)
{
  guint8 bytes[8];
  return lb_source_read (self->source, offset, bytes, size, NULL)
             ? lb_read_uint (bytes, size, TIFFIsBigEndian (self->tiff))
             : 0;
}

double
lb_tiff_double_at (const LbTiffFile *self, guint64 offset)
{
  guint64 bits = lb_tiff_uint_at (self, offset, 8);
  double value;
  memcpy (&value, &bits, sizeof value);
  return isfinite (value) ? value : 0;
}

gboolean
lb_tiff_find_tag (const LbTiffFile *self, guint page, int code, LbTiffTag *tag)
{
  /* An entry has a code, a type, a count, and then the values or, if they do not fit, their place.
   */
  int word = TIFFIsBigTIFF (self->tiff) ? 8 : 4, head = word == 8 ? 8 : 2, size = 4 + 2 * word;
  guint64 first = lb_tiff_file_page (self, page)->offset + head;
  guint64 count = MIN (lb_tiff_uint_at (self, first - head, head), G_MAXUINT16);
  g_autofree guint8 *entries = g_malloc (count * size);
  if (count == 0 || !lb_source_read (self->source, first, entries, count * size, NULL))
    return FALSE;

  gboolean big_endian = TIFFIsBigEndian (self->tiff);
  for (const guint8 *entry = entries; entry < entries + count * size; entry += size)
    if (lb_read_uint (entry, 2, big_endian) == (guint64) code)
      {
        tag->type = (TIFFDataType) lb_read_uint (entry + 2, 2, big_endian);
        tag->count = lb_read_uint (entry + 4, word, big_endian);
        tag->offset = (double) tag->count * TIFFDataWidth (tag->type) <= word
                          ? first + (entry - entries) + 4 + word
                          : lb_read_uint (entry + 4 + word, word, big_endian);
        return TRUE;
      }
  return FALSE;
}

char *
lb_tiff_tag_text (const LbTiffFile *self, guint page, int code)
{
  LbTiffTag tag;
  return lb_tiff_find_tag (self, page, code, &tag) && TIFFDataWidth (tag.type) == 1
             ? lb_settings_read (self->source, tag.offset, tag.count)
             : NULL;
}
