/* Every way in: dialog, command line, drop, paste, recent files, the folder, recovery. */
#include "dialogs/file-dialog.h"
#include "dialogs/install-dialog.h"
#include "dialogs/series-dialog.h"
#include "io/image-file.h"
#include "io/python-readers.h"
#include "settings.h"
#include "window/clipboard.h"
#include "window/sample.h"
#include "window/window-private.h"

static void
finish_opening (LbWindow *self, gboolean has_opened)
{
  g_autofree char *seeds = g_steal_pointer (&self->seeds);
  if (has_opened && seeds != NULL)
    lb_document_import_file (self->state->document, seeds, LB_ROLE_SEEDS, LB_IMPORT_PLAIN);
  lb_window_update_page (self);
}

static void
on_loaded (GObject *workspace, GAsyncResult *result, gpointer window)
{
  g_autoptr (LbWindow) self = window;
  g_autoptr (GError) error = NULL;
  gboolean has_opened = lb_workspace_finish (LB_WORKSPACE (workspace), result, &error);

  lb_window_state_count_opening (self->state, -1);
  lb_window_state_report (self->state, error);
  if (!self->may_close)
    finish_opening (self, has_opened);
}

static void
on_opened (GObject *workspace, GAsyncResult *result, gpointer window)
{
  g_autoptr (LbWindow) self = g_object_ref (window);
  on_loaded (workspace, result, window);

  LbDocument *document = self->state->document;
  if (document == NULL)
    return;
  const char *path = lb_document_get_project_path (document);
  if (path != NULL || (path = lb_document_get_image_path (document)) != NULL)
    lb_settings_add_recent (path);
}

/* Returns the user data for on_loaded() or on_opened(). */
static LbWindow *
begin_loading (LbWindow *self)
{
  lb_job_replace (&self->preparation, NULL);
  lb_window_state_count_opening (self->state, 1);
  lb_window_update_page (self);
  return g_object_ref (self);
}

static void
prepare (LbWindow *self, const LbTaskKind *kind, gpointer data)
{
  lb_job_replace (&self->preparation, lb_window_state_start (self->state, kind, self, data));
  lb_window_update_page (self);
}

static void
end_preparation (LbWindow *self)
{
  lb_window_state_release (self->state, &self->preparation);
  lb_window_update_page (self);
}

static void
on_image_made (gpointer window, gpointer image, gpointer data)
{
  LbWindow *self = window;
  if (image != NULL)
    lb_workspace_open_image (self->state->workspace, image);
  end_preparation (self);
  finish_opening (self, image != NULL);
}

static gpointer
make_sample (LbJob *job, gpointer data, GError **error)
{
  return lb_sample_image_new (error);
}

void
lb_window_open_sample (LbWindow *self, const char *seeds)
{
  static const LbTaskKind kind = { .activity = N_ ("Opening…"),
                                   .run = make_sample,
                                   .free_result = (GDestroyNotify) lb_image_unref,
                                   .done = on_image_made };
  g_free (self->seeds);
  self->seeds = g_strdup (seeds);
  prepare (self, &kind, NULL);
}

static void
open_series (gpointer window, const char *path, const char *series_id)
{
  LbWindow *self = window;
  lb_workspace_open_async (self->state->workspace, path, series_id, on_opened,
                           begin_loading (self));
}

static void offer_readers (LbWindow *self, const char *path);

/* The list is empty where the optional readers have to be installed first. */
static gpointer
list_series (LbJob *job, gpointer path, GError **error)
{
  if (lb_needs_python_readers (path) && !lb_python_readers_installed ())
    return g_ptr_array_new ();
  return lb_list_series (path, job, error);
}

static void
on_series_listed (gpointer window, gpointer result, gpointer path)
{
  GPtrArray *series = result;
  if (series != NULL && series->len == 0)
    offer_readers (window, path);
  else if (series != NULL && !lb_window_open_if_data_set (window, path, series))
    {
      if (series->len == 1)
        open_series (window, path, NULL);
      else
        lb_choose_series (window, path, series, open_series);
    }
  end_preparation (window);
}

static void
open_image (LbWindow *self, const char *path)
{
  static const LbTaskKind listing = { .activity = N_ ("Opening…"),
                                      .run = list_series,
                                      .free_data = g_free,
                                      .free_result = (GDestroyNotify) g_ptr_array_unref,
                                      .done = on_series_listed };
  prepare (self, &listing, g_strdup (path));
}

static gpointer
install_readers (LbJob *job, gpointer path, GError **error)
{
  return lb_python_readers_install (job, error) ? g_strdup (path) : NULL;
}

static void
on_readers_installed (gpointer window, gpointer path, gpointer data)
{
  if (path != NULL)
    open_image (window, path);
}

static void
offer_readers (LbWindow *self, const char *path)
{
  static const LbTaskKind installing = { .activity = N_ ("Installing the readers…"),
                                         .run = install_readers,
                                         .free_data = g_free,
                                         .free_result = g_free,
                                         .done = on_readers_installed };
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *size = g_format_size (LB_PYTHON_READERS_BYTES);
  g_autofree char *body = g_strdup_printf (
      _ ("“%s” needs the optional readers of CZI, ND2, LIF, DM, MRC and OME-Zarr. They are free "
         "software from the Python Package Index, and take about %s."),
      name, size);
  lb_offer_installation (self, self->state, _ ("Install the Readers?"), body, &installing,
                         g_strdup (path));
}

void
lb_window_open (LbWindow *self, GFile *file, const char *seeds)
{
  const char *path = g_file_peek_path (file);
  g_free (self->seeds);
  self->seeds = g_strdup (seeds);

  if (path == NULL)
    {
      g_autofree char *name = g_file_get_parse_name (file);
      lb_window_state_say (self->state,
                           _ ("“%s” is not on this computer. Save a copy, and open that."), name);
    }
  else if (lb_looks_like_project (path))
    open_series (self, path, NULL);
  else
    open_image (self, path);
}

static void
open_name (gpointer window, const char *path_or_uri, gpointer data)
{
  g_autoptr (GFile) file = g_file_new_for_commandline_arg (path_or_uri);
  lb_window_open (window, file, NULL);
}

static void
choose_image (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_strv_builder_addv (builder, (const char **) lb_readable_endings ());
  g_strv_builder_add (builder, &LB_PROJECT_ENDING[1]);
  g_auto (GStrv) endings = g_strv_builder_end (builder);

  LbFileRequest request = { _ ("Open Image"), GTK_FILE_CHOOSER_ACTION_OPEN,
                            _ ("Images and Projects"), (const char *const *) endings,
                            LB_WINDOW (window)->state->document };
  lb_choose_file (window, &request, open_name, NULL);
}

static void
choose_folder (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  LbFileRequest request = { _ ("Open Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                            .document = LB_WINDOW (window)->state->document };
  lb_choose_file (window, &request, open_name, NULL);
}

static void
open_recent (GSimpleAction *action, GVariant *uri, gpointer window)
{
  open_name (window, g_variant_get_string (uri, NULL), NULL);
}

static void
open_sample (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  lb_window_open_sample (window, NULL);
}

/* By way of PNG, which keeps 16-bit samples and lets the engine's reader deal with alpha. */
static gpointer
convert_texture (LbJob *job, gpointer texture, GError **error)
{
  g_autoptr (GBytes) png = gdk_texture_save_to_png_bytes (texture);
  return lb_decode_image (png, error);
}

static gboolean
open_value (LbWindow *self, const GValue *value)
{
  static const LbTaskKind converting = { .activity = N_ ("Opening…"),
                                         .run = convert_texture,
                                         .free_data = g_object_unref,
                                         .free_result = (GDestroyNotify) lb_image_unref,
                                         .done = on_image_made };
  if (g_value_peek_pointer (value) == NULL)
    return FALSE;

  if (G_VALUE_HOLDS (value, GDK_TYPE_TEXTURE))
    prepare (self, &converting, g_value_dup_object (value));
  else
    lb_window_open (self, ((GSList *) g_value_get_boxed (value))->data, NULL);
  return TRUE;
}

static void
on_files_pasted (GObject *clipboard, GAsyncResult *result, gpointer window)
{
  g_autoptr (LbWindow) self = window;
  const GValue *value = gdk_clipboard_read_value_finish (GDK_CLIPBOARD (clipboard), result, NULL);
  if (!self->may_close && (value == NULL || !open_value (self, value)))
    lb_window_state_say (self->state, _ ("There is no image on the clipboard."));
}

static gpointer
decode (LbJob *job, gpointer bytes, GError **error)
{
  return lb_decode_image (bytes, error);
}

static void
on_picture_pasted (GObject *clipboard, GAsyncResult *result, gpointer window)
{
  static const LbTaskKind decoding = { .activity = N_ ("Opening…"),
                                       .run = decode,
                                       .free_data = (GDestroyNotify) g_bytes_unref,
                                       .free_result = (GDestroyNotify) lb_image_unref,
                                       .done = on_image_made };
  g_autoptr (LbWindow) self = window;
  g_autoptr (GBytes) bytes = lb_clipboard_read_picture_finish (result, NULL);
  if (self->may_close)
    return;

  if (bytes != NULL)
    prepare (self, &decoding, g_steal_pointer (&bytes));
  else
    gdk_clipboard_read_value_async (GDK_CLIPBOARD (clipboard), GDK_TYPE_FILE_LIST,
                                    G_PRIORITY_DEFAULT, NULL, on_files_pasted, g_object_ref (self));
}

static void
paste (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  lb_clipboard_read_picture_async (gtk_widget_get_clipboard (window), on_picture_pasted,
                                   g_object_ref (window));
}

static void
step_in_folder (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  LbWindow *self = window;
  gboolean is_next = g_str_equal (g_action_get_name (G_ACTION (action)), "next-image");
  int offset = parameter ? g_variant_get_int32 (parameter) : is_next ? 1 : -1;
  lb_workspace_step_async (self->state->workspace, offset, on_loaded, begin_loading (self));
}

static void
on_recovery_response (LbWindow *self, const char *response)
{
  if (g_str_equal (response, "recover"))
    lb_workspace_recover_async (self->state->workspace, on_loaded, begin_loading (self));
  else if (g_str_equal (response, "discard"))
    lb_workspace_discard_recoverable (self->state->workspace);
}

void
lb_window_offer_recovery (LbWindow *self)
{
  g_auto (GStrv) titles = lb_workspace_list_recoverable (self->state->workspace);
  if (titles == NULL || titles[0] == NULL)
    return;

  g_autofree char *list = lb_format_titles (titles);
  g_autofree char *body =
      g_strdup_printf (_ ("Levelbrush ended before the work on %s was saved."), list);
  AdwMessageDialog *dialog = lb_question_new (self, _ ("Recover Unsaved Work?"), body);
  adw_message_dialog_set_response_label (dialog, "cancel", _ ("_Later"));
  adw_message_dialog_add_responses (dialog, "discard", _ ("_Discard"), "recover", _ ("_Recover"),
                                    NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance (dialog, "recover", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "recover");
  lb_watch (dialog, "response", on_recovery_response, self);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
update_recent_menu (LbWindow *self)
{
  g_auto (GStrv) uris = g_settings_get_strv (lb_settings (), "recent-files");
  g_menu_remove_all (self->recent_section);
  for (int i = 0; uris[i] != NULL; i++)
    {
      g_autoptr (GFile) file = g_file_new_for_uri (uris[i]);
      g_autofree char *name = g_file_get_basename (file);
      g_autoptr (GString) label = g_string_new (NULL);
      g_autofree char *shown = g_filename_display_name (name != NULL ? name : uris[i]);
      g_string_append (label, shown);
      g_string_replace (label, "_", "__", 0);

      g_autoptr (GMenuItem) item = g_menu_item_new (label->str, NULL);
      g_menu_item_set_action_and_target (item, "win.open-recent", "s", uris[i]);
      g_menu_append_item (self->recent_section, item);
    }
}

static void
update_actions (LbWindow *self)
{
  gboolean has_next, has_previous;
  g_object_get (self->state->workspace, "has-next", &has_next, "has-previous", &has_previous, NULL);
  lb_action_set_enabled (self, "next-image", has_next);
  lb_action_set_enabled (self, "previous-image", has_previous);
}

void
lb_window_init_opening (LbWindow *self)
{
  static const GActionEntry entries[] = {
    { "open", choose_image },
    { "open-folder", choose_folder },
    { "open-recent", open_recent, "s" },
    { "open-sample", open_sample },
    { "paste", paste },
    { "next-image", step_in_folder },
    { "previous-image", step_in_folder },
    { "step-in-folder", step_in_folder, "i" },
  };
  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);

  GtkDropTarget *drop = gtk_drop_target_new (G_TYPE_INVALID, GDK_ACTION_COPY);
  gtk_drop_target_set_gtypes (drop, (GType[]){ GDK_TYPE_FILE_LIST, GDK_TYPE_TEXTURE }, 2);
  g_signal_connect_swapped (drop, "drop", G_CALLBACK (open_value), self);
  gtk_widget_add_controller (GTK_WIDGET (self->overlay), GTK_EVENT_CONTROLLER (drop));

  lb_watch (lb_settings (), "changed::recent-files", update_recent_menu, self);
  lb_watch (self->state, "state-changed", update_actions, self);
  update_recent_menu (self);
  update_actions (self);
}
