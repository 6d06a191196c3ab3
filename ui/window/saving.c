/* Projects, recipes, and the question before closing. */
#include "dialogs/file-dialog.h"
#include "dialogs/recipe-dialog.h"
#include "settings.h"
#include "window/window-private.h"

static void choose_project (LbWindow *self, gboolean then_close);
static void save_to (gpointer window, const char *path, gpointer then_close);

static void
on_conflict_response (LbWindow *self, const char *response)
{
  if (g_str_equal (response, "save-as"))
    choose_project (self, FALSE);
  else if (g_str_equal (response, "replace"))
    save_to (self, lb_document_get_project_path (self->state->document), GINT_TO_POINTER (FALSE));
}

static void
ask_about_conflict (LbWindow *self, const GError *error)
{
  AdwMessageDialog *dialog =
      lb_question_new (self, _ ("Replace the Other Version?"), error->message);
  adw_message_dialog_add_responses (dialog, "replace", _ ("_Replace"), "save-as", _ ("Save _As…"),
                                    NULL);
  adw_message_dialog_set_response_appearance (dialog, "replace", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance (dialog, "save-as", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "save-as");
  lb_watch (dialog, "response", on_conflict_response, self);
  gtk_window_present (GTK_WINDOW (dialog));
}

static gboolean
finish_saving (LbWindow *self, GAsyncResult *result)
{
  g_autoptr (GError) error = NULL;
  gboolean is_saved = lb_workspace_finish (self->state->workspace, result, &error);
  const char *path =
      self->state->document ? lb_document_get_project_path (self->state->document) : NULL;
  if (path != NULL && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_EXISTS))
    ask_about_conflict (self, error);
  else
    lb_window_state_report (self->state, error);
  g_application_release (self->state->application);

  if (is_saved && path != NULL)
    lb_settings_add_recent (path);
  return is_saved;
}

static void
on_saved (GObject *workspace, GAsyncResult *result, gpointer window)
{
  g_autoptr (LbWindow) self = window;
  if (finish_saving (self, result) && !self->may_close)
    lb_window_state_say_saved (self->state, lb_document_get_project_path (self->state->document));
}

static void
close_window (gpointer window)
{
  gtk_window_close (window);
  g_object_unref (window);
}

/* From an idle, because a dialog that is still answering must not outlive its parent. */
static void
close_now (LbWindow *self)
{
  self->may_close = TRUE;
  g_idle_add_once (close_window, g_object_ref (self));
}

static void
on_all_saved (GObject *workspace, GAsyncResult *result, gpointer window)
{
  g_autoptr (LbWindow) self = window;
  if (finish_saving (self, result))
    close_now (self);
}

/* Returns the user data for a callback that calls finish_saving(). */
static LbWindow *
begin_saving (LbWindow *self)
{
  g_application_hold (self->state->application);
  return g_object_ref (self);
}

static void
save_all_and_close (LbWindow *self)
{
  lb_workspace_save_all_async (self->state->workspace, on_all_saved, begin_saving (self));
}

static void
on_saved_before_closing (GObject *workspace, GAsyncResult *result, gpointer window)
{
  g_autoptr (LbWindow) self = window;
  if (finish_saving (self, result))
    save_all_and_close (self);
}

static void
save_to (gpointer window, const char *path, gpointer then_close)
{
  LbWindow *self = window;
  lb_workspace_save_async (self->state->workspace, path,
                           then_close ? on_saved_before_closing : on_saved, begin_saving (self));
}

static void
choose_project (LbWindow *self, gboolean then_close)
{
  const char *const endings[] = { &LB_PROJECT_ENDING[1], NULL };
  LbFileRequest request = { _ ("Save Project"),    GTK_FILE_CHOOSER_ACTION_SAVE,
                            _ ("Projects"),        endings,
                            self->state->document, .ending = LB_PROJECT_ENDING,
                            .insists = TRUE };
  lb_choose_file (self, &request, save_to, GINT_TO_POINTER (then_close));
}

static void
save_as (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  choose_project (window, FALSE);
}

static void
on_saved_in_folder (GObject *workspace, GAsyncResult *result, gpointer window)
{
  g_autoptr (LbWindow) self = window;
  if (finish_saving (self, result) && !self->may_close)
    lb_workspace_save_all_async (self->state->workspace, on_saved, begin_saving (self));
}

/* A data set's projects lie beside their images, so there is no name to ask for. */
static gboolean
is_in_data_set (LbWindow *self)
{
  return gtk_widget_get_visible (self->folder_strip);
}

static void
save (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  LbWindow *self = window;
  if (is_in_data_set (self))
    lb_workspace_save_async (self->state->workspace, NULL, on_saved_in_folder, begin_saving (self));
  else if (lb_document_get_project_path (self->state->document) != NULL)
    save_to (window, NULL, GINT_TO_POINTER (FALSE));
  else
    choose_project (window, FALSE);
}

static void
save_recipe (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  LbWindow *self = window;
  gtk_window_present (lb_recipe_dialog_new (window, self->state,
                                            lb_filter_panel_get_classifier (self->filter_panel)));
}

static void
on_close_response (LbWindow *self, const char *response)
{
  LbDocument *document = self->state->document;
  if (g_str_equal (response, "discard"))
    close_now (self);
  else if (!g_str_equal (response, "save"))
    return;
  else if (lb_document_get_modified (document) && lb_document_get_project_path (document) == NULL
           && !is_in_data_set (self))
    choose_project (self, TRUE);
  else
    save_all_and_close (self);
}

gboolean
lb_window_ask_before_closing (LbWindow *self)
{
  g_signal_emit_by_name (self->state, "closing");
  g_auto (GStrv) titles = lb_workspace_list_unsaved (self->state->workspace);
  if (titles == NULL || titles[0] == NULL)
    return FALSE;

  g_autofree char *list = lb_format_titles (titles);
  g_autofree char *body = g_strdup_printf (
      _ ("The strokes and objects of %s will be lost unless they are saved as a project."), list);
  AdwMessageDialog *dialog = lb_question_new (self, _ ("Save Your Work?"), body);
  adw_message_dialog_add_responses (dialog, "discard", _ ("_Discard"), "save", _ ("_Save"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "save");
  lb_watch (dialog, "response", on_close_response, self);
  gtk_window_present (GTK_WINDOW (dialog));
  return TRUE;
}

static void
update_actions (LbWindow *self)
{
  lb_window_need_document (self, (const char *[]){ "save", "save-as", "save-recipe", NULL });
}

void
lb_window_init_saving (LbWindow *self)
{
  static const GActionEntry entries[] = {
    { "save", save },
    { "save-as", save_as },
    { "save-recipe", save_recipe },
  };
  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  lb_watch (self->state, "document-changed", update_actions, self);
  update_actions (self);
}
