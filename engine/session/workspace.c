#include "session/workspace-private.h"

#include <errno.h>

enum
{
  PROP_DOCUMENT = 1,
  PROP_HAS_NEXT,
  PROP_HAS_PREVIOUS,
  PROP_PROGRESS,
  N_PROPS
};

G_DEFINE_FINAL_TYPE (LbWorkspace, lb_workspace, G_TYPE_OBJECT)

static void
say (LbWorkspace *self, const char *message)
{
  g_signal_emit_by_name (self, "message", message);
}

LbDocument *
lb_workspace_get_document (LbWorkspace *self)
{
  return self->documents->present ? self->documents->present->document : NULL;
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
  for (guint i = self->documents->all->len; i-- > 0;)
    {
      const LbOpenDocument *entry = self->documents->all->pdata[i];
      if (!entry->is_saved)
        g_strv_builder_add (titles, entry->title);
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
on_shown (LbWorkspace *self)
{
  g_object_notify (G_OBJECT (self), "document");
}

static void
begin_afresh (LbWorkspace *self)
{
  g_clear_object (&self->documents);
  self->documents = lb_open_documents_new (self->recovery_root);
  g_signal_connect_object (self->documents, "shown", G_CALLBACK (on_shown), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->documents, "changed", G_CALLBACK (lb_workspace_release_saves),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->documents, "message", G_CALLBACK (say), self, G_CONNECT_SWAPPED);
}

void
lb_workspace_close (LbWorkspace *self)
{
  lb_workspace_cancel (self);

  for (GTask *task; (task = g_queue_pop_head (&self->held_saves)) != NULL; g_object_unref (task))
    g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_CANCELLED, "%s", g_strerror (ECANCELED));
  lb_open_documents_close (self->documents);
  begin_afresh (self);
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
  begin_afresh (self);
  return self;
}

static void
lb_workspace_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  LbWorkspace *self = LB_WORKSPACE (object);
  if (id == PROP_DOCUMENT)
    g_value_set_object (value, lb_workspace_get_document (self));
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
  g_object_unref (self->documents);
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
  self->position = -1;
}
