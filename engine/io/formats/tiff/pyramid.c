#include "io/formats/tiff/pyramid.h"

/* A larger tile would drive everything else from the cache. */
#define MAX_TILE_BYTES (LB_SLIDE_CACHE_BYTES / 2)

typedef struct
{
  char *path;
  gsize size;
  gint64 modified;

  LbTiffPixel pixel;
  int n_planes;
  guint samples[LB_MAX_CHANNELS];                        /* see LbTiffPlane */
  guint64 offsets[LB_MAX_SLIDE_LEVELS][LB_MAX_CHANNELS]; /* of each plane's directory */
} Levels;

/* Going to another directory reads all its tiles' places, so each keeps a reader of its own. */
typedef struct
{
  const Levels *levels;
  LbSource source;
  GHashTable *readers; /* LbTiffFile, by a pointer to its offset */
} Handle;

static void
free_levels (gpointer levels)
{
  g_free (((Levels *) levels)->path);
  g_free (levels);
}

static void
close_handle (gpointer data)
{
  Handle *self = data;
  g_hash_table_unref (self->readers);
  lb_source_close (&self->source);
  g_free (self);
}

static gpointer
open_handle (gconstpointer file, GError **error)
{
  const Levels *levels = file;
  Handle *self = g_new (Handle, 1);
  *self = (Handle){ levels,
                    { levels->path },
                    g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) lb_tiff_file_free) };
  if (lb_source_open (&self->source, error))
    {
      self->source.size = levels->size;
      self->source.modified = levels->modified;
      return self;
    }
  close_handle (self);
  return NULL;
}

static LbTiffFile *
get_reader (Handle *self, const guint64 *offset, GError **error)
{
  LbTiffFile *file = g_hash_table_lookup (self->readers, offset);
  if (file == NULL && (file = lb_tiff_file_open_at (&self->source, *offset, error)) != NULL)
    g_hash_table_insert (self->readers, (gpointer) offset, file);
  return file;
}

static gboolean
read_tile (gpointer data, int level, int column, int row, guint8 *to, GError **error)
{
  Handle *self = data;
  const Levels *levels = self->levels;
  LbTiffPixel pixel = levels->pixel;
  gsize size = lb_sample_size (pixel.type) * pixel.channels;
  gboolean is_read = lb_source_check_unchanged (&self->source, error);
  for (int i = 0; is_read && i < levels->n_planes; i++)
    {
      LbTiffFile *file = get_reader (self, &levels->offsets[level][i], error);
      pixel.first = (int) levels->samples[i];
      is_read = file != NULL
                && lb_tiff_read_tile (file->tiff, &file->log, &pixel, column, row, to + i * size,
                                      levels->n_planes * size, error);
    }
  return is_read;
}

/* What a directory holds. */
typedef struct
{
  guint64 offset;
  LbSlideLevel level;
} Directory;

/* Adds the directory at @offset if it is in tiles, and a copy of @model at any size. */
static void
consider (LbTiffFile *file, guint64 offset, const LbTiffLayout *model, GArray *found)
{
  guint32 width = 0, height = 0, kind = 0;
  if (!TIFFSetSubDirectory (file->tiff, offset)
      || !TIFFGetField (file->tiff, TIFFTAG_TILEWIDTH, &width)
      || !TIFFGetField (file->tiff, TIFFTAG_TILELENGTH, &height))
    return;

  LbTiffLayout own = lb_tiff_layout (file->tiff);
  LbTiffPixel pixel;
  TIFFGetField (file->tiff, TIFFTAG_SUBFILETYPE, &kind);
  double scale = (double) own.width / model->width;
  if (own.samples == model->samples && own.bits == model->bits
      && own.sample_format == model->sample_format && !(kind & FILETYPE_MASK)
      && lb_tiff_pixel (file->tiff, TRUE, &pixel, NULL) && !pixel.through_rgba && scale <= 1
      && own.width >= 1 && own.height >= 1 && own.height <= model->height && width >= 1
      && height >= 1 && MAX (width, height) <= LB_MAX_SIDE
      && fabs (model->height * scale - own.height) <= 2.0 + 2.0 * own.height / own.width)
    g_array_append_vals (
        found,
        &(Directory){ offset, { (int) own.width, (int) own.height, (int) width, (int) height } },
        1);
}

/* The directories that may be the levels of @plane, itself first. Where pages that follow are the
 * levels, each size has one for every channel, and the plane's is the @rank-th. */
static GArray *
list_levels (LbTiffFile *file, const LbTiffPlane *plane, guint rank, gboolean is_alone)
{
  const LbTiffPage *own = lb_tiff_file_page (file, plane->page);
  GArray *found = g_array_new (FALSE, FALSE, sizeof (Directory));
  consider (file, own->offset, &own->layout, found);

  LbTiffTag tag;
  if (found->len > 0 && lb_tiff_find_tag (file, plane->page, TIFFTAG_SUBIFD, &tag))
    {
      int size = TIFFDataWidth (tag.type);
      for (guint64 i = 0; size >= 4 && i < MIN (tag.count, LB_MAX_SLIDE_LEVELS); i++)
        consider (file, lb_tiff_uint_at (file, tag.offset + i * size, size), &own->layout, found);
      return found;
    }

  guint32 width = own->layout.width;
  for (guint i = plane->page + 1, seen = 0; found->len > 0 && i < file->pages->len; i++)
    {
      const LbTiffPage *page = lb_tiff_file_page (file, i);
      if (!page->is_tiled || page->layout.width >= own->layout.width
          || (!is_alone && !page->is_preview))
        continue;
      seen = page->layout.width == width ? seen + 1 : 0;
      width = page->layout.width;
      if (seen == rank)
        consider (file, page->offset, &own->layout, found);
    }
  return found;
}

/* The levels are those that every plane has alike, each smaller than the last. */
static void
keep_common_levels (GPtrArray *planes, LbPyramid *pyramid, Levels *levels)
{
  const GArray *first = planes->pdata[0];
  gsize pixel_size = pyramid->info.channels * lb_sample_size (pyramid->info.type);
  pyramid->n_levels = 0;
  for (guint i = 0; i < first->len && pyramid->n_levels < LB_MAX_SLIDE_LEVELS; i++)
    {
      int n = pyramid->n_levels;
      LbSlideLevel level = g_array_index (first, Directory, i).level;
      gboolean is_usable =
          (gsize) level.tile_width * level.tile_height * pixel_size <= MAX_TILE_BYTES
          && (i == 0 || level.width < pyramid->levels[n - 1].width);
      for (guint p = 0; is_usable && p < planes->len; p++)
        {
          const GArray *own = planes->pdata[p];
          is_usable =
              i < own->len
              && memcmp (&g_array_index (own, Directory, i).level, &level, sizeof level) == 0;
          levels->offsets[n][p] = is_usable ? g_array_index (own, Directory, i).offset : 0;
        }
      if (is_usable)
        pyramid->levels[pyramid->n_levels++] = level;
      else if (i == 0)
        return;
    }
}

gboolean
lb_tiff_open_pyramid (LbTiffFile *file, const LbTiffSeries *series, gboolean is_alone,
                      const LbTiffPixel *pixel, LbPyramid *pyramid, LbSlideAccess *access,
                      GError **error)
{
  static const LbSlideReader reader = { open_handle, close_handle, read_tile, free_levels };
  const LbSource *source = file->source;
  const LbTiffLayout *model = &lb_tiff_file_page (file, series->model)->layout;
  if (series->depth > 1 || series->n_time_points > 1 || series->files->len > 0
      || series->is_contiguous || pixel->through_rgba || pyramid->info.channels > LB_MAX_CHANNELS
      || MAX (model->width, model->height) > LB_MAX_SIDE)
    return TRUE;

  g_autofree Levels *levels = g_new0 (Levels, 1);
  g_autoptr (GPtrArray) planes = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  for (int i = 0; i < series->channels; i++)
    {
      const LbTiffPlane *plane = &series->planes[i];
      if (plane->page >= file->pages->len
          || !lb_tiff_layouts_agree (&lb_tiff_file_page (file, plane->page)->layout, model))
        return TRUE;
      if (isinf (lb_tiff_file_page (file, plane->page)->least_size))
        return lb_fail_truncated (error);
      levels->samples[i] = plane->sample;
      g_ptr_array_add (planes,
                       list_levels (file, plane, plane->page - series->planes[0].page, is_alone));
    }
  keep_common_levels (planes, pyramid, levels);
  if (pyramid->n_levels == 0)
    return TRUE;

  levels->path = g_canonicalize_filename (source->path, NULL);
  levels->size = source->size;
  levels->modified = source->modified;
  levels->pixel = *pixel;
  levels->n_planes = series->channels;
  *access = (LbSlideAccess){ &reader, g_steal_pointer (&levels) };
  return TRUE;
}
