#include "compute/device.h"
#include "io/image-file.h"
#include "project/project-format.h"
#include "session/workspace-private.h"

typedef struct
{
  char *copy; /* says which piece */
  LbProject *project;
  char *path; /* NULL until the worker has chosen one beside the image */
  gboolean is_written;
} Item;

static void
clear_item (gpointer data)
{
  Item *item = data;
  g_free (item->copy);
  g_free (item->path);
  lb_project_free (item->project);
}

/* Takes @project. */
static void
add_item (GArray *items, const LbOpenDocument *open_document, LbProject *project, const char *path)
{
  Item item = { g_strdup (open_document->copy), project,
                path ? g_canonicalize_filename (path, NULL) : NULL };
  g_array_append_val (items, item);
}

static gboolean
write_item (Item *item, LbJob *job, GError **error)
{
  g_autoptr (LbProject) project = lb_project_copy (item->project);

  /* Only the checksum needs the image, so the work is saved even if that file has gone. */
  if (project->image == NULL)
    project->image = lb_read_image (project->image_path, project->series, job, NULL);

  /* A project that is there already is somebody's work. */
  for (int choice = 0; item->path == NULL; choice++)
    {
      item->path = lb_project_beside (project->image_path, choice);
      if (g_file_test (item->path, G_FILE_TEST_EXISTS))
        g_clear_pointer (&item->path, g_free);
    }
  return lb_project_write (project, item->path, NULL, error);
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
note_saved (LbWorkspace *self, const Item *item)
{
  if (self->present != NULL && g_str_equal (self->present->copy, item->copy))
    {
      self->present->is_passing = FALSE;
      lb_document_mark_saved (self->document, item->path, item->project->segmentation);
      if (self->document != NULL)
        lb_workspace_copy_now (self);
    }
  for (guint i = 0; i < self->aside->len; i++)
    {
      LbOpenDocument *open_document = self->aside->pdata[i];
      if (!g_str_equal (open_document->copy, item->copy))
        continue;
      if (open_document->finishing != NULL)
        {
          /* The piece follows its document. */
          lb_document_mark_saved (open_document->finishing, item->path,
                                  item->project->segmentation);
          continue;
        }
      g_free (open_document->project_path);
      open_document->project_path = g_strdup (item->path);
      open_document->is_saved = open_document->project->segmentation == item->project->segmentation;
      if (open_document->is_saved)
        lb_recovery_store (self->recovery, open_document->copy, NULL);
    }
}

static gboolean
is_homeless (const LbProject *project, const char *project_path)
{
  return project->image_path == NULL && project_path == NULL;
}

/* Shows an unsaved picture that has no place to go, if there is one, and fails. */
static gboolean
check_homes (LbWorkspace *self, GError **error)
{
  LbDocument *document = self->document;
  gboolean is_shown = document != NULL && lb_document_get_modified (document)
                      && document->image_path == NULL && document->project_path == NULL;
  for (guint i = 0; !is_shown && i < self->aside->len; i++)
    {
      LbOpenDocument *open_document = self->aside->pdata[i];
      is_shown = !open_document->is_saved
                 && is_homeless (open_document->project, open_document->project_path);
      if (is_shown)
        {
          g_ptr_array_steal_index (self->aside, i);
          lb_workspace_cancel (self);
          lb_workspace_put_aside (self);
          lb_workspace_show (self, open_document);
          lb_workspace_list_siblings (self);
        }
    }
  return !is_shown
         || lb_fail (error, LB_ERROR_INVALID,
                     _ ("This picture has no file yet; save it under a name of its own"));
}

static void start_first (LbWorkspace *self);

static void
on_written (GObject *job, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  LbWorkspace *self = g_task_get_source_object (task);
  GArray *items = g_task_get_task_data (task);
  GError *error = NULL;
  lb_job_finish (LB_JOB (job), result, &error);
  for (guint i = 0; i < items->len; i++)
    if (g_array_index (items, Item, i).is_written)
      note_saved (self, &g_array_index (items, Item, i));

  g_queue_pop_head (&self->saves);
  start_first (self);
  if (error == NULL && g_task_get_source_tag (task) == lb_workspace_save_all_async)
    check_homes (self, &error);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

static void
start_first (LbWorkspace *self)
{
  GTask *task = g_queue_peek_head (&self->saves);
  if (task == NULL)
    return;
  g_autoptr (LbJob) job = lb_job_new (lb_device_get_cpu ());
  lb_job_start (job, write_items, g_task_get_task_data (task), NULL, NULL, on_written, task);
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
  g_return_if_fail (self->document != NULL && path != NULL);

  GArray *items = new_items ();
  add_item (items, self->present, lb_document_to_project (self->document), path);
  queue_save (self, items, g_task_new (self, NULL, callback, user_data));
}

static void
save_all (LbWorkspace *self, GTask *task)
{
  GArray *items = new_items ();
  for (guint i = 0; i < self->aside->len; i++)
    {
      const LbOpenDocument *open_document = self->aside->pdata[i];
      if (!open_document->is_saved
          && !is_homeless (open_document->project, open_document->project_path))
        add_item (items, open_document, lb_project_copy (open_document->project),
                  open_document->project_path);
    }

  LbDocument *document = self->document;
  g_autoptr (LbProject) project = document != NULL && lb_document_get_modified (document)
                                      ? lb_document_to_project (document)
                                      : NULL;
  if (project != NULL && !is_homeless (project, document->project_path))
    add_item (items, self->present, g_steal_pointer (&project), document->project_path);
  queue_save (self, items, task);
}

static gboolean
is_busy (LbWorkspace *self)
{
  for (guint i = 0; i < self->aside->len; i++)
    if (((LbOpenDocument *) self->aside->pdata[i])->finishing != NULL)
      return TRUE;
  return self->document != NULL && lb_document_get_busy (self->document);
}

void
lb_workspace_release_saves (LbWorkspace *self)
{
  while (self->held_saves.length > 0 && !is_busy (self))
    save_all (self, g_queue_pop_head (&self->held_saves));
}

void
lb_workspace_save_all_async (LbWorkspace *self, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback, user_data);
  g_task_set_source_tag (task, lb_workspace_save_all_async);
  g_queue_push_tail (&self->held_saves, task);
  lb_workspace_release_saves (self);
}
