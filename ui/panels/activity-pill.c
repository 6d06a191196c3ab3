#include "panels/activity-pill.h"

#include "widgets/widgets.h"

/* Work that ends before the third tick never shows. */
#define TICK_MILLISECONDS 150
#define TICKS_BEFORE_SHOWING 3

struct _LbActivityPill
{
  GtkBox parent_instance;
  LbWindowState *state;
  GtkLabel *label;
  GtkProgressBar *progress;
  GtkWidget *cancel_button;
  guint timer, ticks;
};

G_DEFINE_FINAL_TYPE (LbActivityPill, lb_activity_pill, GTK_TYPE_BOX)

static void
hide (LbActivityPill *self)
{
  g_clear_handle_id (&self->timer, g_source_remove);
  self->ticks = 0;
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}

static gboolean
tick (gpointer data)
{
  LbActivityPill *self = data;
  LbActivity activity = lb_window_state_get_activity (self->state);
  if (activity.title == NULL)
    {
      self->timer = 0;
      hide (self);
      return G_SOURCE_REMOVE;
    }
  if (++self->ticks < TICKS_BEFORE_SHOWING)
    return G_SOURCE_CONTINUE;

  if (activity.progress > 0)
    gtk_progress_bar_set_fraction (self->progress, activity.progress);
  else
    gtk_progress_bar_pulse (self->progress);
  gtk_label_set_text (self->label, activity.title);
  gtk_widget_set_sensitive (self->cancel_button, activity.can_cancel);
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
  return G_SOURCE_CONTINUE;
}

static void
on_activity_changed (LbActivityPill *self)
{
  if (lb_window_state_get_activity (self->state).title == NULL)
    hide (self);
  else if (self->timer == 0)
    self->timer = g_timeout_add (TICK_MILLISECONDS, tick, self);
}

static void
on_cancel (LbActivityPill *self)
{
  lb_window_state_cancel_activity (self->state);
}

GtkWidget *
lb_activity_pill_new (LbWindowState *state)
{
  LbActivityPill *self = g_object_new (LB_TYPE_ACTIVITY_PILL, NULL);
  self->state = state;
  lb_watch (state, "activity-changed", on_activity_changed, self);
  return GTK_WIDGET (self);
}

static void
lb_activity_pill_dispose (GObject *object)
{
  g_clear_handle_id (&LB_ACTIVITY_PILL (object)->timer, g_source_remove);
  G_OBJECT_CLASS (lb_activity_pill_parent_class)->dispose (object);
}

static void
lb_activity_pill_class_init (LbActivityPillClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->dispose = lb_activity_pill_dispose;

  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("activity-pill.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbActivityPill, label);
  gtk_widget_class_bind_template_child (widget_class, LbActivityPill, progress);
  gtk_widget_class_bind_template_child (widget_class, LbActivityPill, cancel_button);
  gtk_widget_class_bind_template_callback (widget_class, on_cancel);
}

static void
lb_activity_pill_init (LbActivityPill *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
