#include "dialogs/file-dialog.h"

#include "widgets/widgets.h"

typedef struct
{
  GtkWidget *parent;
  GtkFileChooserNative *chooser;
  LbPathFunc func;
  gpointer data;
  GDestroyNotify free_data;
  char *ending, *path;
  gboolean insists;
} Choice;

static void
choice_free (Choice *choice)
{
  if (choice->free_data != NULL)
    choice->free_data (choice->data);
  g_object_unref (choice->parent);
  g_object_unref (choice->chooser);
  g_free (choice->ending);
  g_free (choice->path);
  g_free (choice);
}

static void
on_replace_response (Choice *choice, const char *response)
{
  if (g_str_equal (response, "replace"))
    choice->func (choice->parent, choice->path, choice->data);
  choice_free (choice);
}

static void
ask_to_replace (Choice *choice)
{
  g_autofree char *name = g_filename_display_basename (choice->path);
  g_autofree char *body = g_strdup_printf (_ ("A file named “%s” already exists."), name);
  AdwMessageDialog *dialog = lb_question_new (choice->parent, _ ("Replace File?"), body);
  adw_message_dialog_add_response (dialog, "replace", _ ("_Replace"));
  adw_message_dialog_set_response_appearance (dialog, "replace", ADW_RESPONSE_DESTRUCTIVE);
  g_signal_connect_swapped (dialog, "response", G_CALLBACK (on_replace_response), choice);
  gtk_window_present (GTK_WINDOW (dialog));
}

/* "cells-0.5" has none. */
static gboolean
has_ending (const char *path)
{
  const char *dot = strrchr (path, '.');
  return dot != NULL && strchr (dot, G_DIR_SEPARATOR) == NULL && g_ascii_isalpha (dot[1]);
}

static void
on_response (Choice *choice, int response)
{
  g_autoptr (GFile) file = NULL;
  if (response == GTK_RESPONSE_ACCEPT && gtk_widget_get_root (choice->parent) != NULL)
    file = gtk_file_chooser_get_file (GTK_FILE_CHOOSER (choice->chooser));

  if (file != NULL)
    {
      g_autofree char *typed =
          g_file_peek_path (file) != NULL ? g_file_get_path (file) : g_file_get_uri (file);
      gboolean needs_ending = choice->insists ? !g_str_has_suffix (typed, choice->ending)
                                              : choice->ending != NULL && !has_ending (typed);
      choice->path = g_strconcat (typed, needs_ending ? choice->ending : "", NULL);

      /* The chooser has asked about the name as typed, not about this one. */
      if (needs_ending && g_file_test (choice->path, G_FILE_TEST_EXISTS))
        {
          ask_to_replace (choice);
          return;
        }
      choice->func (choice->parent, choice->path, choice->data);
    }
  choice_free (choice);
}

static void
add_filters (GtkFileChooser *chooser, const LbFileRequest *request)
{
  g_autoptr (GtkFileFilter) usual = gtk_file_filter_new ();
  gtk_file_filter_set_name (usual, request->filter_name);
  for (int i = 0; request->endings[i] != NULL; i++)
    {
      gtk_file_filter_add_suffix (usual, request->endings[i]);
      /* These often have no ending at all. */
      if (g_str_equal (request->endings[i], "dcm"))
        gtk_file_filter_add_mime_type (usual, "application/dicom");
    }
  gtk_file_chooser_add_filter (chooser, usual);

  g_autoptr (GtkFileFilter) all = gtk_file_filter_new ();
  gtk_file_filter_set_name (all, _ ("All Files"));
  gtk_file_filter_add_pattern (all, "*");
  gtk_file_chooser_add_filter (chooser, all);
}

static char *
suggest_name (const LbFileRequest *request)
{
  if (request->stem != NULL)
    return g_strconcat (request->stem, request->ending, NULL);

  g_autofree char *stem = g_strdup (lb_document_get_title (request->document));
  if (g_str_has_suffix (stem, ".gz"))
    *strrchr (stem, '.') = '\0';
  if (has_ending (stem))
    *strrchr (stem, '.') = '\0';
  g_strdelimit (stem, G_DIR_SEPARATOR_S, '-');
  return g_strconcat (stem, request->suffix != NULL ? request->suffix : "", request->ending, NULL);
}

static void
start_beside (GtkFileChooser *chooser, LbDocument *document)
{
  const char *path = lb_document_get_project_path (document);
  if (path == NULL)
    path = lb_document_get_image_path (document);
  if (path == NULL)
    return;

  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFile) folder = g_file_get_parent (file);
  if (folder != NULL)
    gtk_file_chooser_set_current_folder (chooser, folder, NULL);
}

void
lb_choose_file (gpointer parent, const LbFileRequest *request, LbPathFunc func, gpointer data)
{
  Choice *choice = g_new (Choice, 1);
  *choice = (Choice){
    .parent = g_object_ref (parent),
    .chooser = gtk_file_chooser_native_new (
        request->title, GTK_WINDOW (gtk_widget_get_root (parent)), request->action, NULL, NULL),
    .func = func,
    .data = data,
    .insists = request->insists,
    .free_data = request->free_data,
    .ending = g_strdup (request->ending),
  };

  GtkFileChooser *chooser = GTK_FILE_CHOOSER (choice->chooser);
  if (request->endings != NULL)
    add_filters (chooser, request);
  if (request->document != NULL)
    start_beside (chooser, request->document);
  if (request->action == GTK_FILE_CHOOSER_ACTION_SAVE)
    {
      g_autofree char *name = suggest_name (request);
      gtk_file_chooser_set_current_name (chooser, name);
    }

  g_signal_connect_swapped (chooser, "response", G_CALLBACK (on_response), choice);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}
