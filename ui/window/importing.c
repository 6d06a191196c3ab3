/* Masks and strokes from files, into the open document. */
#include "dialogs/file-dialog.h"
#include "io/image-file.h"
#include "io/import/import.h"
#include "window/window-private.h"

typedef struct
{
  LbDocument *document;
  char *path;
  LbMapRole role;
} Import;

static void
free_import (gpointer data, GClosure *closure)
{
  Import *import = data;
  g_object_unref (import->document);
  g_free (import->path);
  g_free (import);
}

static void
on_response (Import *import, const char *response)
{
  if (!g_str_equal (response, "cancel"))
    lb_document_import_file (import->document, import->path, import->role,
                             g_str_equal (response, "add") ? LB_IMPORT_RENUMBER
                                                           : LB_IMPORT_REPLACE);
}

/* Two files both count from 1, so taking their numbers as they are would merge their objects. */
static void
ask_how (LbWindow *self, const char *path, LbMapRole role)
{
  Import import = { g_object_ref (self->state->document), g_strdup (path), role };
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *body = g_strdup_printf (_ ("The objects of “%s” can take the place of those "
                                              "that are here, or be added under new numbers."),
                                           name);
  AdwMessageDialog *dialog = lb_question_new (self, _ ("Replace the Objects?"), body);
  adw_message_dialog_add_responses (dialog, "replace", _ ("_Replace"), "add", _ ("_Add"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "replace", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_default_response (dialog, "add");
  g_signal_connect_data (dialog, "response", G_CALLBACK (on_response),
                         g_memdup2 (&import, sizeof import), free_import, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

/* Strokes are meant for the objects that have their numbers. */
static void
import_path (gpointer window, const char *path, gpointer data)
{
  LbDocument *document = LB_WINDOW (window)->state->document;
  LbMapRole role = GPOINTER_TO_INT (data);
  if (role != LB_ROLE_SEEDS && g_list_model_get_n_items (lb_document_get_objects (document)) > 0)
    ask_how (window, path, role);
  else
    lb_document_import_file (document, path, role, LB_IMPORT_PLAIN);
}

static void
choose_import (LbWindow *self, const char *title, LbMapRole role)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_strv_builder_addv (builder, (const char **) lb_readable_endings ());
  g_strv_builder_addv (builder, (const char **) lb_object_file_endings ());
  g_auto (GStrv) endings = g_strv_builder_end (builder);

  LbFileRequest request = { title, GTK_FILE_CHOOSER_ACTION_OPEN, _ ("Images and Objects"),
                            (const char *const *) endings, self->state->document };
  lb_choose_file (self, &request, import_path, GINT_TO_POINTER (role));
}

static void
import_labels (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  choose_import (window, _ ("Import Mask"), LB_ROLE_LABELS);
}

static void
import_start (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  choose_import (window, _ ("Import Mask to Refine"), LB_ROLE_INIT);
}

static void
import_strokes (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  choose_import (window, _ ("Import Strokes"), LB_ROLE_SEEDS);
}

static void
update_actions (LbWindow *self)
{
  static const char *const names[] = { "import-labels", "import-start", "import-strokes", NULL };
  lb_window_need_document (self, names);
}

void
lb_window_init_importing (LbWindow *self)
{
  static const GActionEntry entries[] = {
    { "import-labels", import_labels },
    { "import-start", import_start },
    { "import-strokes", import_strokes },
  };
  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  lb_watch (self->state, "document-changed", update_actions, self);
  update_actions (self);
}
