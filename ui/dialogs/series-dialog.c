#include "dialogs/series-dialog.h"

#include "io/image-file.h"
#include "widgets/widgets.h"

typedef struct
{
  gpointer parent;
  char *path;
  GPtrArray *series;
  guint chosen;
  LbSeriesFunc func;
} Choice;

static void
choice_free (gpointer data, GClosure *closure)
{
  Choice *choice = data;
  g_ptr_array_unref (choice->series);
  g_free (choice->path);
  g_free (choice);
}

static void
on_response (Choice *choice, const char *response)
{
  const LbSeries *series = choice->series->pdata[choice->chosen];
  if (g_str_equal (response, "open"))
    choice->func (choice->parent, choice->path, series->id);
}

static void
on_toggled (Choice *choice, GtkCheckButton *radio)
{
  GtkWidget *row = gtk_widget_get_ancestor (GTK_WIDGET (radio), GTK_TYPE_LIST_BOX_ROW);
  if (gtk_check_button_get_active (radio))
    choice->chosen = gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (row));
}

static GtkWidget *
row_new (const LbSeries *series, GtkWidget *radio)
{
  g_autofree char *title = g_markup_escape_text (series->title, -1);
  g_autofree char *size = lb_extent_to_string (series->info.extent);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "subtitle", size, NULL);
  adw_action_row_add_prefix (ADW_ACTION_ROW (row), radio);
  adw_action_row_set_activatable_widget (ADW_ACTION_ROW (row), radio);
  lb_widget_set_name (radio, series->title);
  return row;
}

void
lb_choose_series (gpointer parent, const char *path, GPtrArray *series, LbSeriesFunc func)
{
  Choice *choice = g_new (Choice, 1);
  *choice = (Choice){ parent, g_strdup (path), g_ptr_array_ref (series), 0, func };

  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  GtkWidget *previous = NULL;
  gtk_widget_add_css_class (list, "boxed-list");
  for (guint i = 0; i < series->len; i++)
    {
      GtkWidget *radio = g_object_new (GTK_TYPE_CHECK_BUTTON, "group", previous, "active", i == 0,
                                       "valign", GTK_ALIGN_CENTER, NULL);
      g_signal_connect_swapped (radio, "toggled", G_CALLBACK (on_toggled), choice);
      gtk_list_box_append (GTK_LIST_BOX (list), row_new (series->pdata[i], radio));
      previous = radio;
    }
  g_object_set (list, "margin-start", 3, "margin-end", 3, "margin-top", 3, "margin-bottom", 3,
                NULL);

  AdwMessageDialog *dialog =
      lb_question_new (parent, _ ("Choose a Series"), _ ("It holds several images."));
  adw_message_dialog_set_extra_child (
      dialog,
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", list, "hscrollbar-policy", GTK_POLICY_NEVER,
                    "propagate-natural-height", TRUE, "min-content-height",
                    MIN (series->len * 62, 280), "max-content-height", 280, NULL));
  adw_message_dialog_add_response (dialog, "open", _ ("_Open"));
  adw_message_dialog_set_response_appearance (dialog, "open", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "open");
  g_signal_connect_data (dialog, "response", G_CALLBACK (on_response), choice, choice_free,
                         G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}
