#include "compute/device.h"
#include "io/folder.h"
#include "io/image-file.h"
#include "project/project-format.h"
#include "session/workspace-private.h"

typedef struct
{
  char *path, *series;
  gboolean is_step;
  char *project_path; /* what the worker read the work from, if anything */
} Request;

static void
free_request (gpointer data)
{
  Request *request = data;
  g_free (request->path);
  g_free (request->series);
  g_free (request->project_path);
  g_free (request);
}

char *
lb_project_beside (const char *image_path, int choice)
{
  g_autofree char *folder = g_path_get_dirname (image_path);
  g_autofree char *stem = lb_path_stem (image_path);
  if (choice == 0)
    return g_strconcat (folder, G_DIR_SEPARATOR_S, stem, LB_PROJECT_ENDING, NULL);
  if (choice == 1)
    return g_strconcat (image_path, LB_PROJECT_ENDING, NULL);
  return g_strdup_printf ("%s-%d" LB_PROJECT_ENDING, image_path, choice);
}

/* Either of the first two names may be free while a later one is taken; the numbers have no gaps.
 */
static int
count_names_beside (const char *image_path)
{
  for (int count = 2;; count++)
    {
      g_autofree char *path = lb_project_beside (image_path, count);
      if (!g_file_test (path, G_FILE_TEST_EXISTS))
        return count;
    }
}

static LbProject *
read_project_beside (Request *request, LbJob *job)
{
  /* A name is used when those before it are taken, so it is the later work. */
  for (int choice = count_names_beside (request->path) - 1; choice >= 0; choice--)
    {
      g_autofree char *path = lb_project_beside (request->path, choice);
      g_autoptr (GError) error = NULL;
      g_autoptr (LbProject) project = g_file_test (path, G_FILE_TEST_EXISTS)
                                          ? lb_project_read (path, NULL, TRUE, job, &error)
                                          : NULL;
      if (error != NULL)
        lb_job_warn (job, "%s", error->message);
      if (project != NULL && project->image_path != NULL
          && lb_same_file (project->image_path, request->path))
        {
          g_free (project->image_path);
          project->image_path = g_strdup (request->path);
          request->project_path = g_steal_pointer (&path);
          return g_steal_pointer (&project);
        }
    }
  return NULL;
}

static gpointer
read_request (LbJob *job, gpointer data, GError **error)
{
  Request *request = data;
  if (lb_looks_like_project (request->path))
    {
      request->project_path = g_strdup (request->path);
      return lb_project_read (request->path, NULL, TRUE, job, error);
    }

  LbProject *project = request->is_step ? read_project_beside (request, job) : NULL;
  if (project != NULL)
    return project;

  g_autoptr (LbImage) image = lb_read_image (request->path, request->series, job, error);
  if (image == NULL)
    return NULL;
  project = lb_project_new (image, request->path, NULL);
  project->series = g_strdup (request->series);
  return project;
}

static gboolean
is_work_on (const LbOpenDocument *open_document, const LbProject *opened, const char *project_path)
{
  const LbProject *kept = open_document->project;
  if (!lb_image_info_same_size (&kept->info, &opened->info))
    return FALSE;
  if (project_path != NULL)
    return open_document->project_path != NULL
           && lb_same_file (open_document->project_path, project_path);
  return kept->image_path != NULL && opened->image_path != NULL
         && g_strcmp0 (kept->series, opened->series) == 0
         && lb_same_file (kept->image_path, opened->image_path);
}

/* Takes the work that was put aside for the project @named, or without one, for the image. */
static LbOpenDocument *
take_back (LbWorkspace *self, const LbProject *opened, const char *named)
{
  for (guint i = self->aside->len; i-- > 0;)
    if (is_work_on (self->aside->pdata[i], opened, named))
      {
        LbOpenDocument *open_document = g_ptr_array_steal_index (self->aside, i);
        LbProject *kept = open_document->project;
        g_clear_pointer (&kept->image, lb_image_unref);
        kept->image = lb_image_ref (opened->image);
        kept->info = opened->info;
        return open_document;
      }
  return NULL;
}

static void
show_project (LbWorkspace *self, LbProject *project, const char *project_path, gboolean was_named)
{
  lb_workspace_put_aside (self);
  LbOpenDocument *open_document = take_back (self, project, was_named ? project_path : NULL);

  /* A project that was read just now is at least as new as what was saved to it. */
  if (open_document != NULL && open_document->is_saved && project_path != NULL)
    g_clear_pointer (&open_document, lb_open_document_free);
  if (open_document == NULL)
    {
      open_document = lb_open_document_new (self, lb_project_copy (project), project_path, TRUE);
      open_document->is_passing = !was_named && project_path != NULL;
    }
  g_clear_pointer (&open_document->project->original_path, g_free);
  lb_workspace_show (self, open_document);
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
    if (g_str_equal (self->siblings[i], self->document->image_path))
      set_position (self, i);
}

/* A job of its own, because looking into every file of a large folder must not delay the image. */
void
lb_workspace_list_siblings (LbWorkspace *self)
{
  g_clear_object (&self->listing);
  set_position (self, -1);
  g_clear_pointer (&self->siblings, g_strfreev);
  if (self->document == NULL || self->document->image_path == NULL)
    return;

  self->listing = lb_job_new (lb_device_get_cpu ());
  lb_job_start (self->listing, list_folder, g_path_get_dirname (self->document->image_path), g_free,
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

/* Returns the worker's result, or NULL after ending @task with its error. */
static gpointer
end_opening (GTask *task, GObject *job, GAsyncResult *result)
{
  LbWorkspace *self = g_task_get_source_object (task);
  GError *error = NULL;
  gpointer outcome = lb_job_finish (LB_JOB (job), result, &error);
  if (self->opening == LB_JOB (job))
    g_clear_object (&self->opening);
  if (outcome == NULL)
    g_task_return_error (task, error);
  return outcome;
}

static void
on_request_read (GObject *job, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  LbWorkspace *self = g_task_get_source_object (task);
  const Request *request = g_task_get_task_data (task);
  g_autoptr (LbProject) project = end_opening (task, job, result);
  if (project == NULL)
    return;

  show_project (self, project, request->project_path, !request->is_step);
  if (!request->is_step)
    lb_workspace_list_siblings (self);
  lb_workspace_pass_on_warnings (self, LB_JOB (job));
  g_task_return_boolean (task, TRUE);
}

static void
open_request (LbWorkspace *self, const char *path, const char *series, gboolean is_step,
              GTask *task)
{
  Request request = { g_canonicalize_filename (path, NULL), g_strdup (series), is_step };
  g_task_set_task_data (task, g_memdup2 (&request, sizeof request), free_request);
  begin_opening (self, read_request, (GDestroyNotify) lb_project_free, on_request_read, task);
}

void
lb_workspace_open_series_async (LbWorkspace *self, const char *folder, const char *series,
                                GAsyncReadyCallback callback, gpointer user_data)
{
  open_request (self, folder, series, FALSE, g_task_new (self, NULL, callback, user_data));
}

void
lb_workspace_open_async (LbWorkspace *self, const char *path, GAsyncReadyCallback callback,
                         gpointer user_data)
{
  lb_workspace_open_series_async (self, path, NULL, callback, user_data);
}

void
lb_workspace_open_image (LbWorkspace *self, LbImage *image, const char *path)
{
  g_autoptr (LbProject) project = lb_project_new (image, path, NULL);
  lb_workspace_cancel (self);
  show_project (self, project, NULL, FALSE);
  lb_workspace_list_siblings (self);
}

/* The position moves even if the file turns out bad, so that the next step goes past it. */
void
lb_workspace_step_async (LbWorkspace *self, int direction, GAsyncReadyCallback callback,
                         gpointer user_data)
{
  int position = self->position + (direction < 0 ? -1 : 1);
  if (self->position < 0 || position < 0 || self->siblings[position] == NULL)
    {
      g_task_report_new_error (self, callback, user_data, NULL, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                               "%s", _ ("The folder has no more images"));
      return;
    }
  open_request (self, self->siblings[position], NULL, TRUE,
                g_task_new (self, NULL, callback, user_data));
  set_position (self, position);
}

static void
free_recovered (gpointer project)
{
  if (project != NULL)
    lb_project_free (project);
}

/* A project for each copy, or NULL where it cannot be read; that copy stays for another time. */
static gpointer
read_copies (LbJob *job, gpointer copies, GError **error)
{
  GPtrArray *projects = g_ptr_array_new_with_free_func (free_recovered);
  gboolean has_first = FALSE;
  for (char **copy = copies; *copy != NULL; copy++)
    {
      g_autoptr (GError) failure = NULL;
      LbProject *project = lb_project_read (*copy, NULL, TRUE, job, &failure);
      if (project == NULL)
        lb_job_warn (job, "%s", failure->message);
      else if (has_first && project->image_path != NULL)
        g_clear_pointer (&project->image, lb_image_unref);
      has_first |= project != NULL;
      g_ptr_array_add (projects, project);
    }
  return projects;
}

static void
on_copies_read (GObject *job, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  LbWorkspace *self = g_task_get_source_object (task);
  char **copies = g_task_get_task_data (task);
  g_autoptr (GPtrArray) projects = end_opening (task, job, result);
  if (projects == NULL)
    return;

  LbOpenDocument *newest = NULL;
  for (guint i = projects->len; i-- > 0;)
    {
      LbProject *project = g_steal_pointer (&projects->pdata[i]);
      if (project == NULL)
        continue;
      if (newest != NULL)
        g_ptr_array_add (self->aside, newest);

      g_autofree char *project_path = g_steal_pointer (&project->original_path);
      newest = lb_open_document_new (self, project, project_path, FALSE);
      lb_recovery_adopt (self->recovery, copies[i], newest->copy);
    }

  lb_workspace_pass_on_warnings (self, LB_JOB (job));
  if (newest == NULL)
    {
      g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "%s",
                               _ ("No work could be recovered"));
      return;
    }
  lb_workspace_put_aside (self);
  lb_workspace_show (self, newest);
  lb_workspace_list_siblings (self);
  g_task_return_boolean (task, TRUE);
}

void
lb_workspace_recover_async (LbWorkspace *self, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback, user_data);
  g_task_set_task_data (task, lb_recovery_list_orphans (self->recovery_root),
                        (GDestroyNotify) g_strfreev);
  begin_opening (self, read_copies, (GDestroyNotify) g_ptr_array_unref, on_copies_read, task);
}
