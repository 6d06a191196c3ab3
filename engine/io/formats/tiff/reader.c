/* TIFF, through libtiff: from the planes of a series to an image. */
#include "io/color-map.h"
#include "io/conversions.h"
#include "io/formats/tiff/pyramid.h"
#include "io/formats/tiff/writer.h"

static GPtrArray *
find_series (LbTiffFile *file, GError **error)
{
  static const LbTiffDialect dialects[] = {
    lb_tiff_list_ome,       lb_tiff_list_micro_manager, lb_tiff_list_imagej, lb_tiff_list_lsm,
    lb_tiff_list_metamorph, lb_tiff_list_shaped,        lb_tiff_list_plain,
  };
  g_autoptr (GPtrArray) list = lb_tiff_series_list_new ();
  for (gsize i = 0; list->len == 0; i++)
    if (!dialects[i](file, list, error))
      return NULL;
  return g_steal_pointer (&list);
}

static GPtrArray *
list_pages_as_slices (LbTiffFile *file, GError **error)
{
  g_autoptr (GPtrArray) list = lb_tiff_series_list_new ();
  g_autoptr (GArray) main_pages = lb_tiff_main_pages (file);
  const guint *pages = (const guint *) main_pages->data;
  LbTiffAxes axes = { "Z", { main_pages->len } };
  return lb_tiff_series_lay_out (list, file, pages[0], &axes, pages, 1, error)
             ? g_steal_pointer (&list)
             : NULL;
}

/* One series, and what its model page says. */
typedef struct
{
  LbTiffFile *file;
  const LbTiffSeries *series;
  LbTiffLayout layout;
  LbTiffPixel pixel;
  LbImageInfo info; /* as stored */
  guint16 orientation;
  gboolean is_cmyk;
  guint8 *palette; /* NULL unless the values are indices */
  gsize n_colors;
} Reader;

static void
clear_reader (Reader *reader)
{
  g_free (reader->palette);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, clear_reader)

static void
load_palette (Reader *reader)
{
  guint16 *maps[3];
  if (!TIFFGetField (reader->file->tiff, TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2]))
    return;

  /* Old programs wrote 8-bit values into the 16-bit entries. */
  gsize count = reader->n_colors = (gsize) 1 << reader->layout.bits;
  int shift = 0;
  for (gsize i = 0; i < 3 * count; i++)
    if (maps[i % 3][i / 3] > G_MAXUINT8)
      shift = 8;

  reader->palette = g_malloc0 (3 * MAX (count, 256));
  for (gsize i = 0; i < 3 * count; i++)
    reader->palette[i] = maps[i % 3][i / 3] >> shift;

  LbDisplayHints *hints = &reader->info.display;
  hints->inverted = lb_color_map_is_inverted (reader->palette, count);
  hints->is_indexed = !reader->series->is_measured || reader->file->source->wants_labels;
  if (!hints->is_indexed)
    g_clear_pointer (&reader->palette, g_free);
}

static int
clamp_to_int (guint64 value)
{
  return (int) MIN (value, G_MAXINT);
}

/* Fills in the info even if the pixels are of a kind that cannot be read. */
static gboolean
describe (Reader *reader, LbJob *job, GError **error)
{
  const LbTiffSeries *series = reader->series;
  const LbTiffLayout *layout = &reader->layout;
  TIFF *tiff = reader->file->tiff;
  reader->layout = lb_tiff_file_page (reader->file, series->model)->layout;
  reader->pixel = (LbTiffPixel){ layout->samples, LB_SAMPLE_UINT8 };
  gboolean is_readable = lb_tiff_file_go_to (reader->file, series->model, error)
                         && lb_tiff_pixel (tiff, !series->has_no_alpha, &reader->pixel, error);
  if (series->splits_samples && !reader->pixel.through_rgba)
    reader->pixel.channels = 1;

  LbImageInfo *info = &reader->info;
  LbExtent extent = { clamp_to_int (layout->width), clamp_to_int (layout->height), series->depth };
  *info = lb_image_info (extent, clamp_to_int ((guint64) series->channels * reader->pixel.channels),
                         reader->pixel.type);
  info->n_time_points = series->n_time_points;
  info->geometry = series->geometry;
  lb_noted_size_apply (&series->noted_size, extent.width, &info->geometry, job);
  if (!is_readable)
    return FALSE;

  guint16 photometric = layout->photometric, inks = INKSET_CMYK, compression = COMPRESSION_NONE;
  TIFFGetField (tiff, TIFFTAG_ORIENTATION, &reader->orientation);
  TIFFGetField (tiff, TIFFTAG_INKSET, &inks);
  TIFFGetField (tiff, TIFFTAG_COMPRESSION, &compression);
  info->display = (LbDisplayHints){
    .is_color = info->channels == 3 && series->channels == 1
                && (photometric == PHOTOMETRIC_RGB || reader->pixel.through_rgba
                    || photometric == PHOTOMETRIC_YCBCR),
    .inverted = photometric == PHOTOMETRIC_MINISWHITE,
    .channels_apart = series->channels > 1,
    .hides_time = series->is_shaped,
    .is_lossy = compression == COMPRESSION_JPEG || compression == COMPRESSION_OJPEG,
  };
  reader->is_cmyk = photometric == PHOTOMETRIC_SEPARATED && inks == INKSET_CMYK
                    && info->channels == 4
                    && (info->type == LB_SAMPLE_UINT8 || info->type == LB_SAMPLE_UINT16);
  /* With a page for each channel, a palette only tints what are measurements. */
  if (photometric == PHOTOMETRIC_PALETTE && info->channels == 1)
    load_palette (reader);
  return TRUE;
}

/* A page may serve several planes, but different pages need room of their own. */
static gboolean
check_size (const Reader *reader, GError **error)
{
  const LbTiffSeries *series = reader->series;
  g_autofree guint8 *is_counted = lb_try_new (guint8, reader->file->pages->len, error);
  double stored = 0;
  if (is_counted == NULL)
    return FALSE;
  for (gsize i = 0; !series->is_contiguous && i < lb_tiff_series_count (series); i++)
    {
      const LbTiffPlane *plane = &series->planes[i];
      if (plane->file == 0 && !is_counted[plane->page])
        {
          stored += lb_tiff_file_page (reader->file, plane->page)->least_size;
          is_counted[plane->page] = TRUE;
        }
    }
  return lb_source_check (reader->file->source, &reader->info, stored, error);
}

static gboolean
read_contiguous_plane (const Reader *reader, gsize plane, guint8 *to, gsize stride, GError **error)
{
  TIFF *tiff = reader->file->tiff;
  gsize sample = lb_sample_size (reader->pixel.type), size = sample * reader->pixel.channels;
  gsize width = reader->layout.width, stored = sample * reader->layout.samples;
  guint64 offset = TIFFGetStrileOffset (tiff, 0) + plane * reader->layout.height * width * stored;
  g_autofree guint8 *row = lb_try_new (guint8, width * stored, error);
  for (gsize y = 0; y < reader->layout.height; y++, to += width * stride)
    {
      if (row == NULL
          || !lb_source_read (reader->file->source, offset + y * width * stored, row,
                              width * stored, error))
        return FALSE;
      if (!TIFFIsByteSwapped (tiff))
        lb_copy_strided (to, stride, row, stored, size, width);
      else
        for (gsize byte = 0; byte < size; byte++)
          lb_copy_strided (to + byte, stride, row + (byte ^ (sample - 1)), stored, 1, width);
    }
  return TRUE;
}

static gboolean
read_page (const Reader *reader, LbTiffFile *file, const LbTiffPlane *plane, guint8 *to,
           gsize stride, GError **error)
{
  if (!lb_tiff_file_go_to (file, plane->page, error))
    return FALSE;
  const LbTiffPage *page = lb_tiff_file_page (file, plane->page);
  if (!lb_tiff_layouts_agree (&page->layout, &reader->layout))
    return lb_fail (error, LB_ERROR_FORMAT, _ ("Its pages differ in size or type from the others"));
  if (page->least_size > file->source->size)
    return lb_fail_truncated (error);

  LbTiffPixel pixel = reader->pixel;
  pixel.first = (int) plane->sample;
  return lb_tiff_read_page (file->tiff, &file->log, &pixel, to, stride, file->source->job, error);
}

/* Reads the planes that lie in one @file, which LbTiffPlane knows by this @number. */
static gboolean
read_planes (const Reader *reader, LbTiffFile *file, guint number, guint8 *samples, gsize *done,
             GError **error)
{
  const LbTiffSeries *series = reader->series;
  const LbImageInfo *info = &reader->info;
  gsize stride = lb_sample_size (info->type) * info->channels;
  gsize slice_size = stride * info->extent.width * info->extent.height;
  for (gsize i = 0, count = lb_tiff_series_count (series); i < count; i++)
    {
      const LbTiffPlane *plane = &series->planes[i];
      if (plane->file != number)
        continue;
      guint8 *to = samples + i / series->channels * slice_size
                   + i % series->channels * (stride / series->channels);
      if (!lb_report (file->source->job, (*done)++, count, error)
          || (series->is_contiguous
                  ? !read_contiguous_plane (reader, plane->page, to, stride, error)
                  : !read_page (reader, file, plane, to, stride, error)))
        return FALSE;
    }
  return TRUE;
}

static LbImage *
read_stored (const Reader *reader, GError **error)
{
  guint8 *samples;
  gsize done = 0;
  g_autoptr (LbImage) image = lb_image_alloc (&reader->info, (gpointer *) &samples, error);
  if (image == NULL || !read_planes (reader, reader->file, 0, samples, &done, error))
    return NULL;

  for (guint i = 0; i < reader->series->files->len; i++)
    {
      g_auto (LbSource) source = { reader->series->files->pdata[i],
                                   .job = reader->file->source->job };
      g_autoptr (LbTiffFile) file =
          lb_source_open (&source, error) ? lb_tiff_file_open (&source, error) : NULL;
      gboolean is_read = file != NULL && read_planes (reader, file, i + 1, samples, &done, error);
      if (!lb_source_check_unchanged (&source, error) || !is_read)
        {
          lb_blame_reading (error, source.path);
          return NULL;
        }
    }
  return g_steal_pointer (&image);
}

static LbImage *
as_meant (const Reader *reader, LbImage *stored, GError **error)
{
  const LbSource *source = reader->file->source;
  g_autoptr (LbImage) image = lb_turn_upright (stored, reader->orientation, error);
  if (image == NULL)
    return NULL;
  if (reader->palette != NULL)
    return lb_apply_color_map (image, reader->palette, reader->n_colors, source->wants_labels,
                               error);
  if (reader->is_cmyk)
    return lb_cmyk_to_rgb (image, FALSE, error);
  return lb_value_function_apply (&reader->series->function, image, source, error);
}

static LbImage *
read_tiff (const LbSource *source, GError **error)
{
  g_autoptr (LbTiffFile) file = lb_tiff_file_open (source, error);
  if (file == NULL)
    return NULL;

  guint index = 0;
  gboolean takes_pages = g_strcmp0 (source->series, LB_SERIES_OF_PAGES) == 0;
  g_autoptr (GPtrArray) list = (takes_pages ? list_pages_as_slices : find_series) (file, error);
  if (list == NULL || (!takes_pages && !lb_source_choose (source, list->len, &index, error)))
    return NULL;

  g_auto (Reader) reader = { file, list->pdata[index] };
  if (!describe (&reader, source->job, error) || !check_size (&reader, error))
    return NULL;
  g_autoptr (LbImage) stored = read_stored (&reader, error);
  if (stored != NULL && reader.series->warning != NULL)
    lb_warn (source->job, "%s", reader.series->warning);
  return stored ? as_meant (&reader, stored, error) : NULL;
}

static gboolean
list_tiff (const LbSource *source, GPtrArray *listed, GError **error)
{
  g_autoptr (LbTiffFile) file = lb_tiff_file_open (source, error);
  g_autoptr (GPtrArray) list = file ? find_series (file, error) : NULL;
  for (guint i = 0; list != NULL && i < list->len; i++)
    {
      /* One series that cannot be read must not hide the others. */
      g_auto (Reader) reader = { file, list->pdata[i] };
      if (!describe (&reader, NULL, list->len == 1 ? error : NULL) && list->len == 1)
        return FALSE;

      LbImageInfo info = lb_upright_info (&reader.info, reader.orientation);
      if (reader.palette != NULL)
        info = lb_color_mapped_info (&info, reader.palette, reader.n_colors, FALSE);
      info.channels = reader.is_cmyk ? 3 : info.channels;

      g_autoptr (GStrvBuilder) files = g_strv_builder_new ();
      g_strv_builder_add (files, source->path);
      for (guint f = 0; f < reader.series->files->len; f++)
        g_strv_builder_add (files, reader.series->files->pdata[f]);
      lb_series_list_add (listed, reader.series->title, &info)->files = g_strv_builder_end (files);
    }
  return list != NULL;
}

static gboolean
open_slide (const LbSource *source, LbPyramid *pyramid, LbSlideAccess *access, GError **error)
{
  g_autoptr (LbTiffFile) first = lb_tiff_file_glance (source);
  if (first == NULL || !lb_tiff_file_page (first, 0)->is_tiled
      || g_strcmp0 (source->series, LB_SERIES_OF_PAGES) == 0)
    return TRUE;

  guint index;
  g_autoptr (LbTiffFile) file = lb_tiff_file_open (source, error);
  g_autoptr (GPtrArray) list = file ? find_series (file, error) : NULL;
  if (list == NULL || !lb_source_choose (source, list->len, &index, error))
    return FALSE;

  g_auto (Reader) reader = { file, list->pdata[index] };
  if (!describe (&reader, source->job, error))
    return FALSE;
  if (reader.palette != NULL || reader.is_cmyk || reader.orientation > ORIENTATION_TOPLEFT
      || reader.series->function.is_set)
    return TRUE;

  if (reader.series->warning != NULL)
    lb_warn (source->job, "%s", reader.series->warning);
  pyramid->info = reader.info;
  return lb_tiff_open_pyramid (file, reader.series, list->len == 1, &reader.pixel, pyramid, access,
                               error);
}

const LbFormat lb_format_tiff = { lb_tiff_sniff,
                                  read_tiff,
                                  { ".tif", ".tiff" },
                                  NULL,
                                  lb_tiff_write,
                                  .list = list_tiff,
                                  .list_data_files = lb_tiff_list_ome_files,
                                  .open_slide = open_slide };
