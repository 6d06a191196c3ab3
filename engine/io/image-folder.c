#include "io/image-folder.h"

#include "io/conversions.h"
#include "io/file-reading.h"
#include "io/folder.h"
#include "io/numbered-names.h"

#include <glib/gstdio.h>

/* From this many bytes on, files of one pattern and length are hardly alike by chance. */
#define TELLING_LENGTH (64 << 10)

/* Files with one pattern of name and one size. */
typedef struct
{
  LbImageInfo info;
  GPtrArray *paths;
} Group;

typedef struct
{
  LbSeries *series;  /* belongs to the scan's list */
  char *inner_id;    /* for an image that its file's reader gives whole; else NULL */
  LbNumberedSet set; /* without its paths, which the series has */
} Entry;

typedef struct
{
  GPtrArray *list;
  GArray *entries;
  GPtrArray *groups;
  GHashTable *groups_by_key;
  GHashTable *taken;  /* the paths in images that span files */
  GHashTable *damage; /* for a pattern, the GError of its first file that cannot be read */
  LbJob *job;
} Scan;

static void
free_group (gpointer group)
{
  g_ptr_array_unref (((Group *) group)->paths);
  g_free (group);
}

static void
clear_scan (Scan *scan)
{
  for (guint i = 0; i < scan->entries->len; i++)
    g_free (g_array_index (scan->entries, Entry, i).inner_id);
  g_array_unref (scan->entries);
  g_ptr_array_unref (scan->list);
  g_ptr_array_unref (scan->groups);
  g_hash_table_unref (scan->groups_by_key);
  g_hash_table_unref (scan->taken);
  g_hash_table_unref (scan->damage);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scan, clear_scan)

static Scan
new_scan (LbJob *job)
{
  return (Scan){
    lb_series_list_new (),
    g_array_new (FALSE, FALSE, sizeof (Entry)),
    g_ptr_array_new_with_free_func (free_group),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_error_free),
    job,
  };
}

/* The id comes from the first file's name, so that it holds when other images come and go. */
static void
add_entry (Scan *scan, Entry entry, const char *title, const LbImageInfo *info, char **files)
{
  g_autofree char *name = g_path_get_basename (files[0]);
  g_autofree char *key = g_strconcat (name, "/", entry.inner_id, NULL);
  entry.series = lb_series_list_add (scan->list, title, info);
  entry.series->files = g_strdupv (files);
  g_free (entry.series->id);
  entry.series->id = g_compute_checksum_for_string (G_CHECKSUM_SHA256, key, -1);
  entry.series->id[16] = '\0';
  g_array_append_val (scan->entries, entry);
}

static void
add_whole_images (Scan *scan, const char *path, GPtrArray *list)
{
  for (guint i = 0; i < list->len; i++)
    {
      const LbSeries *series = list->pdata[i];
      g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
      g_strv_builder_add (builder, path);
      for (char **file = series->files; *file != NULL; file++)
        if (!g_str_equal (*file, path))
          {
            g_strv_builder_add (builder, *file);
            g_hash_table_add (scan->taken, g_strdup (*file));
          }
      g_auto (GStrv) files = g_strv_builder_end (builder);
      add_entry (scan, (Entry){ .inner_id = g_strdup (series->id) }, series->title, &series->info,
                 files);
    }
}

/* NULL for a file that is no part of a stack. */
static Group *
find_group (Scan *scan, const char *path, const char *pattern)
{
  GError *damage = NULL;
  g_autoptr (GPtrArray) list = lb_list_file (path, NULL, &damage);
  if (list == NULL)
    {
      if (g_hash_table_contains (scan->damage, pattern))
        g_error_free (damage);
      else
        g_hash_table_insert (scan->damage, g_strdup (pattern), damage);
      return NULL;
    }

  const LbSeries *only = list->pdata[0];
  const LbImageInfo *info = &only->info;
  if (list->len > 1 || only->files[1] != NULL)
    {
      add_whole_images (scan, path, list);
      return NULL;
    }

  g_autofree char *size = lb_extent_to_string (info->extent);
  g_autofree char *key =
      g_strdup_printf ("%s %d %d %s", size, info->n_time_points, info->channels, pattern);
  Group *group = g_hash_table_lookup (scan->groups_by_key, key);
  if (group == NULL)
    {
      group = g_memdup2 (&(Group){ *info, g_ptr_array_new () }, sizeof *group);
      g_ptr_array_add (scan->groups, group);
      g_hash_table_insert (scan->groups_by_key, g_steal_pointer (&key), group);
    }
  return group;
}

static gboolean
holds_one_plane (const LbImageInfo *info)
{
  return info->extent.depth == 1 && info->n_time_points == 1;
}

/* Planes follow each other as slices; volumes and films, in time. */
static LbImageInfo
stack_info (LbImageInfo info, const LbNumberedSet *set)
{
  int depth = holds_one_plane (&info) ? set->depth : 1;
  gint64 time_points = (gint64) info.n_time_points * set->n_time_points * (set->depth / depth);
  info.extent.depth *= depth;
  info.n_time_points = (int) MIN (time_points, G_MAXINT);
  info.channels *= set->channels;
  if (set->channels > 1)
    info.display = (LbDisplayHints){ .channels_apart = TRUE };
  return info;
}

static void
add_stacks (Scan *scan, const Group *group)
{
  g_autoptr (GPtrArray) sets = lb_arrange_numbered (group->paths);
  for (guint i = 0; i < sets->len; i++)
    {
      const LbNumberedSet *set = sets->pdata[i];
      char **files = (char **) set->paths->pdata;
      g_autofree char *first = g_filename_display_basename (files[0]);
      g_autofree char *last = g_filename_display_basename (files[set->paths->len - 1]);
      g_autofree char *title = g_strconcat (first, files[1] ? " … " : NULL, last, NULL);
      LbImageInfo info = stack_info (group->info, set);
      Entry entry = { .set = *set };
      entry.set.paths = NULL;
      add_entry (scan, entry, title, &info, files);
    }
}

static int
by_planes (gconstpointer a, gconstpointer b)
{
  const LbSeries *p = *(LbSeries *const *) a, *q = *(LbSeries *const *) b;
  gint64 first = (gint64) p->info.extent.depth * p->info.n_time_points;
  gint64 second = (gint64) q->info.extent.depth * q->info.n_time_points;
  return (first < second) - (first > second);
}

static gboolean
scan_folder (Scan *scan, const char *folder, GError **error)
{
  g_auto (GStrv) paths = lb_folder_list_images (folder);
  g_autofree char *last_pattern = NULL;
  Group *group = NULL;
  goffset last_length = 0;
  for (char **path = paths; *path != NULL; path++)
    {
      GStatBuf status;
      if (!lb_job_check (scan->job, error))
        return FALSE;
      if (g_hash_table_contains (scan->taken, *path) || g_stat (*path, &status) != 0)
        continue;

      /* This spares a helper's start for each slice. Reading checks every file all the same. */
      char *pattern = lb_name_pattern (*path);
      if (group == NULL || status.st_size < TELLING_LENGTH || status.st_size != last_length
          || g_strcmp0 (pattern, last_pattern) != 0)
        group = find_group (scan, *path, pattern);
      if (group != NULL)
        g_ptr_array_add (group->paths, *path);
      g_free (last_pattern);
      last_pattern = pattern;
      last_length = status.st_size;
    }

  for (guint i = 0; i < scan->groups->len; i++)
    add_stacks (scan, scan->groups->pdata[i]);
  g_ptr_array_sort (scan->list, by_planes);
  if (scan->list->len > 0)
    return TRUE;

  g_autofree char *pattern = paths[0] ? lb_name_pattern (paths[0]) : NULL;
  const GError *damage = pattern ? g_hash_table_lookup (scan->damage, pattern) : NULL;
  if (damage != NULL)
    {
      g_propagate_error (error, g_error_copy (damage));
      return FALSE;
    }
  lb_fail (error, LB_ERROR_FORMAT, _ ("The folder holds no DICOM series and no other images"));
  return lb_blame_reading (error, folder);
}

GPtrArray *
lb_list_image_folder (const char *folder, LbJob *job, GError **error)
{
  g_auto (Scan) scan = new_scan (job);
  return scan_folder (&scan, folder, error) ? g_ptr_array_ref (scan.list) : NULL;
}

static gboolean
widen (LbImage **image, LbSampleType type, GError **error)
{
  g_autoptr (LbImage) narrow = *image;
  *image = lb_convert_samples (narrow, type, error);
  return *image != NULL;
}

/* Puts file number @index of the set into @stack, which the first file makes. */
static gboolean
place_file (LbImage **stack, const LbNumberedSet *set, guint index, const LbSource *request,
            LbJob *job, GError **error)
{
  g_autoptr (LbImage) part = lb_read_file (request, error);
  if (part == NULL)
    return FALSE;

  LbImageInfo info = stack_info (part->info, set);
  gpointer samples;
  if (*stack == NULL && (*stack = lb_image_alloc (&info, &samples, error)) == NULL)
    return lb_blame_reading (error, request->path);
  if (!lb_image_info_same_size (&info, &(*stack)->info) || info.channels != (*stack)->info.channels)
    {
      lb_fail (error, LB_ERROR_FORMAT,
               _ ("It differs in size or channels from the files before it"));
      return lb_blame_reading (error, request->path);
    }

  const LbGeometry *first = &(*stack)->info.geometry;
  if (fabs (info.geometry.spacing[0] / first->spacing[0] - 1) > 1e-3
      || !g_str_equal (info.geometry.unit, first->unit))
    lb_warn (job, _ ("The files differ in pixel size; that of the first was taken."));

  LbSampleType type = lb_common_sample_type (info.type, (*stack)->info.type);
  if (!widen (stack, type, error) || !widen (&part, type, error))
    return lb_blame_reading (error, request->path);

  gsize pixel = lb_sample_size (type) * part->info.channels;
  gsize size = lb_image_info_bytes (&part->info), channel = index % set->channels;
  guint8 *to = (guint8 *) (*stack)->data + (index - channel) * size + channel * pixel;
  lb_copy_strided (to, pixel * set->channels, part->data, pixel, pixel, size / pixel);
  return TRUE;
}

static LbImage *
read_stack (const Entry *entry, const LbSource *request, GError **error)
{
  g_autoptr (LbImage) stack = NULL;
  LbSource file = { .wants_labels = request->wants_labels, .job = request->job };
  for (guint i = 0, count = g_strv_length (entry->series->files); i < count; i++)
    {
      /* Each file would run the progress from 0 to 1. The first shows what all would warn of. */
      file.path = entry->series->files[i];
      file.job = i == 0 ? request->job : NULL;
      if (!place_file (&stack, &entry->set, i, &file, request->job, error)
          || !lb_report (request->job, i, count, error))
        return NULL;
    }

  const LbImageInfo *info = &entry->series->info;
  if (entry->set.has_gaps)
    lb_warn (request->job, _ ("The files’ numbers have gaps, so some may be missing."));
  if (entry->set.depth > 1 && info->extent.depth == entry->set.depth
      && info->geometry.spacing[2] == 1 && !g_str_equal (info->geometry.unit, "px"))
    lb_warn (request->job,
             _ ("The files do not say how far apart they lie; as slices, they count as 1 %s."),
             info->geometry.unit);
  return g_steal_pointer (&stack);
}

LbImage *
lb_read_image_folder (const LbSource *request, GError **error)
{
  g_auto (Scan) scan = new_scan (request->job);
  if (!scan_folder (&scan, request->path, error))
    return NULL;

  const LbSeries *first = scan.list->pdata[0];
  if (request->series == NULL && scan.list->len > 1)
    lb_warn (request->job, _ ("The folder holds several series (%u); “%s” was read."),
             scan.list->len, first->title);

  for (guint i = 0; i < scan.entries->len; i++)
    {
      const Entry *entry = &g_array_index (scan.entries, Entry, i);
      if (!g_str_equal (entry->series->id, request->series ? request->series : first->id))
        continue;
      if (entry->inner_id != NULL)
        return lb_read_file (&(LbSource){ entry->series->files[0], entry->inner_id,
                                          request->wants_labels, request->job },
                             error);

      g_autofree char *pattern = lb_name_pattern (entry->series->files[0]);
      const GError *damage = g_hash_table_lookup (scan.damage, pattern);
      if (damage == NULL)
        return read_stack (entry, request, error);
      g_propagate_error (error, g_error_copy (damage));
      return NULL;
    }
  lb_fail (error, LB_ERROR_INVALID, _ ("The folder does not hold the chosen series"));
  lb_blame_reading (error, request->path);
  return NULL;
}
