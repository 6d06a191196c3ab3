/* A folder as a data set: opening it where work stopped, and exporting all of it. */
#include "io/folder.h"
#include "dialogs/file-dialog.h"
#include "io/image-file.h"
#include "panels/folder-strip.h"
#include "project/folder-notes.h"
#include "session/workspace-folder.h"
#include "window/window-private.h"

/* The folder's note of the image that was last shown; escaped, since a name need not be UTF-8. */
#define PLACE "place"
#define SETTLE_MILLISECONDS 30

static gpointer
find_place (LbJob *job, gpointer folder, GError **error)
{
  g_auto (GStrv) place = lb_folder_notes_get (folder, PLACE);
  g_autofree char *name = place && place[0] ? g_uri_unescape_string (place[0], "/") : NULL;
  g_autofree char *path = name ? g_build_filename (folder, name, NULL) : NULL;
  if (path != NULL && lb_looks_like_image (path))
    return g_steal_pointer (&path);

  g_auto (GStrv) images = lb_folder_list_images (folder);
  g_autofree char *shown = g_filename_display_basename (folder);
  if (images[0] == NULL)
    lb_fail (error, LB_ERROR_FORMAT, _ ("The folder “%s” holds no images."), shown);
  return g_strdup (images[0]);
}

static void
on_place_found (gpointer window, gpointer path, gpointer folder)
{
  if (path == NULL)
    return;
  g_autoptr (GFile) file = g_file_new_for_path (path);
  gtk_toggle_button_set_active (LB_WINDOW (window)->folder_toggle, TRUE);
  lb_window_open (window, file, NULL);
}

static void
open_as_set (gpointer window, const char *folder, gpointer data)
{
  static const LbTaskKind kind = { .activity = N_ ("Opening…"),
                                   .run = find_place,
                                   .free_data = g_free,
                                   .free_result = g_free,
                                   .done = on_place_found };
  lb_window_state_start (LB_WINDOW (window)->state, &kind, window, g_strdup (folder));
}

gboolean
lb_window_open_if_data_set (LbWindow *self, const char *path, GPtrArray *series)
{
  if (!g_file_test (path, G_FILE_TEST_IS_DIR) || lb_looks_like_image (path))
    return FALSE;
  char **longest = ((LbSeries *) series->pdata[0])->files;
  if (lb_looks_like_dicom (longest[0]))
    return FALSE;

  guint n_alone = 0, n_stacked = 0;
  for (guint i = 0; i < series->len; i++)
    {
      guint n_files = g_strv_length (((LbSeries *) series->pdata[i])->files);
      *(n_files == 1 ? &n_alone : &n_stacked) += n_files;
    }
  gboolean is_set = series->len > 1 && n_alone > n_stacked;
  if (is_set)
    open_as_set (self, path, NULL);
  else if (n_stacked > 0)
    lb_window_state_say (self->state, _ ("Numbered images open as a stack. To work on them one by "
                                         "one, choose Open Folder of Images."));
  return is_set;
}

static void
choose_folder (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  LbFileRequest request = { _ ("Open Folder of Images"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                            .document = LB_WINDOW (window)->state->document };
  lb_choose_file (window, &request, open_as_set, NULL);
}

static gpointer
write_place (LbJob *job, gpointer path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path), *name = g_path_get_basename (path);
  g_autofree char *escaped = g_uri_escape_string (name, NULL, TRUE);
  const char *values[] = { escaped, NULL };
  return lb_folder_notes_set_private (folder, PLACE, values, error) ? path : NULL;
}

static void
on_place_written (gpointer window, gpointer result, gpointer path)
{
}

static void
note_place (LbWindow *self)
{
  static const LbTaskKind kind = {
    .writes = TRUE, .run = write_place, .free_data = g_free, .done = on_place_written
  };
  LbDocument *document = self->state->document;
  const char *path = document ? lb_document_get_image_path (document) : NULL;
  if (path != NULL && gtk_toggle_button_get_active (self->folder_toggle))
    lb_window_state_start (self->state, &kind, self, g_strdup (path));
}

typedef struct
{
  LbWindowState *state;
  char *folder, *path;
  LbDataSet *set;
  guint n_in_folder;
} Export;

static void
clear_export (gpointer data)
{
  Export *export = data;
  g_object_unref (export->state);
  g_free (export->folder);
  g_free (export->path);
  g_clear_pointer (&export->set, lb_data_set_free);
}

static void
unref_export (gpointer export)
{
  g_rc_box_release_full (export, clear_export);
}

static gpointer
write_set (LbJob *job, gpointer data, GError **error)
{
  Export *export = data;
  g_auto (GStrv) images = lb_folder_list_images (export->folder);
  export->n_in_folder = g_strv_length (images);
  gboolean is_written = lb_data_set_add_folder (export->set, job, error)
                        && lb_data_set_write (export->set, (const char *[]){ export->path, NULL },
                                              &(LbConsent){ .is_named = TRUE }, job, error);
  return is_written ? export : NULL;
}

static void
on_set_written (gpointer state, gpointer result, gpointer data)
{
  const Export *export = result;
  if (export == NULL)
    return;
  g_autofree char *name = g_filename_display_basename (export->path);
  lb_window_state_say (state, _ ("Saved “%s”. Images: %u of %u. Objects: %u."), name,
                       export->set->n_images, export->n_in_folder, export->set->n_objects);
}

static gboolean
start_once_settled (gpointer data)
{
  static const LbTaskKind kind = { .activity = N_ ("Exporting…"),
                                   .writes = TRUE,
                                   .run = write_set,
                                   .free_data = unref_export,
                                   .done = on_set_written };
  Export *export = data;
  LbWindowState *state = export->state;
  if (state->document == NULL)
    return G_SOURCE_REMOVE;
  if (!lb_window_state_settle (state)
      || (export->set = lb_workspace_gather (state->workspace, export->folder)) == NULL)
    return G_SOURCE_CONTINUE;

  lb_window_state_start (state, &kind, state, g_rc_box_acquire (export));
  return G_SOURCE_REMOVE;
}

static void
export_to (gpointer window, const char *path, gpointer data)
{
  Export *export = data;
  export->path = g_strdup (path);
  if (start_once_settled (export) == G_SOURCE_REMOVE)
    return;

  lb_window_state_say (export->state, _ ("The export follows when the contour rests."));
  g_timeout_add_full (G_PRIORITY_DEFAULT, SETTLE_MILLISECONDS, start_once_settled,
                      g_rc_box_acquire (export), unref_export);
}

static void
export_folder (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  LbWindowState *state = LB_WINDOW (window)->state;
  const char *ending = g_variant_get_string (parameter, NULL);
  Export export = { g_object_ref (state),
                    g_path_get_dirname (lb_document_get_image_path (state->document)) };
  g_autofree char *stem = g_filename_display_basename (export.folder);
  LbFileRequest request = {
    _ ("Export"),     GTK_FILE_CHOOSER_ACTION_SAVE, .document = state->document, .stem = stem,
    .ending = ending, .free_data = unref_export
  };
  lb_choose_file (window, &request, export_to, g_rc_box_dup (sizeof export, &export));
}

static void
update_place (LbWindow *self)
{
  LbWorkspace *workspace = self->state->workspace;
  int position = lb_workspace_get_position (workspace);
  gtk_widget_set_visible (GTK_WIDGET (self->folder_toggle), position >= 0);
  lb_action_set_enabled (self, "export-folder", position >= 0);
  if (position < 0)
    return;

  /* Translators: which of a folder's images is open. */
  g_autofree char *text = g_strdup_printf (
      _ ("%d of %u"), position + 1, g_strv_length ((GStrv) lb_workspace_get_images (workspace)));
  gtk_button_set_label (GTK_BUTTON (self->folder_toggle), text);
}

/* A picture without a file has no folder. */
static void
update_strip (LbWindow *self)
{
  LbDocument *document = self->state->document;
  gtk_widget_set_visible (self->folder_strip, gtk_toggle_button_get_active (self->folder_toggle)
                                                  && document != NULL
                                                  && lb_document_get_image_path (document) != NULL);
}

void
lb_window_init_folder (LbWindow *self)
{
  static const GActionEntry entries[] = {
    { "open-data-set", choose_folder },
    { "export-folder", export_folder, "s" },
  };
  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  self->folder_strip = lb_folder_strip_new (self->state);
  gtk_box_prepend (self->picture_column, self->folder_strip);

  lb_watch (self->state->workspace, "notify::has-next", update_place, self);
  lb_watch (self->state, "document-changed", update_strip, self);
  lb_watch (self->state, "document-changed", note_place, self);
  lb_watch (self->folder_toggle, "toggled", update_strip, self);
  lb_watch (self->folder_toggle, "clicked", note_place, self);
  update_place (self);
}
