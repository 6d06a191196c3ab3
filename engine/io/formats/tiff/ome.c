/* OME-TIFF: from the XML's images to planes, which may lie in several files. */
#include "io/formats/tiff/ome-xml.h"
#include "io/settings-text.h"

#define MISSING G_MAXUINT
/* For all of a file's images together. */
#define MAX_PLANES (1 << 23)
/* What parsing takes for each byte of XML, at most. */
#define XML_GROWTH 16

typedef struct
{
  LbTiffFile *file;
  char *uuid, *name; /* by which the XML knows this file; either may be NULL */
  guint next_page;   /* for an image that does not say where its planes are */
  double planes_left;
} Placer;

/* The path of a file that the XML names; NULL where there is none. It must lie in or below the
 * folder of the file at hand. */
static char *
find_beside (const LbSource *source, const char *name)
{
  if (source->path == NULL || name == NULL)
    return NULL;
  g_autofree char *folder = g_path_get_dirname (source->path);
  g_autofree char *relative = g_strdelimit (g_strdup (name), "\\", '/');
  gboolean leaves = relative[0] == '/' || strchr (relative, ':') || strstr (relative, "../");
  g_autofree char *last = g_path_get_basename (relative);
  g_autofree char *path = g_build_filename (folder, leaves ? last : relative, NULL);
  return g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer (&path) : NULL;
}

/* Files get renamed, so a UUID goes before a name, and a set of one file is the file at hand. */
static void
identify_file (Placer *placer, const LbOme *ome, const char *uuid)
{
  const LbOmeRun *first = NULL;
  gboolean is_alone = TRUE;
  for (guint i = 0; i < ome->images->len; i++)
    {
      const GArray *runs = ((LbOmeImage *) ome->images->pdata[i])->runs;
      for (guint r = 0; r < runs->len; r++)
        {
          const LbOmeRun *run = &g_array_index (runs, LbOmeRun, r);
          if (uuid != NULL && g_strcmp0 (run->uuid, uuid) == 0)
            {
              placer->uuid = g_strdup (uuid);
              return;
            }
          first = first ? first : run;
          is_alone &= g_strcmp0 (run->file_name, first->file_name) == 0
                      && (run->file_name != NULL || g_strcmp0 (run->uuid, first->uuid) == 0);
        }
    }

  const char *path = placer->file->source->path;
  if (is_alone && first != NULL)
    {
      placer->uuid = g_strdup (first->uuid);
      placer->name = g_strdup (first->file_name);
    }
  else if (path != NULL)
    placer->name = g_path_get_basename (path);
}

static gboolean
is_here (const Placer *placer, const LbOmeRun *run)
{
  if (run->uuid == NULL && run->file_name == NULL)
    return TRUE;
  if (placer->name != NULL)
    return g_strcmp0 (run->file_name, placer->name) == 0;
  return placer->uuid != NULL && g_strcmp0 (run->uuid, placer->uuid) == 0;
}

/* As LbTiffPlane counts files, or MISSING. @known keeps the answer for each name. */
static guint
number_file (const Placer *placer, const LbOmeRun *run, GHashTable *known, LbTiffSeries *series)
{
  gpointer number;
  if (is_here (placer, run) || run->file_name == NULL)
    return is_here (placer, run) ? 0 : MISSING;
  if (!g_hash_table_lookup_extended (known, run->file_name, NULL, &number))
    {
      char *path = find_beside (placer->file->source, run->file_name);
      if (path != NULL)
        g_ptr_array_add (series->files, path);
      number = GUINT_TO_POINTER (path ? series->files->len : MISSING);
      g_hash_table_insert (known, run->file_name, number);
    }
  return GPOINTER_TO_UINT (number);
}

static int
by_first_plane (gconstpointer a, gconstpointer b)
{
  const LbOmeRun *p = a, *q = b;
  return (p->first > q->first) - (p->first < q->first);
}

/* A run that gives no count ends where the next begins. */
static void
place_runs (const Placer *placer, const LbOmeImage *image, LbTiffSeries *series)
{
  const LbTiffLayout *model = &lb_tiff_file_page (placer->file, series->model)->layout;
  g_autoptr (GHashTable) known = g_hash_table_new (g_str_hash, g_str_equal);
  gsize count = lb_tiff_series_count (series);
  for (gsize i = 0; i < count; i++)
    series->planes[i].file = MISSING;

  g_array_sort (image->runs, by_first_plane);
  for (guint r = 0; r < image->runs->len; r++)
    {
      const LbOmeRun *run = &g_array_index (image->runs, LbOmeRun, r);
      guint64 end = MIN (run->first + run->count, count);
      if (r + 1 < image->runs->len && run[1].count > 0)
        end = MIN (end, run[1].first);
      guint file = number_file (placer, run, known, series);
      for (guint64 plane = run->first; plane < end; plane++)
        {
          guint page = run->page + (guint) (plane - run->first);
          if (file == 0
              && (page >= placer->file->pages->len
                  || !lb_tiff_layouts_agree (&lb_tiff_file_page (placer->file, page)->layout,
                                             model)))
            break;
          series->planes[lb_tiff_axes_place (&image->axes, plane)] = (LbTiffPlane){ file, page };
        }
    }
}

/* Keeps the longest stretch along one axis that lacks no plane, if there is one. The planes form
 * blocks of @stride, and *@size such blocks make one pass along the axis. */
static gboolean
keep_whole_stretch (LbTiffSeries *series, int *size, gsize stride)
{
  gsize count = lb_tiff_series_count (series), length = *size, kept = 0;
  g_autofree guint8 *lacks = g_try_malloc0 (length);
  gsize best_start = 0, best_end = 0;
  if (lacks == NULL)
    return FALSE;
  for (gsize i = 0; i < count; i++)
    lacks[i / stride % length] |= series->planes[i].file == MISSING;
  for (gsize i = 0, start = 0; i < length; i++)
    if (lacks[i])
      start = i + 1;
    else if (i + 1 - start > best_end - best_start)
      best_start = start, best_end = i + 1;
  if (best_end == 0)
    return FALSE;

  for (gsize i = 0; i < count; i++)
    if (i / stride % length >= best_start && i / stride % length < best_end)
      series->planes[kept++] = series->planes[i];
  *size = (int) (best_end - best_start);
  return TRUE;
}

/* Planes are missing where an acquisition broke off, or only some files of a set were copied. They
 * are never made up. */
static void
leave_out_missing (LbTiffSeries *series, gboolean is_extract)
{
  gsize count = lb_tiff_series_count (series), missing = 0, kept = 0;
  for (gsize i = 0; i < count; i++)
    missing += series->planes[i].file == MISSING;
  if (missing == 0)
    return;

  if (!keep_whole_stretch (series, &series->n_time_points, count / series->n_time_points)
      && !keep_whole_stretch (series, &series->channels, 1)
      && !keep_whole_stretch (series, &series->depth, series->channels))
    {
      for (gsize i = 0; i < count; i++)
        if (series->planes[i].file != MISSING)
          series->planes[kept++] = series->planes[i];
      series->n_time_points = series->channels = 1;
      series->depth = (int) kept;
    }
  if (!is_extract)
    series->warning = g_strdup_printf (
        _ ("Some planes are missing (%zu of %zu), perhaps with their files. What was read has time "
           "points: %d, slices: %d, channels: %d."),
        missing, count, series->n_time_points, series->depth, series->channels);
}

static gboolean
is_preview_name (const char *name)
{
  static const char *const names[] = { "thumbnail", "thumbnail image", "label",    "label image",
                                       "macro",     "macro image",     "overview", NULL };
  g_autofree char *lower = g_ascii_strdown (name ? name : "", -1);
  return g_strv_contains (names, lower);
}

/* Passes over an image with no plane in this file: each file of a set, such as one for each stage
 * position, describes the images of all. */
static gboolean
add_image (Placer *placer, LbOmeImage *image, GPtrArray *list, GError **error)
{
  LbTiffFile *file = placer->file;
  double count = lb_tiff_axes_size (&image->axes, "TZC");
  if (image->runs->len == 0)
    {
      g_array_append_vals (image->runs, &(LbOmeRun){ 0, placer->next_page, G_MAXINT }, 1);
      placer->next_page = (guint) MIN (placer->next_page + count, G_MAXINT);
    }

  const LbOmeRun *own = NULL;
  gboolean spans_files = FALSE;
  for (guint r = 0; r < image->runs->len; r++)
    {
      const LbOmeRun *run = &g_array_index (image->runs, LbOmeRun, r);
      spans_files |= !is_here (placer, run);
      if (own == NULL && is_here (placer, run) && run->count > 0 && run->page < file->pages->len)
        own = run;
    }
  if (own == NULL || count > placer->planes_left
      || (list->len > 0
          && (is_preview_name (image->name) || lb_tiff_file_page (file, own->page)->is_preview)))
    return TRUE;

  placer->planes_left -= count;
  LbTiffSeries *series =
      lb_tiff_series_add (list, file, own->page, (int) lb_tiff_axes_size (&image->axes, "T"),
                          (int) lb_tiff_axes_size (&image->axes, "Z"),
                          (int) lb_tiff_axes_size (&image->axes, "C"), error);
  if (series == NULL)
    return FALSE;

  const LbTiffLayout *layout = &lb_tiff_file_page (file, series->model)->layout;
  series->title = g_strdup (image->name);
  series->is_measured = TRUE;
  series->has_no_alpha = layout->is_planar || layout->bits > 8;
  series->geometry.frame_interval = image->geometry.frame_interval;
  series->geometry.spacing[2] = image->geometry.spacing[2];
  if (!g_str_equal (image->geometry.unit, "px") || image->geometry.spacing[0] != 1)
    {
      series->geometry = image->geometry;
      series->noted_size = (LbNotedSize){ 0 };
    }

  /* A single page is more likely taken from a stack, description and all, than what is left of one.
   */
  place_runs (placer, image, series);
  leave_out_missing (series, file->pages->len == 1 && !spans_files);
  if (series->depth == 0)
    g_ptr_array_remove_index (list, list->len - 1);
  return TRUE;
}

/* The XML of a companion file, or of the TIFF that has it for a whole set. */
static char *
read_companion (const char *path)
{
  g_auto (LbSource) source = { .path = path };
  if (path == NULL || !lb_source_open (&source, NULL))
    return NULL;
  if (!lb_tiff_sniff (source.start, source.size))
    return lb_settings_read (&source, 0, source.size);
  g_autoptr (LbTiffFile) file = lb_tiff_file_open (&source, NULL);
  return file ? lb_tiff_tag_text (file, 0, TIFFTAG_IMAGEDESCRIPTION) : NULL;
}

static LbOme *
parse (const LbTiffFile *file, const char *xml, GError **error)
{
  return lb_memory_check ((double) XML_GROWTH * strlen (xml), error)
             ? lb_ome_parse (xml, lb_tiff_file_page (file, 0)->layout.samples)
             : NULL;
}

/* NULL for a file that is no OME-TIFF. */
static char *
read_xml (const LbTiffFile *file)
{
  g_autofree char *xml = lb_tiff_tag_text (file, 0, TIFFTAG_IMAGEDESCRIPTION);
  gboolean is_ome = xml != NULL && (strstr (xml, "<OME") != NULL || strstr (xml, ":OME") != NULL);
  return is_ome ? g_steal_pointer (&xml) : NULL;
}

GStrv
lb_tiff_list_ome_files (const LbSource *source)
{
  g_autoptr (LbTiffFile) file = lb_tiff_file_glance (source);
  g_autofree char *xml = file ? read_xml (file) : NULL;
  g_autoptr (LbOme) own = xml ? parse (file, xml, NULL) : NULL;
  if (own == NULL)
    return NULL;

  g_autofree char *metadata = find_beside (source, own->metadata_file);
  g_autofree char *companion = read_companion (metadata);
  g_autoptr (LbOme) shared = companion ? parse (file, companion, NULL) : NULL;
  const GPtrArray *images = (shared ? shared : own)->images;
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  if (metadata != NULL)
    g_strv_builder_add (paths, metadata);
  for (guint i = 0; i < images->len; i++)
    {
      const GArray *runs = ((LbOmeImage *) images->pdata[i])->runs;
      for (guint r = 0; r < runs->len; r++)
        {
          char *name = g_array_index (runs, LbOmeRun, r).file_name;
          g_autofree char *path =
              name && g_hash_table_add (seen, name) ? find_beside (source, name) : NULL;
          if (path != NULL)
            g_strv_builder_add (paths, path);
        }
    }
  return g_strv_builder_end (paths);
}

gboolean
lb_tiff_list_ome (LbTiffFile *file, GPtrArray *list, GError **error)
{
  g_autofree char *xml = read_xml (file);
  if (xml == NULL)
    return TRUE;
  g_autoptr (LbOme) own = parse (file, xml, error);
  if (own == NULL)
    return FALSE;

  g_autofree char *path = find_beside (file->source, own->metadata_file);
  g_autofree char *companion = read_companion (path);
  g_autoptr (LbOme) shared = companion ? parse (file, companion, error) : NULL;
  if (companion != NULL && shared == NULL)
    return FALSE;

  const LbOme *ome = shared ? shared : own;
  Placer placer = { file, .planes_left = MAX_PLANES };
  identify_file (&placer, ome, own->uuid);
  gboolean is_placed = TRUE;
  for (guint i = 0; is_placed && i < ome->images->len; i++)
    is_placed = add_image (&placer, ome->images->pdata[i], list, error);
  g_free (placer.uuid);
  g_free (placer.name);
  if (!is_placed || list->len > 0 || (ome->images->len == 0 && own->metadata_file == NULL))
    return is_placed;

  if (!lb_tiff_list_plain (file, list, error))
    return FALSE;
  ((LbTiffSeries *) list->pdata[0])->warning = g_strdup (
      _ ("The file is one of a set whose description is missing or does not name it; only "
         "its own pages were read, as slices."));
  return TRUE;
}
