#include "project/batch.h"

#include "core/file-errors.h"
#include "core/parallel.h"
#include "io/stamp.h"
#include "ops/job-network.h"
#include "project/batch-journal.h"
#include "project/batch-record.h"
#include "project/folder-scale.h"
#include "project/open.h"
#include "project/outputs.h"

#include <errno.h>
#include <glib/gstdio.h>

/* Each image uses every core; a second fills the gaps while the first is read or written. */
#define DEFAULT_THREADS 2
/* Release 1.0 began a fingerprint with its version. It stays, so that an upgrade redoes no batch.
 */
#define FINGERPRINT_START "1.0.0"

typedef struct
{
  LbBatch *batch;
  LbJob *job;
  char *recipe;     /* as text */
  GPtrArray *share; /* the items of this part */
  int n_threads;
  int next, n_kept; /* atomic */
  GMutex lock;
  guint ended;
} Shared;

/* No folder's name goes into it, so a study may be renamed, or mounted elsewhere. */
static LbFingerprint
take_fingerprint (const Shared *shared, const LbBatchItem *item)
{
  const LbBatch *batch = shared->batch;
  g_autofree char *seeds = lb_recipe_find_file (batch->recipe, batch->recipe->seeds, item->path);
  g_autofree char *init = lb_recipe_find_file (batch->recipe, batch->recipe->init, item->path);
  g_autoptr (GString) files = g_string_new (NULL);
  for (char **file = item->files; *file != NULL; file++)
    lb_stamp_file (files, *file);
  lb_stamp_file (files, seeds);
  lb_stamp_file (files, init);
  if (batch->recipe->spacing[0] == 0)
    lb_folder_scale_describe (item->path, files);
  if (batch->network != NULL)
    g_string_append_printf (files, "\nnetwork %s", batch->network);
  if (batch->series > 0)
    g_string_append_printf (files, "\nseries %d", batch->series);
  LbBox box = batch->region.box;
  if (lb_region_choice_is_set (batch->region))
    g_string_append_printf (files, "\nregion %d %d %d %d %d", box.x, box.y, box.width, box.height,
                            batch->region.level);

  /* Release 1.0 took no note of these. */
  g_autoptr (GString) companions = g_string_new (NULL);
  lb_stamp_companions (companions, item->path);
  lb_stamp_companions (companions, seeds);
  lb_stamp_companions (companions, init);

  g_autofree char *path = g_canonicalize_filename (item->path, NULL);
  g_autofree char *present =
      g_strdup_printf (FINGERPRINT_START " %d %s\n%s%s%s", batch->time_point, shared->recipe,
                       item->title, files->str, companions->str);
  g_autofree char *former =
      g_strdup_printf (FINGERPRINT_START " %d %s\n%s\n%s%s", batch->time_point, shared->recipe,
                       item->title, path, files->str);
  return (LbFingerprint){ g_compute_checksum_for_string (G_CHECKSUM_SHA256, present, -1),
                          g_compute_checksum_for_string (G_CHECKSUM_SHA256, former, -1) };
}

static gboolean
all_exist (GStrv paths)
{
  for (; *paths != NULL; paths++)
    if (!g_file_test (*paths, G_FILE_TEST_IS_REGULAR))
      return FALSE;
  return TRUE;
}

/* Whether an output is an input was settled for the whole batch. A NULL @stem is the table's. */
static gboolean
may_replace (const LbBatch *batch, const char *stem, const char *const *paths, GError **error)
{
  for (; !batch->is_forced && *paths != NULL; paths++)
    {
      g_autofree char *digests = lb_batch_claim (batch->folder, stem, *paths);
      if (!lb_consent_check (&(LbConsent){ .digests = digests }, *paths, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
search_slide (const LbBatch *batch, const LbBatchItem *item, const LbFingerprint *fingerprint,
              LbSegmentation *segmentation, LbJob *job, GError **error)
{
  g_autofree char *path = lb_batch_name_journal (batch->folder, item->stem);
  if (batch->restart)
    g_unlink (path);
  LbSlideSearch search = { .scale =
                               lb_region_choice_get_search_scale (batch->region, segmentation) };
  g_autoptr (LbBatchJournal) journal =
      lb_batch_journal_open (path, fingerprint->present, segmentation->whole.extent, &search);
  return lb_recipe_run_on_slide (batch->recipe, segmentation, search, job, error);
}

static LbSegmentation *
segment (const LbBatch *batch, const LbBatchItem *item, const LbFingerprint *fingerprint,
         LbJob *job, GError **error)
{
  g_autofree char *chosen = NULL;
  if (item->series == NULL && !lb_find_series (item->path, batch->series, &chosen, job, error))
    return NULL;

  g_autoptr (LbSegmentation) segmentation =
      (lb_recipe_suits_slide (batch->recipe) ? lb_segmentation_open_to_search
                                             : lb_segmentation_open_pixels) (
          item->path, chosen ? chosen : item->series, batch->region, job, error);
  return segmentation
                 && (segmentation->footprints
                         ? search_slide (batch, item, fingerprint, segmentation, job, error)
                         : lb_recipe_run (batch->recipe, segmentation, batch->time_point, job,
                                          error))
             ? g_steal_pointer (&segmentation)
             : NULL;
}

/* Writes the item's outputs and its record, and returns its rows. */
static LbTable *
process (const LbBatch *batch, const LbBatchItem *item, const char *const *paths,
         const LbFingerprint *fingerprint, LbJob *job, GError **error)
{
  g_autoptr (LbSegmentation) segmentation = may_replace (batch, item->stem, paths, error)
                                                ? segment (batch, item, fingerprint, job, error)
                                                : NULL;
  if (segmentation == NULL)
    return NULL;

  /* A recipe's channel only steers the search. */
  LbOutputs outputs = { paths, .selection = { batch->time_point, LB_ALL_CHANNELS } };
  g_autoptr (LbStaging) staging = lb_staging_new ();
  g_autoptr (LbTable) table =
      lb_segmentation_tabulate (segmentation, outputs.selection, job, error);
  gboolean is_written =
      table != NULL && lb_outputs_stage (&outputs, segmentation, staging, job, error)
      && lb_batch_stage_record (batch->folder, item->stem, fingerprint, table, staging, error)
      && may_replace (batch, item->stem, paths, error)
      && lb_batch_note_written (batch->folder, staging, paths, error)
      && lb_staging_commit (staging, error);
  g_autofree char *journal = lb_batch_name_journal (batch->folder, item->stem);
  if (is_written && segmentation->footprints != NULL)
    g_unlink (journal);
  return is_written ? g_steal_pointer (&table) : NULL;
}

static void
recall_or_process (const Shared *shared, LbBatchItem *item, LbJob *job)
{
  const LbBatch *batch = shared->batch;
  g_auto (GStrv) paths = lb_batch_item_outputs (batch, item);
  g_auto (LbFingerprint) fingerprint = take_fingerprint (shared, item);
  if (!batch->restart && all_exist (paths)
      && (item->table = lb_batch_recall (batch->folder, item->stem, &fingerprint)) != NULL)
    item->state = LB_BATCH_KEPT;
  else if ((item->table =
                process (batch, item, (const char *const *) paths, &fingerprint, job, &item->error))
           != NULL)
    item->state = LB_BATCH_DONE;
  else if (!g_error_matches (item->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    item->state = LB_BATCH_FAILED;

  item->objects = item->table ? item->table->n_rows : 0;
  if (item->state == LB_BATCH_FAILED && batch->n_parts > 1)
    lb_batch_record_failure (batch->folder, item->stem, &fingerprint);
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
  lb_job_set_progress (shared->job, (double) ++shared->ended / shared->share->len);
  if (shared->batch->on_item != NULL)
    shared->batch->on_item (item, shared->batch->data);
}

static gpointer
work (gpointer data)
{
  Shared *shared = data;
  for (guint i; lb_job_check (shared->job, NULL)
                && (i = g_atomic_int_add (&shared->next, 1)) < shared->share->len;)
    {
      /* A job gives each warning only once, and every image needs its own. */
      g_autoptr (LbJob) job =
          lb_job_new_child (shared->job, shared->batch->device_memory / shared->n_threads);

      /* One slide may take hours. */
      if (shared->share->len == 1 && lb_recipe_suits_slide (shared->batch->recipe))
        lb_job_share_progress (job, shared->job);

      /* Of the images to come, as many may be done already as of those so far. */
      double share_to_do = 1 - g_atomic_int_get (&shared->n_kept) / (i + 1.0);
      lb_job_foresee (job, MAX (share_to_do, 0) * (shared->share->len - 1 - i));

      LbBatchItem *item = shared->share->pdata[i];
      recall_or_process (shared, item, job);
      g_atomic_int_add (&shared->n_kept, item->state == LB_BATCH_KEPT);
      if (item->state != LB_BATCH_WAITING)
        announce (shared, item, job);
    }
  return NULL;
}

static void
work_in_threads (Shared *shared)
{
  g_mutex_init (&shared->lock);
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  for (GThread *thread; (int) threads->len + 1 < shared->n_threads
                        && (thread = g_thread_try_new ("batch", work, shared, NULL)) != NULL;)
    g_ptr_array_add (threads, thread);
  work (shared);
  for (guint i = 0; i < threads->len; i++)
    g_thread_join (threads->pdata[i]);
  g_mutex_clear (&shared->lock);
}

/* Takes the rows of the other parts' images from their records. FALSE while one has yet to end. */
static gboolean
recall_other_parts (const Shared *shared)
{
  const LbBatch *batch = shared->batch;
  for (guint i = 0; i < batch->items->len; i++)
    {
      LbBatchItem *item = batch->items->pdata[i];
      if (item->state != LB_BATCH_WAITING)
        continue;

      g_auto (LbFingerprint) fingerprint = take_fingerprint (shared, item);
      item->table = lb_batch_recall (batch->folder, item->stem, &fingerprint);
      if (item->table == NULL && !lb_batch_recall_failure (batch->folder, item->stem, &fingerprint))
        return FALSE;
    }
  return TRUE;
}

static gboolean
write_table (const Shared *shared, const char *const *path, GError **error)
{
  LbBatch *batch = shared->batch;
  g_autoptr (GPtrArray) tables = g_ptr_array_new ();
  g_autoptr (GPtrArray) titles = g_ptr_array_new ();
  batch->is_complete = recall_other_parts (shared);
  for (guint i = 0; batch->is_complete && i < batch->items->len; i++)
    {
      LbBatchItem *item = batch->items->pdata[i];
      if (item->table != NULL)
        {
          g_ptr_array_add (tables, item->table);
          g_ptr_array_add (titles, item->title);
          batch->objects += item->table->n_rows;
        }
    }
  if (!may_replace (batch, NULL, path, error))
    return FALSE;

  /* An earlier table would pass for this run's. */
  if (tables->len == 0)
    return g_unlink (*path) == 0 || errno == ENOENT || lb_fail_errno (error, errno)
           || lb_blame_writing (error, *path);

  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (LbStaging) staging = lb_staging_new ();
  batch->has_table =
      lb_tables_append_csv ((LbTable *const *) tables->pdata, (const char *const *) titles->pdata,
                            tables->len, text, error)
      && lb_staging_add (staging, *path, text->str, text->len, error)
      && lb_batch_note_written (batch->folder, staging, path, error)
      && lb_staging_commit (staging, error);
  return batch->has_table;
}

gboolean
lb_batch_run (LbBatch *self, LbJob *job, GError **error)
{
  g_return_val_if_fail (self->part >= 0 && self->part < self->n_parts, FALSE);

  g_autofree char *table = g_build_filename (self->folder, LB_BATCH_TABLE, NULL);
  const char *const tables[] = { table, NULL };
  g_clear_pointer (&self->network, g_free);
  if (!lb_choose_network (lb_job_get_network_use (job), &self->network, error)
      || !lb_batch_check_outputs (self, error) || !may_replace (self, NULL, tables, error)
      || !lb_batch_records_open (self->folder, error) || !lb_check_writable (table, error))
    return FALSE;

  /* Dealt like cards, since images that are alike in cost tend to have names that are alike. */
  g_autoptr (GPtrArray) share = g_ptr_array_new ();
  for (guint i = self->part; i < self->items->len; i += self->n_parts)
    g_ptr_array_add (share, self->items->pdata[i]);

  g_autofree char *recipe = lb_recipe_to_json (self->recipe);
  int threads =
      self->threads > 0 ? self->threads : MIN (DEFAULT_THREADS, lb_parallel_get_threads ());
  Shared shared = { self, job, recipe, share, CLAMP ((int) share->len, 1, threads) };
  work_in_threads (&shared);
  if (!lb_job_check (job, error))
    return FALSE;

  /* Each part has left its records by now, so the last to get the lock sees them all. */
  int lock = lb_batch_records_lock (self->folder);
  gboolean is_written = write_table (&shared, tables, error);
  if (lock >= 0)
    close (lock);
  return is_written;
}
