#include "film/time-bar.h"

#include "film/player.h"
#include "film/track-pane.h"
#include "widgets/widgets.h"

struct _LbTimeBar
{
  GtkBox parent_instance;
  LbWindowState *state;
  LbPlayer *player;
  GtkAdjustment *time;
  GtkLabel *count_label, *clock_label;
  GtkToggleButton *pane_toggle;
  gboolean is_updating;
  gboolean has_offered_pane; /* for this document */
};

G_DEFINE_FINAL_TYPE (LbTimeBar, lb_time_bar, GTK_TYPE_BOX)

/* In a unit that suits the whole film, with the decimals that tell its time points apart. */
static char *
format_clock (int time_point, int count, double interval)
{
  double length = interval * count;
  double unit = length >= 5 * 3600 ? 3600 : length >= 5 * 60 ? 60 : 1;
  int decimals = (int) CLAMP (ceil (-log10 (interval / unit)), 0, 6);
  decimals += fabs (remainder (interval / unit * pow (10, decimals), 1)) > 1e-3;
  return g_strdup_printf ("%.*f %s", decimals, time_point * interval / unit,
                          unit == 1    ? "s"
                          : unit == 60 ? "min"
                                       : "h");
}

static void
update_time (LbTimeBar *self)
{
  LbDocument *document = self->state->document;
  int count = document != NULL ? lb_document_get_n_time_points (document) : 1;
  gtk_widget_set_visible (GTK_WIDGET (self), count > 1);
  if (count <= 1)
    return;

  int now = lb_document_get_time_point (document);
  self->is_updating = TRUE;
  gtk_adjustment_configure (self->time, now + 1, 1, count, 1, 10, 0);
  self->is_updating = FALSE;
  g_autofree char *text = g_strdup_printf ("%d / %d", now + 1, count);
  gtk_label_set_text (self->count_label, text);
  gtk_label_set_width_chars (self->count_label, 2 * (int) log10 (count) + 5);

  double interval = lb_document_get_film (document)->info.geometry.frame_interval;
  gtk_widget_set_visible (GTK_WIDGET (self->clock_label), interval > 0);
  g_autofree char *clock = interval > 0 ? format_clock (now, count, interval) : NULL;
  gtk_label_set_text (self->clock_label, clock);
}

static void
on_time_moved (LbTimeBar *self)
{
  if (!self->is_updating)
    g_object_set (self->state->document, "time-point",
                  (int) lround (gtk_adjustment_get_value (self->time)) - 1, NULL);
}

/* The pane opens by itself once, when there is a division or a doubt to look at. */
static void
on_tracks_changed (LbTimeBar *self)
{
  const LbTracks *tracks = lb_view_settings_get (self->state->view)->tracks;
  gboolean has_tracks = FALSE, is_eventful = tracks != NULL && tracks->doubts->len > 0;
  for (guint i = 0; tracks != NULL && i < tracks->spans->len; i++)
    {
      LbTrackSpan span = g_array_index (tracks->spans, LbTrackSpan, i);
      has_tracks |= span.last > 0;
      is_eventful |= span.parent != 0;
    }
  gtk_widget_set_visible (GTK_WIDGET (self->pane_toggle), has_tracks);
  if (!has_tracks || (is_eventful && !self->has_offered_pane))
    {
      gtk_toggle_button_set_active (self->pane_toggle, has_tracks);
      self->has_offered_pane = has_tracks;
    }
}

static void
add_property_action (GActionMap *actions, const char *name, gpointer object, const char *property)
{
  g_autoptr (GPropertyAction) action = g_property_action_new (name, object, property);
  g_action_map_add_action (actions, G_ACTION (action));
}

GtkWidget *
lb_time_bar_new (LbWindowState *state, GtkWidget *window)
{
  LbTimeBar *self = g_object_new (LB_TYPE_TIME_BAR, NULL);
  self->state = state;
  self->player = lb_player_new (state);

  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();
  add_property_action (G_ACTION_MAP (actions), "play", self->player, "playing");
  add_property_action (G_ACTION_MAP (actions), "show-trails", state->view, "show-trails");
  GtkWidget *pane = lb_track_pane_new (state, G_ACTION_MAP (actions));
  gtk_box_append (GTK_BOX (self), pane);
  g_object_bind_property (self->pane_toggle, "active", pane, "visible", G_BINDING_SYNC_CREATE);
  gtk_widget_insert_action_group (window, "film", G_ACTION_GROUP (actions));

  lb_watch (state, "image-changed", update_time, self);
  lb_watch (state->view, "notify::tracks", on_tracks_changed, self);
  return GTK_WIDGET (self);
}

static void
lb_time_bar_dispose (GObject *object)
{
  LbTimeBar *self = LB_TIME_BAR (object);
  if (self->player != NULL)
    g_object_set (self->player, "playing", FALSE, NULL);
  g_clear_object (&self->player);
  G_OBJECT_CLASS (lb_time_bar_parent_class)->dispose (object);
}

static void
lb_time_bar_class_init (LbTimeBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->dispose = lb_time_bar_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("time-bar.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbTimeBar, time);
  gtk_widget_class_bind_template_child (widget_class, LbTimeBar, count_label);
  gtk_widget_class_bind_template_child (widget_class, LbTimeBar, clock_label);
  gtk_widget_class_bind_template_child (widget_class, LbTimeBar, pane_toggle);
  gtk_widget_class_bind_template_callback (widget_class, on_time_moved);
}

static void
lb_time_bar_init (LbTimeBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
