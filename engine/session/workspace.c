#include "session/workspace-private.h"

#include <errno.h>

/* How long after a change its recovery copy is written. */
#define COPY_DELAY_MS 1000

enum
{
  PROP_DOCUMENT = 1,
  PROP_HAS_NEXT,
  PROP_HAS_PREVIOUS,
  PROP_PROGRESS,
  N_PROPS
};

G_DEFINE_FINAL_TYPE (LbWorkspace, lb_workspace, G_TYPE_OBJECT)

LbOpenDocument *
lb_open_document_new (LbWorkspace *workspace, LbProject *project, const char *project_path,
                      gboolean is_saved)
{
  const char *named = project_path ? project_path : project->image_path;
  LbOpenDocument *open_document = g_new (LbOpenDocument, 1);
  *open_document = (LbOpenDocument){ .title = named ? g_filename_display_basename (named)
                                                    : g_strdup (_ ("Untitled")),
                                     .project_path = g_strdup (project_path),
                                     .project = project,
                                     .is_saved = is_saved };
  open_document->copy = lb_recovery_name_copy (workspace->recovery, open_document->title);
  return open_document;
}

void
lb_open_document_free (LbOpenDocument *open_document)
{
  g_free (open_document->copy);
  g_free (open_document->title);
  g_free (open_document->project_path);
  g_clear_pointer (&open_document->project, lb_project_free);
  g_clear_object (&open_document->finishing);
  g_free (open_document);
}

static void
say (LbWorkspace *self, const char *message)
{
  g_signal_emit_by_name (self, "message", message);
}

void
lb_workspace_pass_on_warnings (LbWorkspace *self, LbJob *job)
{
  g_auto (GStrv) warnings = lb_job_take_warnings (job);
  for (char **warning = warnings; *warning != NULL; warning++)
    say (self, *warning);
}

static gboolean
has_unsaved_work (LbDocument *document)
{
  return lb_document_get_modified (document) || lb_document_get_busy (document);
}

static void
store_copy (LbWorkspace *self, const LbOpenDocument *open_document, LbDocument *document)
{
  LbProject *project =
      lb_document_get_modified (document) ? lb_document_to_project (document) : NULL;
  if (project != NULL)
    project->original_path = g_strdup (document->project_path);
  lb_recovery_store (self->recovery, open_document->copy, project);
}

void
lb_workspace_copy_now (LbWorkspace *self)
{
  LbDocument *document = self->document;
  LbSegmentation *segmentation =
      lb_document_get_modified (document) ? document->segmentation : NULL;
  g_clear_handle_id (&self->copy_source, g_source_remove);
  if (segmentation == self->copied)
    return;

  g_clear_pointer (&self->copied, lb_segmentation_unref);
  self->copied = segmentation ? lb_segmentation_ref (segmentation) : NULL;
  store_copy (self, self->present, document);
}

static gboolean
on_copy_due (gpointer data)
{
  LbWorkspace *self = data;
  self->copy_source = 0;
  lb_workspace_copy_now (self);
  return G_SOURCE_REMOVE;
}

static void
on_work_changed (LbWorkspace *self)
{
  if (self->copy_source == 0)
    self->copy_source = g_timeout_add (COPY_DELAY_MS, on_copy_due, self);
  lb_workspace_release_saves (self);
}

static void
drop_document (LbWorkspace *self)
{
  if (self->document != NULL)
    g_signal_handlers_disconnect_by_data (self->document, self);
  g_clear_handle_id (&self->copy_source, g_source_remove);
  g_clear_pointer (&self->copied, lb_segmentation_unref);
  g_clear_pointer (&self->present, lb_open_document_free);
  g_clear_object (&self->document);
}

static void
take_state (LbOpenDocument *open_document, LbDocument *document)
{
  g_free (open_document->title);
  g_free (open_document->project_path);
  g_clear_pointer (&open_document->project, lb_project_free);
  open_document->title = g_strdup (document->title);
  open_document->project_path = g_strdup (document->project_path);
  open_document->is_saved = !has_unsaved_work (document);
  open_document->project = lb_document_to_project (document);
  if (document->image_path != NULL)
    g_clear_pointer (&open_document->project->image, lb_image_unref);
}

static void
on_aside_changed (LbWorkspace *self, LbDocument *document)
{
  for (guint i = 0; i < self->aside->len; i++)
    {
      LbOpenDocument *open_document = self->aside->pdata[i];
      if (open_document->finishing != document)
        continue;

      take_state (open_document, document);
      store_copy (self, open_document, document);
      if (!lb_document_get_busy (document))
        g_clear_object (&open_document->finishing);
      if (open_document->is_saved && open_document->project_path == NULL)
        g_ptr_array_remove_index (self->aside, i);
      break;
    }
  lb_workspace_release_saves (self);
}

static void
on_aside_message (LbWorkspace *self, const char *message, LbDocument *document)
{
  g_autofree char *text = g_strdup_printf ("%s: %s", document->title, message);
  say (self, text);
}

void
lb_workspace_put_aside (LbWorkspace *self)
{
  if (self->document == NULL)
    return;

  g_autoptr (LbDocument) document = g_object_ref (self->document);
  lb_document_end_stroke (document);
  lb_workspace_copy_now (self);
  LbOpenDocument *open_document = self->present;
  open_document->is_passing &= !has_unsaved_work (document);
  if (has_unsaved_work (document)
      || (!open_document->is_passing && document->project_path != NULL
          && document->image_path != NULL))
    {
      take_state (open_document, document);
      g_ptr_array_add (self->aside, g_steal_pointer (&self->present));
    }
  drop_document (self);

  if (lb_document_get_busy (document))
    {
      open_document->finishing = g_object_ref (document);
      g_signal_connect_object (document, "work-changed", G_CALLBACK (on_aside_changed), self,
                               G_CONNECT_SWAPPED);
      g_signal_connect_object (document, "message", G_CALLBACK (on_aside_message), self,
                               G_CONNECT_SWAPPED);
    }
}

void
lb_workspace_show (LbWorkspace *self, LbOpenDocument *open_document)
{
  g_autoptr (LbProject) project = g_steal_pointer (&open_document->project);
  self->present = open_document;
  self->document = g_steal_pointer (&open_document->finishing);
  if (self->document != NULL)
    g_signal_handlers_disconnect_by_data (self->document, self);
  else
    self->document = lb_document_new_from_project (project, open_document->project_path,
                                                   open_document->is_saved);
  self->copied = lb_document_get_modified (self->document)
                     ? lb_segmentation_ref (project->segmentation)
                     : NULL;
  g_signal_connect_swapped (self->document, "work-changed", G_CALLBACK (on_work_changed), self);
  g_object_notify (G_OBJECT (self), "document");
}

LbDocument *
lb_workspace_get_document (LbWorkspace *self)
{
  return self->document;
}

gboolean
lb_workspace_finish (LbWorkspace *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);
  return g_task_propagate_boolean (G_TASK (result), error);
}

GStrv
lb_workspace_list_unsaved (LbWorkspace *self)
{
  g_autoptr (GStrvBuilder) titles = g_strv_builder_new ();
  if (self->document != NULL && has_unsaved_work (self->document))
    g_strv_builder_add (titles, self->document->title);
  for (guint i = 0; i < self->aside->len; i++)
    {
      const LbOpenDocument *open_document = self->aside->pdata[i];
      if (!open_document->is_saved)
        g_strv_builder_add (titles, open_document->title);
    }
  return g_strv_builder_end (titles);
}

GStrv
lb_workspace_list_recoverable (LbWorkspace *self)
{
  GStrv copies = lb_recovery_list_orphans (self->recovery_root);
  for (char **copy = copies; *copy != NULL; copy++)
    {
      g_autofree char *path = *copy;
      *copy = lb_recovery_get_title (path);
    }
  return copies;
}

void
lb_workspace_discard_recoverable (LbWorkspace *self)
{
  g_auto (GStrv) copies = lb_recovery_list_orphans (self->recovery_root);
  for (char **copy = copies; *copy != NULL; copy++)
    lb_recovery_discard (*copy);
}

static void
begin_recovery (LbWorkspace *self)
{
  g_clear_object (&self->recovery);
  self->recovery = lb_recovery_new (self->recovery_root);
  g_signal_connect_object (self->recovery, "failed", G_CALLBACK (say), self, G_CONNECT_SWAPPED);
}

void
lb_workspace_close (LbWorkspace *self)
{
  lb_workspace_cancel (self);
  drop_document (self);
  g_ptr_array_set_size (self->aside, 0);
  for (GTask *task; (task = g_queue_pop_head (&self->held_saves)) != NULL; g_object_unref (task))
    g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_CANCELLED, "%s", g_strerror (ECANCELED));
  lb_recovery_close (self->recovery);
  begin_recovery (self);
  lb_workspace_list_siblings (self);
  g_object_notify (G_OBJECT (self), "document");
}

LbWorkspace *
lb_workspace_new (const char *recovery_folder)
{
  LbWorkspace *self = g_object_new (LB_TYPE_WORKSPACE, NULL);
  self->recovery_root =
      recovery_folder ? g_strdup (recovery_folder)
                      : g_build_filename (g_get_user_state_dir (), "levelbrush", "recovery", NULL);
  begin_recovery (self);
  return self;
}

static void
lb_workspace_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  LbWorkspace *self = LB_WORKSPACE (object);
  if (id == PROP_DOCUMENT)
    g_value_set_object (value, self->document);
  else if (id == PROP_HAS_NEXT)
    g_value_set_boolean (value, self->position >= 0 && self->siblings[self->position + 1] != NULL);
  else if (id == PROP_HAS_PREVIOUS)
    g_value_set_boolean (value, self->position > 0);
  else
    g_value_set_double (value, self->opening ? lb_job_get_progress (self->opening) : 0);
}

static void
lb_workspace_finalize (GObject *object)
{
  LbWorkspace *self = LB_WORKSPACE (object);
  drop_document (self);
  g_ptr_array_unref (self->aside);
  g_object_unref (self->recovery);
  g_strfreev (self->siblings);
  g_free (self->recovery_root);
  G_OBJECT_CLASS (lb_workspace_parent_class)->finalize (object);
}

static void
lb_workspace_class_init (LbWorkspaceClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GParamSpec *properties[N_PROPS] = {
    [PROP_DOCUMENT] = g_param_spec_object ("document", NULL, NULL, LB_TYPE_DOCUMENT, flags),
    [PROP_HAS_NEXT] = g_param_spec_boolean ("has-next", NULL, NULL, FALSE, flags),
    [PROP_HAS_PREVIOUS] = g_param_spec_boolean ("has-previous", NULL, NULL, FALSE, flags),
    [PROP_PROGRESS] = g_param_spec_double ("progress", NULL, NULL, 0, 1, 0, flags),
  };
  object_class->get_property = lb_workspace_get_property;
  object_class->finalize = lb_workspace_finalize;
  g_object_class_install_properties (object_class, N_PROPS, properties);
  g_signal_new ("message", LB_TYPE_WORKSPACE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, G_TYPE_STRING);
}

static void
lb_workspace_init (LbWorkspace *self)
{
  self->aside = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_open_document_free);
  self->position = -1;
}
