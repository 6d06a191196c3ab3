#include "widgets/focus.h"

typedef struct
{
  GtkWindow *window;
  GtkWidget *home;
  GSignalGroup *focus_signals;
  guint idle;
} Keeper;

static gboolean
is_control (GtkWidget *widget)
{
  return GTK_IS_MENU_BUTTON (widget) || GTK_IS_DROP_DOWN (widget) || GTK_IS_LIST_BOX_ROW (widget);
}

static gboolean
try_focus (GtkWidget *widget)
{
  return gtk_widget_get_mapped (widget) && gtk_widget_grab_focus (widget);
}

static gboolean
rescue (gpointer data)
{
  Keeper *self = data;
  self->idle = 0;
  GtkWidget *focus = gtk_window_get_focus (self->window);
  if (focus == NULL || gtk_widget_get_mapped (focus)
      || !gtk_widget_get_mapped (GTK_WIDGET (self->window)))
    return G_SOURCE_REMOVE;

  GtkWidget *control = focus;
  while (control != NULL && !(is_control (control) && try_focus (control)))
    control = gtk_widget_get_parent (control);
  if (control == NULL && !try_focus (self->home))
    gtk_window_set_focus (self->window, NULL);
  return G_SOURCE_REMOVE;
}

/* Not at once, as GTK is then half way through hiding something; but ahead of events. */
static void
queue_rescue (Keeper *self)
{
  if (self->idle == 0)
    self->idle = g_idle_add_full (G_PRIORITY_HIGH, rescue, self, NULL);
}

static void
follow_focus (Keeper *self)
{
  g_signal_group_set_target (self->focus_signals, gtk_window_get_focus (self->window));
  queue_rescue (self);
}

static void
keeper_free (gpointer data)
{
  Keeper *self = data;
  g_clear_handle_id (&self->idle, g_source_remove);
  g_signal_group_set_target (self->focus_signals, NULL);
  g_object_unref (self->focus_signals);
  g_free (self);
}

void
lb_window_keep_focus (GtkWindow *window, GtkWidget *home)
{
  Keeper *self = g_new (Keeper, 1);
  *self = (Keeper){ window, home, g_signal_group_new (GTK_TYPE_WIDGET) };
  g_signal_group_connect_swapped (self->focus_signals, "unmap", G_CALLBACK (queue_rescue), self);
  g_signal_connect_swapped (window, "notify::focus-widget", G_CALLBACK (follow_focus), self);
  g_object_set_data_full (G_OBJECT (window), "lb-focus-keeper", self, keeper_free);
}
