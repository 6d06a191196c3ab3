#include "compute/device.h"
#include "io/folder.h"
#include "project/beside.h"
#include "project/folder-scale.h"
#include "project/open.h"
#include "session/workspace-private.h"

/* What to open. Where the work on it was put aside, that comes from memory or from a file. */
typedef struct
{
  char *path, *series; /* of an image or a project */
  gboolean is_step;
  LbOpenDocuments *documents; /* held until the opening ends */

  char *entry; /* which open document has the work, if any */
  LbSegmentation *in_memory;
  char *in_file;
  gboolean is_saved;

  /* The worker's findings. */
  LbKnownFile project;
  gboolean has_same_pixels; /* as the work in memory */
} Request;

static void
free_request (gpointer data)
{
  Request *request = data;
  g_free (request->path);
  g_free (request->series);
  g_free (request->entry);
  g_free (request->in_file);
  g_clear_pointer (&request->in_memory, lb_segmentation_unref);
  lb_known_file_clear (&request->project);
  g_free (request);
}

static LbSegmentation *
read_project (Request *request, const char *path, const char *image_path, LbJob *job,
              GError **error)
{
  /* The digest comes first: should the file change meanwhile, saving over it then asks. */
  g_autofree char *digest = lb_file_digest (path);
  LbSegmentation *segmentation = lb_project_read (path, image_path, NULL, job, error);
  if (segmentation != NULL)
    lb_known_file_set (&request->project, path, digest);
  return segmentation;
}

/* The work in memory, on the pixels that its file has now. */
static LbSegmentation *
read_again (Request *request, LbJob *job, GError **error)
{
  const LbSegmentation *kept = request->in_memory;
  request->has_same_pixels = kept->portion.scale > 0;
  if (request->has_same_pixels)
    return lb_segmentation_copy (kept);

  g_autoptr (LbSegmentation) fresh =
      kept->source_path ? lb_segmentation_open_image (kept->source_path, kept->series, job, NULL)
                        : NULL;
  request->has_same_pixels = fresh == NULL || kept->source == NULL
                             || g_bytes_equal (fresh->source->bytes, kept->source->bytes);
  if (request->has_same_pixels)
    return lb_segmentation_copy (kept);
  if (!lb_image_info_same_size (&fresh->info, &kept->info))
    {
      lb_fail (error, LB_ERROR_INVALID, _ ("“%s” has been replaced by an image of another size"),
               kept->source_path);
      return NULL;
    }

  lb_job_warn (job, _ ("The pixels of “%s” are not those that the project was saved with."),
               kept->source_path);
  return g_steal_pointer (&fresh);
}

static LbSegmentation *
read_aside (Request *request, LbJob *job, GError **error)
{
  if (request->in_memory != NULL)
    return read_again (request, job, error);

  gboolean has_image = request->path != NULL && g_file_test (request->path, G_FILE_TEST_EXISTS)
                       && !lb_looks_like_project (request->path);
  const char *image_path = has_image ? request->path : NULL;
  return request->is_saved ? read_project (request, request->in_file, image_path, job, error)
                           : lb_project_read (request->in_file, image_path, NULL, job, error);
}

static LbSegmentation *
read_work (Request *request, LbJob *job, GError **error)
{
  if (request->entry != NULL)
    {
      g_autoptr (GError) failure = NULL;
      LbSegmentation *aside = read_aside (request, job, request->path ? &failure : error);
      if (aside != NULL || request->path == NULL || !lb_job_check (job, error))
        return aside;

      /* The work stays aside, where it can still be saved. */
      lb_job_warn (job, _ ("The earlier work on this image cannot be shown. %s"), failure->message);
      g_clear_pointer (&request->entry, g_free);
      if (!lb_looks_like_project (request->path))
        return lb_segmentation_open_image (request->path, request->series, job, error);
    }

  if (lb_looks_like_project (request->path))
    return read_project (request, request->path, NULL, job, error);
  LbSegmentation *beside =
      lb_project_read_beside (request->path, request->series, &request->project, job);
  return beside ? beside : lb_segmentation_open_image (request->path, request->series, job, error);
}

/* The folder's scale comes before there is a document, so that it is not work to be saved. */
static gpointer
read_request (LbJob *job, gpointer data, GError **error)
{
  Request *request = data;
  LbSegmentation *read = read_work (request, job, error);
  if (read != NULL && request->in_memory == NULL)
    lb_folder_scale_apply (read, job);
  return read;
}

static LbDocument *
make_document (const Request *request, LbOpenDocument *entry, LbSegmentation *read, GError **error)
{
  if (entry == NULL || (request->in_memory == NULL && request->is_saved))
    return lb_document_new_full (read, &request->project, TRUE, error);
  if (request->in_memory == NULL)
    return lb_document_new_full (read, &entry->project, FALSE, error);
  if (request->has_same_pixels)
    return g_object_ref (entry->document);

  g_autoptr (LbSegmentation) moved = lb_document_copy_segmentation (entry->document);
  lb_segmentation_set_source (moved, read->source, read->source_path, read->series);
  return lb_document_new_full (moved, &entry->project, FALSE, error);
}

static gboolean
show (LbWorkspace *self, const Request *request, LbSegmentation *read, GError **error)
{
  LbOpenDocument *entry = lb_open_documents_find (self->documents, request->entry);
  /* Saved work is read afresh, but may have gone on meanwhile, and then stands by itself. */
  if (entry != NULL && request->is_saved && !entry->is_saved)
    entry = NULL;

  g_autoptr (LbDocument) document = make_document (request, entry, read, error);
  if (document != NULL)
    lb_open_documents_show (self->documents,
                            entry ? entry : lb_open_documents_add (self->documents, document),
                            document);
  return document != NULL;
}

static void
set_position (LbWorkspace *self, int position)
{
  self->position = position;
  g_object_notify (G_OBJECT (self), "has-next");
  g_object_notify (G_OBJECT (self), "has-previous");
}

static gpointer
list_folder (LbJob *job, gpointer folder, GError **error)
{
  return lb_folder_list_images (folder);
}

static void
on_listed (GObject *job, GAsyncResult *result, gpointer data)
{
  g_autoptr (LbWorkspace) self = data;
  g_auto (GStrv) paths = lb_job_finish (LB_JOB (job), result, NULL);
  if (self->listing != LB_JOB (job))
    return;

  g_clear_object (&self->listing);
  self->siblings = g_steal_pointer (&paths);
  for (int i = 0; self->siblings[i] != NULL; i++)
    if (g_str_equal (self->siblings[i], self->documents->present->image_path))
      set_position (self, i);
}

/* A job of its own, because looking into every file of a large folder must not delay the image. */
void
lb_workspace_list_siblings (LbWorkspace *self)
{
  const LbOpenDocument *present = self->documents->present;
  g_clear_object (&self->listing);
  set_position (self, -1);
  g_clear_pointer (&self->siblings, g_strfreev);
  if (present == NULL || present->image_path == NULL)
    return;

  self->listing = lb_job_new (lb_device_get_cpu ());
  lb_job_start (self->listing, list_folder, g_path_get_dirname (present->image_path), g_free,
                (GDestroyNotify) g_strfreev, on_listed, g_object_ref (self));
}

void
lb_workspace_cancel (LbWorkspace *self)
{
  if (self->opening != NULL)
    lb_job_cancel (self->opening);
  g_clear_object (&self->opening);
}

static void
on_progress (LbWorkspace *self)
{
  g_object_notify (G_OBJECT (self), "progress");
}

static void
begin_opening (LbWorkspace *self, LbJobFunc func, GDestroyNotify free_result,
               GAsyncReadyCallback on_read, GTask *task)
{
  lb_workspace_cancel (self);
  self->opening = lb_job_new (lb_device_get_cpu ());
  g_signal_connect_object (self->opening, "changed", G_CALLBACK (on_progress), self,
                           G_CONNECT_SWAPPED);
  lb_job_start (self->opening, func, g_task_get_task_data (task), NULL, free_result, on_read, task);
}

/* Returns the worker's result. That of an opening which was overtaken is a cancel. */
static gpointer
end_opening (LbWorkspace *self, GObject *job, GAsyncResult *result, GError **error)
{
  if (self->opening == LB_JOB (job))
    g_clear_object (&self->opening);
  return lb_job_finish (LB_JOB (job), result, error);
}

static void
pass_on_warnings (LbWorkspace *self, LbJob *job)
{
  g_auto (GStrv) warnings = lb_job_take_warnings (job);
  for (char **warning = warnings; *warning != NULL; warning++)
    g_signal_emit_by_name (self, "message", *warning);
}

static void
on_request_read (GObject *job, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  LbWorkspace *self = g_task_get_source_object (task);
  const Request *request = g_task_get_task_data (task);
  g_autoptr (LbOpenDocuments) documents = request->documents;
  GError *error = NULL;
  g_autoptr (LbSegmentation) read = end_opening (self, job, result, &error);
  gboolean is_shown = read != NULL && show (self, request, read, &error);
  documents->holds--;
  lb_open_documents_refresh (documents);
  if (!is_shown)
    {
      g_task_return_error (task, error);
      return;
    }

  if (!request->is_step)
    lb_workspace_list_siblings (self);
  pass_on_warnings (self, LB_JOB (job));
  g_task_return_boolean (task, TRUE);
}

/* Takes what @request points to. */
static void
open_request (LbWorkspace *self, Request request, const LbOpenDocument *entry, GTask *task)
{
  if (entry != NULL && (!entry->is_saved || entry->project.path != NULL))
    {
      request.entry = g_strdup (entry->copy);
      request.is_saved = entry->is_saved;
      if (!entry->is_saved && entry->document != NULL)
        request.in_memory = lb_document_copy_segmentation (entry->document);
      else
        request.in_file = g_strdup (entry->is_saved ? entry->project.path : entry->copy);
    }

  request.documents = g_object_ref (self->documents);
  request.documents->holds++;
  g_task_set_task_data (task, g_memdup2 (&request, sizeof request), free_request);
  begin_opening (self, read_request, (GDestroyNotify) lb_segmentation_unref, on_request_read, task);
}

static void
open_file (LbWorkspace *self, const char *path, const char *series, gboolean is_step, GTask *task)
{
  open_request (self, (Request){ g_canonicalize_filename (path, NULL), g_strdup (series), is_step },
                lb_open_documents_find_file (self->documents, path, series), task);
}

void
lb_workspace_open_async (LbWorkspace *self, const char *path, const char *series,
                         GAsyncReadyCallback callback, gpointer user_data)
{
  lb_open_documents_refresh (self->documents);
  open_file (self, path, series, FALSE, g_task_new (self, NULL, callback, user_data));
}

void
lb_workspace_reopen_async (LbWorkspace *self, const LbOpenDocument *entry,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  g_assert (!entry->is_saved);
  open_request (self, (Request){ 0 }, entry, g_task_new (self, NULL, callback, user_data));
}

void
lb_workspace_open_image (LbWorkspace *self, LbImage *image)
{
  g_autoptr (LbDocument) document = lb_document_new (image, NULL);
  lb_workspace_cancel (self);
  lb_open_documents_show (self->documents, lb_open_documents_add (self->documents, document),
                          document);
  lb_workspace_list_siblings (self);
}

/* The position moves even if the file turns out bad, so that the next step goes past it. */
void
lb_workspace_step_async (LbWorkspace *self, int offset, GAsyncReadyCallback callback,
                         gpointer user_data)
{
  int position = self->position + offset;
  if (self->position < 0 || position < 0 || position >= (int) g_strv_length (self->siblings))
    {
      g_task_report_new_error (self, callback, user_data, NULL, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                               "%s", _ ("The folder has no more images"));
      return;
    }

  /* The folder may have another name by now than when it was listed. */
  lb_open_documents_refresh (self->documents);
  g_autofree char *folder = g_path_get_dirname (self->documents->present->image_path);
  g_autofree char *name = g_path_get_basename (self->siblings[position]);
  g_autofree char *path = g_build_filename (folder, name, NULL);
  open_file (self, path, NULL, TRUE, g_task_new (self, NULL, callback, user_data));
  set_position (self, position);
}

typedef struct
{
  char *copy;
  LbSegmentation *segmentation;
  LbKnownFile project;
} Recovered;

static void
clear_recovered (gpointer data)
{
  Recovered *recovered = data;
  g_free (recovered->copy);
  lb_segmentation_unref (recovered->segmentation);
  lb_known_file_clear (&recovered->project);
}

/* Newest first. A copy that cannot be read stays for another time. */
static gpointer
read_copies (LbJob *job, gpointer copies, GError **error)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (Recovered));
  g_array_set_clear_func (all, clear_recovered);
  for (char **copy = copies; *copy != NULL; copy++)
    {
      g_autoptr (GError) failure = NULL;
      Recovered recovered = { 0 };
      g_autoptr (LbSegmentation) read =
          lb_project_read (*copy, NULL, &recovered.project, job, &failure);
      if (read == NULL)
        {
          lb_job_warn (job, "%s", failure->message);
          continue;
        }

      /* Of all but the first, it is enough to know where the image is. */
      recovered.copy = g_strdup (*copy);
      recovered.segmentation =
          all->len == 0 ? lb_segmentation_ref (read) : lb_segmentation_new_sized (&read->info);
      if (all->len > 0)
        lb_segmentation_set_source (recovered.segmentation, NULL, read->source_path, read->series);
      g_array_append_val (all, recovered);
    }
  return all;
}

static gboolean
take_in (LbWorkspace *self, GArray *all, GError **error)
{
  if (all->len == 0)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                           _ ("No work could be recovered"));
      return FALSE;
    }

  for (guint i = all->len; i-- > 0;)
    {
      Recovered *recovered = &g_array_index (all, Recovered, i);
      g_autoptr (LbDocument) document =
          lb_document_new_full (recovered->segmentation, &recovered->project, FALSE, error);
      if (document == NULL)
        return FALSE;

      LbOpenDocument *entry = lb_open_documents_add (self->documents, document);
      lb_recovery_adopt (self->documents->recovery, recovered->copy, &entry->copy);
      if (i == 0)
        lb_open_documents_show (self->documents, entry, document);
    }
  lb_workspace_list_siblings (self);
  return TRUE;
}

static void
on_copies_read (GObject *job, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  LbWorkspace *self = g_task_get_source_object (task);
  GError *error = NULL;
  g_autoptr (GArray) all = end_opening (self, job, result, &error);
  gboolean is_shown = all != NULL && take_in (self, all, &error);
  pass_on_warnings (self, LB_JOB (job));
  if (is_shown)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

void
lb_workspace_recover_async (LbWorkspace *self, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback, user_data);
  g_task_set_task_data (task, lb_recovery_list_orphans (self->recovery_root),
                        (GDestroyNotify) g_strfreev);
  begin_opening (self, read_copies, (GDestroyNotify) g_array_unref, on_copies_read, task);
}
