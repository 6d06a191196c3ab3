/* Masks and strokes from files, into the open document. */
#include "dialogs/file-dialog.h"
#include "io/image-file.h"
#include "window/window-private.h"

static void
import_path (gpointer window, const char *path, gpointer as)
{
  lb_document_import_file (LB_WINDOW (window)->state->document, path, GPOINTER_TO_INT (as));
}

static void
choose_import (LbWindow *self, const char *title, LbImport as)
{
  LbFileRequest request = { title, GTK_FILE_CHOOSER_ACTION_OPEN, _ ("Images"),
                            lb_readable_endings (), self->state->document };
  lb_choose_file (self, &request, import_path, GINT_TO_POINTER (as));
}

static void
import_labels (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  choose_import (window, _ ("Import Mask"), LB_IMPORT_LABELS);
}

static void
import_start (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  choose_import (window, _ ("Import Mask to Refine"), LB_IMPORT_START);
}

static void
import_strokes (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  choose_import (window, _ ("Import Strokes"), LB_IMPORT_STROKES);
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
