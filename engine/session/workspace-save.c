#include "compute/device.h"
#include "project/beside.h"
#include "session/workspace-private.h"

/* One document to write. */
typedef struct
{
  char *entry; /* which, by its recovery copy */
  guint n_shown;
  LbSegmentation *state;   /* as its history has it; NULL where the work lives in that copy */
  LbSegmentation *content; /* the same, with the document's settings */
  char *image_path;

  LbKnownFile file; /* with no path until the worker has chosen one beside the image */
  gboolean is_named;
  gboolean is_written;
} Item;

static void
clear_item (gpointer data)
{
  Item *item = data;
  g_free (item->entry);
  g_free (item->image_path);
  g_clear_pointer (&item->state, lb_segmentation_unref);
  g_clear_pointer (&item->content, lb_segmentation_unref);
  lb_known_file_clear (&item->file);
}

/* A NULL @path is the document's own project. */
static void
add_item (GArray *items, const LbOpenDocument *entry, const char *path)
{
  Item item = { g_strdup (entry->copy), entry->n_shown, .image_path = g_strdup (entry->image_path),
                .is_named = path != NULL };
  lb_known_file_set (&item.file, path ? path : entry->project.path, entry->project.digest);
  if (entry->document != NULL)
    {
      item.state = lb_segmentation_ref (entry->document->segmentation);
      item.content = lb_document_copy_segmentation (entry->document);
    }
  g_array_append_val (items, item);
}

static LbSegmentation *
load_content (const Item *item, LbJob *job, GError **error)
{
  if (item->content != NULL)
    return lb_segmentation_ref (item->content);

  LbSegmentation *content = lb_project_read_without_image (item->entry, job, error);
  if (content != NULL)
    lb_segmentation_set_source (content, content->source, item->image_path, content->series);
  return content;
}

static gboolean
write_item (Item *item, LbJob *job, GError **error)
{
  if (item->file.path == NULL && item->image_path == NULL)
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("This picture has no file yet; save it under a name of its own"));
  if (item->file.path == NULL)
    item->file.path = lb_project_name_beside (item->image_path);

  g_autoptr (GHashTable) inputs = lb_inputs_new ();
  g_autoptr (LbStaging) staging = lb_staging_new ();
  g_autoptr (LbSegmentation) content = load_content (item, job, error);
  lb_inputs_add (inputs, item->image_path);
  if (content == NULL || !lb_project_stage (content, staging, item->file.path, NULL, NULL, error))
    return FALSE;

  g_autofree char *digest = lb_staging_digest (staging, item->file.path);
  LbConsent consent = { item->is_named, .inputs = inputs, .digests = item->file.digest };
  if (!lb_consent_check (&consent, item->file.path, error) || !lb_staging_commit (staging, error))
    return FALSE;
  lb_known_file_set (&item->file, item->file.path, digest);
  return TRUE;
}

/* Goes on past a failure, and reports the first. */
static gpointer
write_items (LbJob *job, gpointer data, GError **error)
{
  GArray *items = data;
  gboolean are_written = TRUE;
  for (guint i = 0; i < items->len; i++)
    {
      Item *item = &g_array_index (items, Item, i);
      item->is_written = write_item (item, job, are_written ? error : NULL);
      are_written &= item->is_written;
    }
  return are_written ? items : NULL;
}

static void
on_failure_shown (GObject *workspace, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  g_task_return_error (task, g_object_steal_data (G_OBJECT (task), "failure"));
}

/* The user can only give another name to a document that is on show. Takes @error. */
static void
fail_with (LbWorkspace *self, const Item *item, GTask *task, GError *error)
{
  const LbOpenDocument *entry = lb_open_documents_find (self->documents, item->entry);
  if (entry == NULL || entry == self->documents->present || entry->is_saved)
    {
      g_task_return_error (task, error);
      return;
    }
  g_object_set_data (G_OBJECT (task), "failure", error);
  lb_workspace_reopen_async (self, entry, on_failure_shown, g_object_ref (task));
}

static void start_first (LbWorkspace *self);

static void
on_written (GObject *job, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  LbWorkspace *self = g_task_get_source_object (task);
  GArray *items = g_task_get_task_data (task);
  GError *error = NULL;
  const Item *failed = NULL;
  lb_job_finish (LB_JOB (job), result, &error);
  for (guint i = 0; i < items->len; i++)
    {
      const Item *item = &g_array_index (items, Item, i);
      LbOpenDocument *entry = lb_open_documents_find (self->documents, item->entry);
      if (item->is_written && entry != NULL)
        lb_open_documents_note_saved (self->documents, entry, &item->file, item->state,
                                      item->n_shown);
      else if (!item->is_written && failed == NULL)
        failed = item;
    }

  g_queue_pop_head (&self->saves);
  start_first (self);
  if (failed != NULL)
    fail_with (self, failed, task, error);
  else
    g_task_return_boolean (task, TRUE);
}

static void
start_first (LbWorkspace *self)
{
  GTask *task = g_queue_peek_head (&self->saves);
  if (task == NULL)
    return;

  /* A save that went before may have given a document its project, or that a new digest. */
  GArray *items = g_task_get_task_data (task);
  for (guint i = 0; i < items->len; i++)
    {
      Item *item = &g_array_index (items, Item, i);
      const LbOpenDocument *entry = lb_open_documents_find (self->documents, item->entry);
      if (entry != NULL && !item->is_named)
        lb_known_file_set (&item->file, entry->project.path, entry->project.digest);
    }

  g_autoptr (LbJob) job = lb_job_new (lb_device_get_cpu ());
  lb_job_start (job, write_items, items, NULL, NULL, on_written, task);
}

static GArray *
new_items (void)
{
  GArray *items = g_array_new (FALSE, FALSE, sizeof (Item));
  g_array_set_clear_func (items, clear_item);
  return items;
}

/* One after another, so that an older state never lands on top of a newer one. */
static void
queue_save (LbWorkspace *self, GArray *items, GTask *task)
{
  g_task_set_task_data (task, items, (GDestroyNotify) g_array_unref);
  g_queue_push_tail (&self->saves, task);
  if (self->saves.length == 1)
    start_first (self);
}

void
lb_workspace_save_async (LbWorkspace *self, const char *path, GAsyncReadyCallback callback,
                         gpointer user_data)
{
  g_return_if_fail (self->documents->present != NULL);

  GArray *items = new_items ();
  lb_open_documents_refresh (self->documents);
  add_item (items, self->documents->present, path);
  queue_save (self, items, g_task_new (self, NULL, callback, user_data));
}

void
lb_workspace_release_saves (LbWorkspace *self)
{
  GPtrArray *all = self->documents->all;
  while (self->held_saves.length > 0 && !lb_open_documents_are_busy (self->documents))
    {
      GArray *items = new_items ();
      for (guint i = 0; i < all->len; i++)
        if (!((LbOpenDocument *) all->pdata[i])->is_saved)
          add_item (items, all->pdata[i], NULL);
      queue_save (self, items, g_queue_pop_head (&self->held_saves));
    }
}

void
lb_workspace_save_all_async (LbWorkspace *self, GAsyncReadyCallback callback, gpointer user_data)
{
  lb_open_documents_refresh (self->documents);
  g_queue_push_tail (&self->held_saves, g_task_new (self, NULL, callback, user_data));
  lb_workspace_release_saves (self);
}
