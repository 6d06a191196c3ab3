/* The pixel size, from a line drawn along a scale bar in the picture. */
#include "project/folder-scale.h"
#include "window/window-private.h"

/* A line shorter than this many pixels was a click. */
#define SHORTEST_BAR 2

static const char *const units[] = { "nm", "um", "mm", "cm", "m" };

/* The question about one line. */
typedef struct
{
  LbWindowState *state;
  LbDocument *document;
  AdwMessageDialog *dialog;
  GtkEditable *length;
  GtkDropDown *unit;
  GtkCheckButton *for_folder;
  LbGeometry geometry;
  double measured; /* in that geometry's unit */
} Question;

static void
free_question (gpointer data)
{
  Question *question = data;
  g_object_unref (question->state);
  g_object_unref (question->document);
  g_free (question);
}

/* 0 unless it is a length. */
static double
read_length (const Question *question)
{
  g_autofree char *text = g_strdup (gtk_editable_get_text (question->length));
  char *end;
  double length = g_ascii_strtod (g_strdelimit (g_strstrip (text), ",", '.'), &end);
  return *end == '\0' && length > 1e-12 && length < 1e12 ? length : 0;
}

static void
on_length_typed (Question *question)
{
  adw_message_dialog_set_response_enabled (question->dialog, "set", read_length (question) > 0);
}

/* A pixel keeps its proportions. */
static void
set_scale (const Question *question)
{
  LbGeometry geometry = question->geometry;
  for (int axis = 0; axis < 3; axis++)
    geometry.spacing[axis] *= read_length (question) / question->measured;
  g_strlcpy (geometry.unit, units[gtk_drop_down_get_selected (question->unit)],
             sizeof geometry.unit);
  lb_document_set_spacing (question->document, geometry.spacing, geometry.unit);

  g_autofree char *width = lb_format_number (geometry.spacing[0], 4);
  g_autofree char *unit = lb_format_unit (geometry.unit, 1);
  lb_window_state_say (question->state, _ ("A pixel is %s %s wide."), width, unit);

  g_autoptr (GError) error = NULL;
  if (gtk_check_button_get_active (question->for_folder))
    lb_folder_scale_keep (lb_document_get_image_path (question->document),
                          lb_document_get_whole_info (question->document).extent, &geometry,
                          &error);
  lb_window_state_report (question->state, error);
}

static void
on_response (Question *question, const char *response)
{
  g_autoptr (GError) error = NULL;
  if (g_str_equal (response, "set") && read_length (question) > 0)
    set_scale (question);
  else if (g_str_equal (response, "forget"))
    lb_folder_scale_keep (lb_document_get_image_path (question->document),
                          lb_document_get_whole_info (question->document).extent, NULL, &error);
  lb_window_state_report (question->state, error);
}

static GtkWidget *
build_controls (Question *question, gboolean can_keep)
{
  GtkStringList *names = gtk_string_list_new (NULL);
  guint selected = 1;
  for (guint i = 0; i < G_N_ELEMENTS (units); i++)
    {
      gtk_string_list_take (names, lb_format_unit (units[i], 1));
      if (g_str_equal (units[i], question->geometry.unit))
        selected = i;
    }
  question->unit = GTK_DROP_DOWN (gtk_drop_down_new (G_LIST_MODEL (names), NULL));
  gtk_drop_down_set_selected (question->unit, selected);
  lb_widget_set_name (question->unit, _ ("Unit"));
  question->length = g_object_new (GTK_TYPE_ENTRY, "input-purpose", GTK_INPUT_PURPOSE_NUMBER,
                                   "activates-default", TRUE, "hexpand", TRUE, NULL);
  lb_widget_set_name (question->length, _ ("Length of the Bar"));
  question->for_folder =
      g_object_new (GTK_TYPE_CHECK_BUTTON, "label", _ ("Keep for the folder’s images of this size"),
                    "active", can_keep, "visible", can_keep, NULL);

  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  gtk_widget_add_css_class (row, "linked");
  gtk_box_append (GTK_BOX (row), GTK_WIDGET (question->length));
  gtk_box_append (GTK_BOX (row), GTK_WIDGET (question->unit));
  GtkWidget *column = gtk_box_new (GTK_ORIENTATION_VERTICAL, 12);
  gtk_box_append (GTK_BOX (column), row);
  gtk_box_append (GTK_BOX (column), GTK_WIDGET (question->for_folder));
  return column;
}

static gboolean
ask_about_ruler (LbWindow *self)
{
  LbDocument *document = self->state->document;
  const LbImageInfo whole = lb_document_get_whole_info (document), *info = &whole;
  double measured = lb_viewer_get_ruler_length (self->state->viewer);
  if (measured < SHORTEST_BAR * info->geometry.spacing[0])
    return FALSE;

  const char *path = lb_document_get_image_path (document);
  g_autofree char *pixels = lb_format_number (measured / info->geometry.spacing[0], 4);
  g_autofree char *body =
      g_strdup_printf (_ ("The line is %s pixels long. How long is the bar?"), pixels);
  AdwMessageDialog *dialog = lb_question_new (self, _ ("Set the Scale"), body);
  Question *question = g_new (Question, 1);
  *question = (Question){ g_object_ref (self->state), g_object_ref (document), dialog,
                          .geometry = info->geometry, .measured = measured };
  g_object_set_data_full (G_OBJECT (dialog), "question", question, free_question);

  if (lb_folder_scale_find (path, info->extent, &(LbGeometry){ 0 }))
    adw_message_dialog_add_response (dialog, "forget", _ ("_Forget the Folder’s Scale"));
  adw_message_dialog_add_response (dialog, "set", _ ("_Set"));
  adw_message_dialog_set_response_appearance (dialog, "set", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_response_enabled (dialog, "set", FALSE);
  adw_message_dialog_set_default_response (dialog, "set");
  adw_message_dialog_set_extra_child (
      dialog, build_controls (question, path != NULL && info->extent.depth == 1));
  g_signal_connect_swapped (question->length, "changed", G_CALLBACK (on_length_typed), question);
  g_signal_connect_swapped (dialog, "response", G_CALLBACK (on_response), question);
  gtk_window_present (GTK_WINDOW (dialog));
  gtk_widget_grab_focus (GTK_WIDGET (question->length));
  return TRUE;
}

static void
stop_waiting (LbWindow *self)
{
  if (self->awaits_scale_bar)
    g_object_set (self->state->view, "keeps-rulers", TRUE, NULL);
  self->awaits_scale_bar = FALSE;
}

/* The tool of before comes back, which ends the wait. */
static void
on_measured (LbWindow *self)
{
  if (self->awaits_scale_bar && ask_about_ruler (self))
    {
      stop_waiting (self);
      g_object_set (self->state->view, "tool", self->tool_before_scale_bar, NULL);
    }
}

static void
begin (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  LbWindow *self = window;
  if (self->state->document == NULL || ask_about_ruler (self))
    return;

  if (!self->awaits_scale_bar)
    g_object_get (self->state->view, "tool", &self->tool_before_scale_bar, NULL);
  g_object_set (self->state->view, "tool", LB_TOOL_RULER, NULL);
  g_object_set (self->state->view, "keeps-rulers", FALSE, NULL);
  self->awaits_scale_bar = TRUE;
  gtk_widget_grab_focus (GTK_WIDGET (self->state->viewer));
  lb_window_state_say (self->state, _ ("Draw along the scale bar, from end to end."));
}

void
lb_window_init_scaling (LbWindow *self)
{
  static const GActionEntry entry = { "set-scale", begin };
  g_action_map_add_action_entries (G_ACTION_MAP (self), &entry, 1, self);
  lb_watch (self->state->viewer, "measured", on_measured, self);
  lb_watch (self->state->view, "notify::tool", stop_waiting, self);
  lb_watch (self->state, "document-changed", stop_waiting, self);
}
