#include "window-state.h"

#include "compute/device.h"

enum
{
  DOCUMENT_CHANGED,
  IMAGE_CHANGED,
  CHANGED,
  SELECTION_CHANGED,
  STATE_CHANGED,
  ACTIVITY_CHANGED,
  NETWORK_CHANGED,
  CLOSING,
  MESSAGE,
  N_SIGNALS
};

typedef struct
{
  LbWindowState *state;
  const LbTaskKind *kind;
  LbJob *job;
  GWeakRef owner;
  gpointer data;
} Task;

G_DEFINE_FINAL_TYPE (LbWindowState, lb_window_state, G_TYPE_OBJECT)

static guint signals[N_SIGNALS];

static void
emit (LbWindowState *self, int signal)
{
  if (!self->is_closed)
    g_signal_emit (self, signals[signal], 0);
}

static void
forward_message (LbWindowState *self, const char *text)
{
  if (!self->is_closed)
    g_signal_emit (self, signals[MESSAGE], 0, text);
}

void
lb_window_state_say (LbWindowState *self, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  forward_message (self, text);
}

void
lb_window_state_say_saved (LbWindowState *self, const char *path)
{
  if (path == NULL)
    return;
  g_autofree char *name = g_filename_display_basename (path);
  lb_window_state_say (self, _ ("Saved “%s”"), name);
}

void
lb_window_state_report (LbWindowState *self, const GError *error)
{
  if (error != NULL && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    forward_message (self, error->message);
}

static void
on_job_changed (LbWindowState *self, LbJob *job)
{
  g_auto (GStrv) warnings = lb_job_take_warnings (job);
  for (int i = 0; warnings != NULL && warnings[i] != NULL; i++)
    forward_message (self, warnings[i]);
}

static void
on_task_done (GObject *source, GAsyncResult *outcome, gpointer user_data)
{
  g_autofree Task *task = user_data;
  g_autoptr (LbWindowState) self = task->state;
  g_autoptr (LbJob) job = task->job;
  g_autoptr (GObject) owner = g_weak_ref_get (&task->owner);
  g_autoptr (GError) error = NULL;
  gpointer result = lb_job_finish (job, outcome, &error);

  self->tasks = g_list_remove (self->tasks, task);
  on_job_changed (self, job);
  lb_window_state_report (self, error);
  if (error != NULL && task->kind->writes && self->is_closed)
    g_printerr ("%s\n", error->message);

  gboolean is_wanted = !g_cancellable_is_cancelled (lb_job_get_cancellable (job));
  if (owner != NULL && !self->is_closed)
    task->kind->done (owner, is_wanted ? result : NULL, task->data);
  emit (self, ACTIVITY_CHANGED);

  if (result != NULL && task->kind->free_result != NULL)
    task->kind->free_result (result);
  if (task->kind->free_data != NULL)
    task->kind->free_data (task->data);
  g_weak_ref_clear (&task->owner);
  g_application_release (self->application);
}

LbJob *
lb_window_state_start (LbWindowState *self, const LbTaskKind *kind, gpointer owner, gpointer data)
{
  g_autoptr (LbDevice) chosen = NULL;
  g_object_get (self->controller, "device", &chosen, NULL);

  Task *task = g_new (Task, 1);
  *task = (Task){ .state = g_object_ref (self),
                  .kind = kind,
                  .job = lb_job_new (kind->computes ? chosen : lb_device_get_cpu ()),
                  .data = data };
  g_weak_ref_init (&task->owner, owner);
  self->tasks = g_list_prepend (self->tasks, task);

  g_application_hold (self->application);
  lb_watch (task->job, "changed", on_job_changed, self);
  lb_job_start (task->job, kind->run, data, NULL, kind->free_result, on_task_done, task);
  emit (self, ACTIVITY_CHANGED);
  return task->job;
}

void
lb_job_replace (LbJob **slot, LbJob *job)
{
  if (*slot != NULL)
    lb_job_cancel (*slot);
  g_set_object (slot, job);
}

void
lb_window_state_release (LbWindowState *self, LbJob **slot)
{
  for (GList *link = self->tasks; link != NULL; link = link->next)
    if (((Task *) link->data)->job == *slot)
      return;
  g_clear_object (slot);
}

static Task *
find_visible_task (LbWindowState *self)
{
  for (GList *link = self->tasks; link != NULL; link = link->next)
    {
      Task *task = link->data;
      if (task->kind->activity != NULL && lb_job_check (task->job, NULL))
        return task;
    }
  return NULL;
}

LbActivity
lb_window_state_get_activity (LbWindowState *self)
{
  Task *task = find_visible_task (self);
  if (task != NULL)
    return (LbActivity){ _ (task->kind->activity), lb_job_get_progress (task->job), TRUE };

  if (self->n_opening > 0)
    {
      LbActivity opening = { _ ("Opening…"), .can_cancel = TRUE };
      g_object_get (self->workspace, "progress", &opening.progress, NULL);
      return opening;
    }
  gboolean is_editing = self->document != NULL && lb_document_get_busy (self->document);
  return (LbActivity){ is_editing ? _ ("Editing…") : NULL,
                       is_editing ? lb_document_get_progress (self->document) : 0, is_editing };
}

void
lb_window_state_cancel_activity (LbWindowState *self)
{
  Task *task = find_visible_task (self);
  if (task != NULL)
    lb_job_cancel (task->job);
  else if (self->n_opening > 0)
    lb_workspace_cancel (self->workspace);
  else if (self->document != NULL && lb_document_get_busy (self->document))
    lb_document_undo (self->document);
}

void
lb_window_state_count_opening (LbWindowState *self, int change)
{
  self->n_opening += change;
  emit (self, ACTIVITY_CHANGED);
}

gboolean
lb_window_state_settle (LbWindowState *self)
{
  gboolean paused, tracking;
  double pace;
  g_object_get (self->controller, "paused", &paused, "pace", &pace, "tracking", &tracking, NULL);
  if (lb_controller_get_running (self->controller) && (paused || pace > 0))
    lb_controller_stop (self->controller);
  return !tracking && !lb_controller_get_running (self->controller)
         && !lb_document_get_busy (self->document);
}

static void
on_image_changed (LbWindowState *self)
{
  emit (self, IMAGE_CHANGED);
  emit (self, CHANGED);
}

static void
on_changed (LbWindowState *self)
{
  emit (self, CHANGED);
}

static void
on_selection_changed (LbWindowState *self)
{
  emit (self, SELECTION_CHANGED);
}

static void
on_state_changed (LbWindowState *self)
{
  emit (self, STATE_CHANGED);
  emit (self, ACTIVITY_CHANGED);
}

static void
on_document_changed (LbWindowState *self)
{
  if (!g_set_object (&self->document, lb_workspace_get_document (self->workspace)))
    return;

  g_signal_group_set_target (self->document_signals, self->document);
  lb_controller_set_document (self->controller, self->document);
  lb_class_list_set_document (self->classes, self->document);
  emit (self, DOCUMENT_CHANGED);
  on_image_changed (self);
  on_selection_changed (self);
  on_state_changed (self);
}

LbWindowState *
lb_window_state_new (GApplication *application)
{
  LbWindowState *self = g_object_new (LB_TYPE_WINDOW_STATE, NULL);
  self->application = application;
  return self;
}

void
lb_window_state_close (LbWindowState *self)
{
  self->is_closed = TRUE;
  for (GList *link = self->tasks; link != NULL; link = link->next)
    {
      Task *task = link->data;
      if (!task->kind->writes)
        lb_job_cancel (task->job);
    }
  lb_proposer_set_document (self->proposer, NULL);
  lb_controller_set_document (self->controller, NULL);
  lb_workspace_close (self->workspace);
}

static void
lb_window_state_dispose (GObject *object)
{
  LbWindowState *self = LB_WINDOW_STATE (object);
  g_clear_object (&self->document_signals);
  g_clear_object (&self->viewer);
  g_clear_object (&self->view);
  g_clear_object (&self->classes);
  g_clear_object (&self->proposer);
  g_clear_object (&self->controller);
  g_clear_object (&self->document);
  g_clear_object (&self->workspace);
  G_OBJECT_CLASS (lb_window_state_parent_class)->dispose (object);
}

static void
lb_window_state_class_init (LbWindowStateClass *klass)
{
  static const char *const names[] = {
    [DOCUMENT_CHANGED] = "document-changed",
    [IMAGE_CHANGED] = "image-changed",
    [CHANGED] = "changed",
    [SELECTION_CHANGED] = "selection-changed",
    [STATE_CHANGED] = "state-changed",
    [ACTIVITY_CHANGED] = "activity-changed",
    [NETWORK_CHANGED] = "network-changed",
    [CLOSING] = "closing",
  };

  G_OBJECT_CLASS (klass)->dispose = lb_window_state_dispose;
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    signals[i] = g_signal_new (names[i], LB_TYPE_WINDOW_STATE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);
  signals[MESSAGE] = g_signal_new ("message", LB_TYPE_WINDOW_STATE, G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
watch_document (LbWindowState *self, const char *signal, GCallback handler)
{
  g_signal_group_connect_swapped (self->document_signals, signal, handler, self);
}

static void
lb_window_state_init (LbWindowState *self)
{
  self->workspace = lb_workspace_new (NULL);
  self->controller = lb_controller_new ();
  self->proposer = lb_proposer_new ();
  self->classes = lb_class_list_new ();
  self->view = lb_view_settings_new ();
  self->viewer = g_object_ref_sink (LB_VIEWER (lb_viewer_new (self->controller, self->view)));

  lb_watch (self->workspace, "notify::document", on_document_changed, self);
  lb_watch (self->workspace, "notify", on_state_changed, self);
  lb_watch (self->workspace, "message", forward_message, self);
  lb_watch (self->controller, "message", forward_message, self);
  lb_watch (self->classes, "message", forward_message, self);
  lb_watch (self->proposer, "message", forward_message, self);
  g_object_bind_property (self->controller, "uses-network", self->proposer, "uses-network",
                          G_BINDING_DEFAULT);
  g_object_bind_property (self->controller, "device", self->proposer, "device", G_BINDING_DEFAULT);

  self->document_signals = g_signal_group_new (LB_TYPE_DOCUMENT);
  watch_document (self, "image-changed", G_CALLBACK (on_image_changed));
  watch_document (self, "notify::channel", G_CALLBACK (on_image_changed));
  watch_document (self, "changed", G_CALLBACK (on_changed));
  watch_document (self, "objects-changed", G_CALLBACK (on_changed));
  watch_document (self, "selection-changed", G_CALLBACK (on_selection_changed));
  watch_document (self, "notify", G_CALLBACK (on_state_changed));
  watch_document (self, "message", G_CALLBACK (forward_message));
}
