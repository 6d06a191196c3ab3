/* Each finished image leaves a record in a hidden folder: a fingerprint of all that went into it,
 * then its rows of the table. It takes its place together with the outputs, and last, so a batch
 * that is stopped at any moment can go on from the records. */
#include "project/batch.h"

#include "core/parallel.h"
#include "io/export/export.h"
#include "io/export/table.h"
#include "io/file-errors.h"
#include "io/image-file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdint.h>

#define RECORD_FOLDER ".levelbrush-batch"
/* In that folder: the checksum of each image written, under the image's name. */
#define WRITTEN_FOLDER ".written"
/* Each image uses every core; a second fills the gaps while the first is read or written. */
#define DEFAULT_THREADS 2

typedef struct
{
  LbBatch *batch;
  LbJob *job;
  int n_threads;
  char *settings; /* all that the items' fingerprints share */
  char *records;
  int next;
  GMutex lock;
  guint ended;
} Shared;

static void
describe_file (GString *text, const char *path)
{
  GStatBuf status;
  if (path != NULL && g_stat (path, &status) == 0)
    g_string_append_printf (text, "\n%jd %jd.%ld", (intmax_t) status.st_size,
                            (intmax_t) status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/* A line of its own. */
static char *
take_fingerprint (const Shared *shared, const LbBatchItem *item)
{
  const LbRecipe *recipe = shared->batch->recipe;
  g_autofree char *seeds = lb_recipe_find_file (recipe, recipe->seeds, item->path);
  g_autofree char *init = lb_recipe_find_file (recipe, recipe->init, item->path);
  g_autofree char *path = g_canonicalize_filename (item->path, NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  g_string_printf (text, "%s\n%s\n%s", shared->settings, item->title, path);
  for (char **file = item->files; *file != NULL; file++)
    describe_file (text, *file);
  describe_file (text, seeds);
  describe_file (text, init);

  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, -1);
  return g_strconcat (digest, "\n", NULL);
}

static char *
sum_file (const char *path)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  g_autoptr (GBytes) bytes = file ? g_mapped_file_get_bytes (file) : NULL;
  return bytes ? g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, bytes) : NULL;
}

static char *
name_note (const LbBatch *self, const char *output)
{
  g_autofree char *name = g_path_get_basename (output);
  return g_build_filename (self->folder, RECORD_FOLDER, WRITTEN_FOLDER, name, NULL);
}

static gboolean
note_written (const LbBatch *self, GStrv outputs, GError **error)
{
  for (; *outputs != NULL; outputs++)
    {
      g_autofree char *note = name_note (self, *outputs);
      g_autofree char *sum = lb_is_image_ending (*outputs) ? sum_file (*outputs) : NULL;
      if (sum != NULL
          && !g_file_set_contents_full (note, sum, -1, G_FILE_SET_CONTENTS_NONE, 0666, error))
        return FALSE;
    }
  return TRUE;
}

/* By content, so that a picture which has taken an output's name is an input like any other. */
gboolean
lb_batch_has_written (const LbBatch *self, const char *path)
{
  g_autofree char *note = name_note (self, path);
  g_autofree char *noted = NULL;
  g_autofree char *folder = g_path_get_dirname (path);
  if (!g_file_get_contents (note, &noted, NULL, NULL) || !lb_same_file (folder, self->folder))
    return FALSE;

  g_autofree char *sum = sum_file (path);
  return g_strcmp0 (sum, noted) == 0;
}

/* The item's rows, if an earlier run left them and all its outputs. */
static char *
recall (const char *record, const char *fingerprint, GStrv outputs)
{
  g_autofree char *text = NULL;
  if (!g_file_get_contents (record, &text, NULL, NULL) || !g_str_has_prefix (text, fingerprint))
    return NULL;
  for (; *outputs != NULL; outputs++)
    if (!g_file_test (*outputs, G_FILE_TEST_IS_REGULAR))
      return NULL;
  return g_strdup (text + strlen (fingerprint));
}

/* Stages the exports, and returns the rows. */
static char *
stage_results (const LbBatch *batch, const LbBatchItem *item, const LbProject *project,
               GStrv outputs, LbStaging *staging, LbJob *job, GError **error)
{
  const LbSegmentation *segmentation = project->segmentation;
  g_autoptr (LbImage) series = lb_segmentation_view (segmentation, project->image);
  g_autoptr (LbImage) image = batch->time_point < 0
                                  ? lb_image_ref (series)
                                  : lb_image_select_time_point (series, batch->time_point);
  g_autofree LbTileMap **labels = g_new (LbTileMap *, image->info.n_time_points);
  for (int i = 0; i < image->info.n_time_points; i++)
    labels[i] = segmentation->time_points[project->time_point + i]->maps[LB_MAP_LABELS];

  /* Whether an output may replace an input was settled for the whole batch. */
  LbExport export = { labels, image->info.n_time_points, .image = image, .image_path = item->path,
                      .may_replace_image = TRUE };
  for (char **path = outputs; *path != NULL; path++)
    if (lb_is_project_ending (*path) ? !lb_project_stage (project, staging, *path, NULL, error)
                                     : !lb_export_stage (&export, staging, *path, job, error))
      return NULL;
  return lb_export_table (&export, item->title, job, error);
}

static LbBatchState
process (const Shared *shared, LbBatchItem *item, LbJob *job, GError **error)
{
  const LbBatch *batch = shared->batch;
  g_auto (GStrv) outputs = lb_batch_item_outputs (batch, item);
  g_autofree char *record = g_build_filename (shared->records, item->stem, NULL);
  g_autofree char *fingerprint = take_fingerprint (shared, item);
  if (!batch->restart && (item->table = recall (record, fingerprint, outputs)) != NULL)
    return LB_BATCH_KEPT;

  g_autoptr (LbImage) image = lb_read_image (item->path, item->series, job, error);
  g_autoptr (LbProject) project =
      image ? lb_recipe_run (batch->recipe, image, item->path, batch->time_point, job, error)
            : NULL;
  g_autoptr (LbStaging) staging = lb_staging_new ();
  g_autofree char *table =
      project ? stage_results (batch, item, project, outputs, staging, job, error) : NULL;
  if (table == NULL)
    return LB_BATCH_FAILED;

  g_autofree char *text = g_strconcat (fingerprint, table, NULL);
  if (!lb_staging_add (staging, record, text, strlen (text), error)
      || !lb_staging_commit (staging, error) || !note_written (batch, outputs, error))
    return LB_BATCH_FAILED;
  item->table = g_steal_pointer (&table);
  return LB_BATCH_DONE;
}

static void
announce (Shared *shared, LbBatchItem *item, LbJob *job)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared->lock);
  g_auto (GStrv) warnings = lb_job_take_warnings (job);
  for (int i = 0; warnings != NULL && warnings[i] != NULL; i++)
    lb_job_warn (shared->job, "%s: %s", item->title, warnings[i]);

  if (item->error != NULL && strstr (item->error->message, item->path) == NULL)
    g_prefix_error (&item->error, "%s: ", item->path);
  lb_job_set_progress (shared->job, (double) ++shared->ended / shared->batch->items->len);
  if (shared->batch->on_item != NULL)
    shared->batch->on_item (item, shared->batch->data);
}

static gpointer
segmentation (gpointer data)
{
  Shared *shared = data;
  GPtrArray *items = shared->batch->items;
  g_autoptr (LbJob) job =
      lb_job_new_child (shared->job, shared->batch->device_memory / shared->n_threads);

  for (guint i; lb_job_check (job, NULL) && (i = g_atomic_int_add (&shared->next, 1)) < items->len;)
    {
      LbBatchItem *item = items->pdata[i];
      LbBatchState state = process (shared, item, job, &item->error);
      if (g_error_matches (item->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        break;
      item->state = state;
      item->objects = item->table ? lb_table_count_rows (item->table) : 0;
      announce (shared, item, job);
    }
  return NULL;
}

static void
work_in_threads (Shared *shared)
{
  g_mutex_init (&shared->lock);
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  for (int i = 1; i < shared->n_threads; i++)
    g_ptr_array_add (threads, g_thread_new ("batch", segmentation, shared));
  segmentation (shared);
  for (guint i = 0; i < threads->len; i++)
    g_thread_join (threads->pdata[i]);
  g_mutex_clear (&shared->lock);
}

static gboolean
write_table (const LbBatch *self, const char *path, GError **error)
{
  g_autoptr (GPtrArray) tables = g_ptr_array_new ();
  for (guint i = 0; i < self->items->len; i++)
    if (((LbBatchItem *) self->items->pdata[i])->table != NULL)
      g_ptr_array_add (tables, ((LbBatchItem *) self->items->pdata[i])->table);
  if (tables->len == 0)
    return TRUE;

  g_autofree char *text = lb_tables_join ((const char *const *) tables->pdata, tables->len);
  return lb_write_atomically (path, text, strlen (text), error);
}

gboolean
lb_batch_run (LbBatch *self, LbJob *job, GError **error)
{
  g_autofree char *table = g_build_filename (self->folder, LB_BATCH_TABLE, NULL);
  g_autofree char *records = g_build_filename (self->folder, RECORD_FOLDER, NULL);
  g_autofree char *written = g_build_filename (records, WRITTEN_FOLDER, NULL);
  if (g_mkdir_with_parents (written, 0777) != 0)
    return lb_fail_errno (error, errno) || lb_blame_writing (error, self->folder);
  if (!lb_check_writable (table, error))
    return FALSE;

  g_autofree char *recipe = lb_recipe_to_json (self->recipe);
  g_autofree char *settings = g_strdup_printf ("%s %d %s", LB_VERSION, self->time_point, recipe);
  int threads =
      self->threads > 0 ? self->threads : MIN (DEFAULT_THREADS, lb_parallel_get_threads ());
  work_in_threads (
      &(Shared){ self, job, MIN (threads, (int) self->items->len), settings, records });
  return lb_job_check (job, error) && write_table (self, table, error);
}
