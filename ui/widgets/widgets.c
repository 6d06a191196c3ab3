#include "widgets/widgets.h"

#define MAX_TITLES 5

void
lb_widget_set_name (gpointer widget, const char *name)
{
  gtk_accessible_reset_relation (widget, GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  gtk_accessible_update_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);

  /* These hand the focus to a button inside them. */
  if (GTK_IS_MENU_BUTTON (widget) || GTK_IS_DROP_DOWN (widget) || GTK_IS_COLOR_BUTTON (widget))
    lb_widget_set_name (gtk_widget_get_first_child (widget), name);
}

static void
ignore_scroll_wheel (GtkWidget *widget)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (widget);
  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);
      if (GTK_IS_EVENT_CONTROLLER_SCROLL (controller))
        gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (controller),
                                                    GTK_PHASE_NONE);
    }
}

/* A list that opened from a control out of sight could lie off the screen, which GTK 4.8 cannot
 * place. The first press therefore only scrolls to the control. */
static gboolean
reveal_before_activating (GtkScrolledWindow *scrolled, guint key)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (GTK_WIDGET (scrolled)));
  gboolean activates = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space;
  graphene_rect_t bounds;
  if (!activates || focus == NULL
      || gtk_widget_get_native (focus) != gtk_widget_get_native (GTK_WIDGET (scrolled))
      || !gtk_widget_compute_bounds (focus, gtk_scrolled_window_get_child (scrolled), &bounds))
    return GDK_EVENT_PROPAGATE;

  GtkAdjustment *position = gtk_scrolled_window_get_vadjustment (scrolled);
  double middle = bounds.origin.y + bounds.size.height / 2;
  if (middle >= 0 && middle <= gtk_adjustment_get_page_size (position))
    return GDK_EVENT_PROPAGATE;

  double top = gtk_adjustment_get_value (position) + bounds.origin.y;
  gtk_adjustment_clamp_page (position, top, top + bounds.size.height);
  return GDK_EVENT_STOP;
}

static void
guard_hidden_focus (GtkWidget *scrolled)
{
  GtkEventController *keys = gtk_event_controller_key_new ();
  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (reveal_before_activating), scrolled);
  gtk_widget_add_controller (scrolled, keys);
}

static const char *
find_name (GtkWidget *control)
{
  if (GTK_IS_CHECK_BUTTON (control))
    return gtk_check_button_get_label (GTK_CHECK_BUTTON (control));
  if (GTK_IS_BUTTON (control) && gtk_button_get_label (GTK_BUTTON (control)) != NULL)
    return gtk_label_get_text (GTK_LABEL (gtk_button_get_child (GTK_BUTTON (control))));
  if (gtk_widget_get_tooltip_text (control) != NULL)
    return gtk_widget_get_tooltip_text (control);

  GtkWidget *row = gtk_widget_get_ancestor (control, ADW_TYPE_PREFERENCES_ROW);
  return row != NULL ? adw_preferences_row_get_title (ADW_PREFERENCES_ROW (row)) : NULL;
}

static void
update_hidden_state (GtkWidget *page)
{
  gtk_accessible_update_state (GTK_ACCESSIBLE (page), GTK_ACCESSIBLE_STATE_HIDDEN,
                               !gtk_widget_get_mapped (page), -1);
}

void
lb_widget_prepare_page (GtkWidget *page)
{
  g_signal_connect_after (page, "map", G_CALLBACK (update_hidden_state), NULL);
  g_signal_connect_after (page, "unmap", G_CALLBACK (update_hidden_state), NULL);
  update_hidden_state (page);
}

void
lb_widget_prepare (gpointer root)
{
  if (GTK_IS_STACK (gtk_widget_get_parent (root)))
    lb_widget_prepare_page (root);
  if (GTK_IS_SCROLLED_WINDOW (root) && gtk_widget_get_focusable (root)
      && GTK_IS_VIEWPORT (gtk_scrolled_window_get_child (root)))
    guard_hidden_focus (root);

  gboolean is_number = GTK_IS_SPIN_BUTTON (root) || GTK_IS_RANGE (root);
  if (is_number && !GTK_IS_SCROLLBAR (gtk_widget_get_parent (root)))
    ignore_scroll_wheel (root);

  if (GTK_IS_SPIN_BUTTON (root))
    {
      lb_widget_set_name (gtk_widget_get_prev_sibling (gtk_widget_get_last_child (root)),
                          _ ("Decrease"));
      lb_widget_set_name (gtk_widget_get_last_child (root), _ ("Increase"));
    }

  if (is_number || GTK_IS_BUTTON (root) || GTK_IS_MENU_BUTTON (root) || GTK_IS_CHECK_BUTTON (root)
      || GTK_IS_SWITCH (root) || GTK_IS_ENTRY (root) || GTK_IS_DROP_DOWN (root)
      || GTK_IS_COLOR_BUTTON (root))
    {
      const char *name = find_name (root);
      if (name != NULL)
        lb_widget_set_name (root, name);
      return;
    }

  for (GtkWidget *child = gtk_widget_get_first_child (root); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    lb_widget_prepare (child);
}

GdkRGBA
lb_color_to_rgba (guint32 color)
{
  return (GdkRGBA){ (color >> 16 & 255) / 255.f, (color >> 8 & 255) / 255.f, (color & 255) / 255.f,
                    1 };
}

guint32
lb_color_from_rgba (const GdkRGBA *rgba)
{
  return lroundf (rgba->red * 255) << 16 | lroundf (rgba->green * 255) << 8
         | lroundf (rgba->blue * 255);
}

char *
lb_format_number (double value, int digits)
{
  if (isnan (value))
    return g_strdup ("–");
  if (fabs (value) >= pow (10, digits - 1) && fabs (value) < 1e15)
    return g_strdup_printf ("%.0f", value);
  return g_strdup_printf ("%.*g", digits, value);
}

char *
lb_format_unit (const char *unit, int power)
{
  static const char *const exponents[] = { "", "", "²", "³" };
  if (power == 0)
    return g_strdup ("");
  return g_strconcat (g_str_equal (unit, "um") ? "µm" : unit, exponents[power], NULL);
}

char *
lb_format_titles (GStrv titles)
{
  GString *list = g_string_new (NULL);
  for (int i = 0; titles[i] != NULL; i++)
    {
      if (i > 0)
        g_string_append (list, C_ ("list separator", ", "));
      if (i == MAX_TITLES)
        return g_string_free (g_string_append (list, "…"), FALSE);
      /* Translators: the quotation marks around a file's name. */
      g_string_append_printf (list, _ ("“%s”"), titles[i]);
    }
  return g_string_free (list, FALSE);
}

AdwMessageDialog *
lb_question_new (gpointer parent, const char *heading, const char *body)
{
  GtkWindow *window = GTK_WINDOW (gtk_widget_get_root (parent));
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (adw_message_dialog_new (window, heading, body));
  adw_message_dialog_add_response (dialog, "cancel", _ ("_Cancel"));
  adw_message_dialog_set_close_response (dialog, "cancel");
  gtk_window_set_title (GTK_WINDOW (dialog), heading);
  return dialog;
}

void
lb_action_set_enabled (gpointer map, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (G_SIMPLE_ACTION (g_action_map_lookup_action (map, name)), enabled);
}
