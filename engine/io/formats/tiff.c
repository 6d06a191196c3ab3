/* TIFF, through libtiff: from a file's pages to one image. */
#include "io/formats/tiff.h"

#include "io/conversions.h"

typedef struct
{
  const LbSource *source;
  guint64 position;
  LbTiffLog log;
  TIFF *tiff;
  GArray *offsets;   /* of the pages that are like the first */
  guint n_unlike;    /* the other pages, previews aside */
  double least_size; /* of a file that holds them all */
  LbTiffPage page;
  LbTiffPixel pixel;
  LbTiffStack stack;
} Reader;

static int
log_error (TIFF *tiff, void *data, const char *helper, const char *format, va_list arguments)
{
  LbTiffLog *log = data;
  if (log->message[0] == '\0')
    g_vsnprintf (log->message, sizeof log->message, format, arguments);
  return TRUE;
}

static int
ignore_warning (TIFF *tiff, void *data, const char *helper, const char *format, va_list arguments)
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

static tmsize_t
read_bytes (thandle_t handle, void *to, tmsize_t wanted)
{
  Reader *reader = handle;
  if (reader->position >= reader->source->size)
    return 0;
  gsize count = MIN ((gsize) wanted, reader->source->size - reader->position);
  if (!lb_source_read (reader->source, reader->position, to, count, NULL))
    return -1;
  reader->position += count;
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
  return ((Reader *) handle)->source->size;
}

static toff_t
seek (thandle_t handle, toff_t offset, int whence)
{
  Reader *reader = handle;
  toff_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? reader->position : get_size (handle);
  return reader->position = base + offset;
}

static int
close_nothing (thandle_t handle)
{
  return 0;
}

static gboolean
sniff (const guint8 *data, gsize size)
{
  return lb_has_magic (data, size, 0, "II*\0", 4) || lb_has_magic (data, size, 0, "MM\0*", 4)
         || lb_has_magic (data, size, 0, "II+\0", 4) || lb_has_magic (data, size, 0, "MM\0+", 4);
}

static gboolean
fail_damaged (Reader *reader, GError **error)
{
  return lb_fail_damaged (error, "TIFF", reader->log.message);
}

static void
note_page (Reader *reader)
{
  LbTiffPage page = lb_tiff_page (reader->tiff);
  if (reader->offsets->len == 0)
    reader->page = page;
  else if (memcmp (&page, &reader->page, sizeof page) != 0)
    {
      reader->n_unlike++;
      return;
    }

  guint64 offset = TIFFCurrentDirOffset (reader->tiff);
  g_array_append_val (reader->offsets, offset);
  reader->least_size += lb_tiff_page_least_size (reader->tiff, reader->source->size);
}

static gboolean
go_to_page (Reader *reader, guint page, GError **error)
{
  guint64 offset = g_array_index (reader->offsets, guint64, page);
  return TIFFCurrentDirOffset (reader->tiff) == offset || TIFFSetSubDirectory (reader->tiff, offset)
         || fail_damaged (reader, error);
}

static gboolean
list_pages (Reader *reader, GError **error)
{
  guint64 first = TIFFCurrentDirOffset (reader->tiff);
  for (;;)
    {
      guint32 kind = 0;
      TIFFGetField (reader->tiff, TIFFTAG_SUBFILETYPE, &kind);
      if (!(kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)))
        note_page (reader);
      if (TIFFLastDirectory (reader->tiff))
        break;
      if (!lb_job_check (reader->source->job, error))
        return FALSE;
      if (!TIFFReadDirectory (reader->tiff))
        return fail_damaged (reader, error);
    }

  /* Where every page calls itself a preview, the first will have to do. */
  if (reader->offsets->len == 0)
    {
      if (!TIFFSetSubDirectory (reader->tiff, first))
        return fail_damaged (reader, error);
      note_page (reader);
    }
  return go_to_page (reader, 0, error);
}

static int
clamp_to_int (guint64 value)
{
  return (int) MIN (value, G_MAXINT);
}

static gboolean
describe (Reader *reader, LbImageInfo *info, GError **error)
{
  LbTiffStack *stack = &reader->stack;
  if (!lb_tiff_pixel (reader->tiff, &reader->pixel, error))
    return FALSE;
  if (!lb_tiff_describe_stack (reader->tiff, reader->offsets->len, stack))
    return lb_fail_truncated (error);

  LbExtent extent = { clamp_to_int (reader->page.width), clamp_to_int (reader->page.height),
                      stack->depth };
  *info = lb_image_info (extent, clamp_to_int ((guint64) stack->channels * reader->pixel.channels),
                         reader->pixel.type);
  guint16 photometric = reader->page.photometric;
  info->n_time_points = stack->frames;
  info->geometry = stack->geometry;
  info->display = (LbDisplayHints){
    .is_color = info->channels == 3
                && (photometric == PHOTOMETRIC_RGB || reader->pixel.through_rgba
                    || photometric == PHOTOMETRIC_YCBCR),
    .inverted = photometric == PHOTOMETRIC_MINISWHITE,
    /* With a page for each channel, a palette only tints what are measurements. */
    .is_indexed = photometric == PHOTOMETRIC_PALETTE && info->channels == 1,
    .channels_apart = stack->channels > 1,
  };

  /* Planes that share a page, or follow it, need room of their own all the same. */
  double planes = (double) stack->depth * stack->frames * stack->channels;
  double stored = reader->least_size * MAX (planes / reader->offsets->len, 1);
  if (stack->is_contiguous)
    stored += TIFFGetStrileOffset (reader->tiff, 0);
  return lb_source_check (reader->source, info, stored, error);
}

/* ImageJ writes stacks beyond 4 GB in this way. */
static gboolean
copy_contiguous_plane (Reader *reader, gsize plane, guint8 *to, gsize stride, GError **error)
{
  gsize sample = lb_sample_size (reader->pixel.type), size = sample * reader->pixel.channels;
  gsize count = (gsize) reader->page.width * reader->page.height;
  g_autofree guint8 *from = lb_try_new (guint8, count * size, error);
  if (from == NULL
      || !lb_source_read (reader->source,
                          TIFFGetStrileOffset (reader->tiff, 0) + plane * count * size, from,
                          count * size, error))
    return FALSE;
  if (!TIFFIsByteSwapped (reader->tiff))
    lb_copy_strided (to, stride, from, size, size, count);
  else
    for (gsize byte = 0; byte < size; byte++)
      lb_copy_strided (to + byte, stride, from + (byte ^ (sample - 1)), size, 1, count);
  return TRUE;
}

static gboolean
read_planes (Reader *reader, const LbImageInfo *info, guint8 *samples, GError **error)
{
  const LbTiffStack *stack = &reader->stack;
  LbJob *job = reader->source->job;
  gsize stride = lb_sample_size (info->type) * info->channels;
  gsize slice_size = stride * info->extent.width * info->extent.height;
  gsize planes = (gsize) stack->depth * stack->frames * stack->channels;
  for (gsize plane = 0; plane < planes; plane++)
    {
      guint8 *to = samples + plane / stack->channels * slice_size
                   + plane % stack->channels * (stride / stack->channels);
      if (!lb_report (job, plane, planes, error))
        return FALSE;
      if (stack->is_contiguous)
        {
          if (!copy_contiguous_plane (reader, plane, to, stride, error))
            return FALSE;
        }
      else if (!go_to_page (reader, g_array_index (stack->pages, guint, plane), error)
               || !lb_tiff_read_page (reader->tiff, &reader->log, &reader->pixel, to, stride, job,
                                      error))
        return FALSE;
    }
  return TRUE;
}

static LbImage *
expand_palette (Reader *reader, LbImage *indices, GError **error)
{
  guint16 *maps[3];
  if (!TIFFGetField (reader->tiff, TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2]))
    {
      fail_damaged (reader, error);
      return NULL;
    }

  /* Old programs wrote 8-bit values into the 16-bit entries. */
  gsize count = (gsize) 1 << reader->page.bits;
  int shift = 0;
  for (gsize i = 0; i < 3 * count; i++)
    if (maps[i % 3][i / 3] > G_MAXUINT8)
      shift = 8;

  g_autofree guint8 *palette = g_malloc (3 * count);
  for (gsize i = 0; i < 3 * count; i++)
    palette[i] = maps[i % 3][i / 3] >> shift;
  return lb_expand_palette (indices, palette, error);
}

static LbImage *
as_shown (Reader *reader, LbImage *stored, GError **error)
{
  guint16 orientation = ORIENTATION_TOPLEFT, inks = INKSET_CMYK;
  TIFFGetField (reader->tiff, TIFFTAG_ORIENTATION, &orientation);
  TIFFGetField (reader->tiff, TIFFTAG_INKSET, &inks);
  g_autoptr (LbImage) image = lb_turn_upright (stored, orientation, error);
  if (image == NULL)
    return NULL;

  const LbImageInfo *info = &image->info;
  if (info->display.is_indexed && !reader->source->wants_labels)
    return expand_palette (reader, image, error);
  if (reader->page.photometric == PHOTOMETRIC_SEPARATED && inks == INKSET_CMYK
      && info->channels == 4 && (info->type == LB_SAMPLE_UINT8 || info->type == LB_SAMPLE_UINT16))
    return lb_cmyk_to_rgb (image, FALSE, error);
  return g_steal_pointer (&image);
}

static LbImage *
read_stack (Reader *reader, GError **error)
{
  LbImageInfo info;
  if (!list_pages (reader, error) || !describe (reader, &info, error))
    return NULL;

  guint8 *samples;
  g_autoptr (LbImage) stored = lb_image_alloc (&info, (gpointer *) &samples, error);
  if (stored == NULL || !read_planes (reader, &info, samples, error)
      || !go_to_page (reader, 0, error))
    return NULL;

  LbJob *job = reader->source->job;
  if (job != NULL && reader->n_unlike > 0)
    lb_job_warn (job, _ ("Pages that differ from the first in size or type were left out."));
  if (job != NULL && reader->stack.is_partial)
    lb_job_warn (job, _ ("The file is one of a set; only its own pages were read."));
  return as_shown (reader, stored, error);
}

static LbImage *
read_tiff (const LbSource *source, GError **error)
{
  Reader reader = { .source = source };
  g_autoptr (TIFFOpenOptions) options = lb_tiff_options_new (&reader.log);
  /* No header may make libtiff allocate more than the file could unpack to. */
  TIFFOpenOptionsSetMaxSingleMemAlloc (options,
                                       (tmsize_t) (source->size * LB_DEFLATE_RATIO + (64 << 20)));
  g_autoptr (TIFF) tiff = TIFFClientOpenExt ("TIFF", "rm", &reader, read_bytes, refuse_write, seek,
                                             close_nothing, get_size, NULL, NULL, options);
  if (tiff == NULL)
    {
      fail_damaged (&reader, error);
      return NULL;
    }

  g_autoptr (GArray) offsets = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (GArray) pages = g_array_new (FALSE, TRUE, sizeof (guint));
  reader.tiff = tiff;
  reader.offsets = offsets;
  reader.stack.pages = pages;
  return read_stack (&reader, error);
}

const LbFormat lb_format_tiff = { sniff, read_tiff, { ".tif", ".tiff" }, NULL, lb_tiff_write };
