#include "panels/find-panel.h"

#include "analysis/maps.h"
#include "core/statistics.h"
#include "panels/slide-search.h"
#include "widgets/widgets.h"

#define LEVEL_STEPS 250

struct _LbFindPanel
{
  AdwBin parent_instance;
  LbWindowState *state;
  GtkToggleButton *threshold_button, *leave_out_button;
  GtkLabel *advice, *count;
  GtkProgressBar *progress;
  GtkWidget *accept_button, *track_button, *polarity_row, *level_switch, *split_switch,
      *refine_switch;
  GtkAdjustment *likeness, *level, *min_pixels;
  gboolean is_showing_area;
};

G_DEFINE_FINAL_TYPE (LbFindPanel, lb_find_panel, ADW_TYPE_BIN)

static guint done_signal;

static gboolean
is_showing (LbFindPanel *self)
{
  return self->state->document != NULL && gtk_widget_get_mapped (GTK_WIDGET (self));
}

static void
show_progress (LbFindPanel *self)
{
  gtk_progress_bar_set_fraction (self->progress, lb_proposer_get_progress (self->state->proposer));
}

static const char *
advise (LbFindPanel *self)
{
  LbDocument *document = self->state->document;
  if (lb_window_state_has_slide (self->state))
    return _ (
        "Dab a few objects. Proposals round them show what a search of the slide would find.");
  if (gtk_toggle_button_get_active (self->leave_out_button)
      && lb_box_is_empty (lb_proposer_get_left_out (self->state->proposer)))
    return _ ("Drag from corner to corner of the region to leave out.");
  if (gtk_toggle_button_get_active (self->threshold_button))
    return _ ("Right-click a wrong proposal to drop it.");
  if (document == NULL || lb_map_is_blank (lb_document_get_labels (document)))
    return _ ("This is whatever recurs. Dab a few objects to find those like them.");
  return _ ("Dab an object that was missed, or right-click a wrong proposal, and the rest follow.");
}

static void
show_proposals (LbFindPanel *self)
{
  guint count;
  gboolean is_searching = lb_proposer_is_searching (self->state->proposer);
  lb_viewer_set_proposals (self->state->viewer,
                           lb_proposer_get_proposals (self->state->proposer, &count));

  g_autofree char *text = g_strdup_printf (ngettext ("%u proposal", "%u proposals", count), count);
  gtk_label_set_text (self->count, is_searching ? _ ("Searching…") : text);
  gtk_label_set_text (self->advice, advise (self));
  gtk_widget_set_opacity (GTK_WIDGET (self->progress), is_searching);
  gtk_widget_set_sensitive (self->accept_button, count > 0 && !is_searching);
  gtk_widget_set_visible (self->track_button,
                          self->state->document != NULL
                              && lb_document_get_n_time_points (self->state->document) > 1
                              && !gtk_toggle_button_get_active (self->threshold_button));
  show_progress (self);
}

static void
show_left_out (LbFindPanel *self)
{
  self->is_showing_area = TRUE;
  lb_viewer_set_area_box (self->state->viewer, lb_proposer_get_left_out (self->state->proposer));
  self->is_showing_area = FALSE;
}

static void
put_area_tool_away (LbFindPanel *self)
{
  if (lb_view_settings_get (self->state->view)->tool == LB_TOOL_AREA)
    g_object_set (self->state->view, "tool", LB_TOOL_BRUSH, NULL);
}

static void
on_area_changed (LbFindPanel *self)
{
  LbBox box = lb_viewer_get_area_bounds (self->state->viewer);
  if (self->is_showing_area || !is_showing (self) || lb_window_state_has_slide (self->state)
      || lb_box_is_empty (box))
    return;

  lb_proposer_leave_out (self->state->proposer, box);
  put_area_tool_away (self);
  show_left_out (self);
}

static void
on_leave_out_toggled (LbFindPanel *self)
{
  lb_proposer_leave_out (self->state->proposer, (LbBox){ 0 });
  show_left_out (self);
  if (gtk_toggle_button_get_active (self->leave_out_button))
    g_object_set (self->state->view, "tool", LB_TOOL_AREA, NULL);
  else
    put_area_tool_away (self);
}

/* A level that was chosen stays, so that a folder's images can be compared. */
static void
fit_level (LbFindPanel *self)
{
  LbDocument *document = self->state->document;
  LbRange range =
      lb_usual_range (lb_document_get_image (document), lb_document_get_channel (document));
  double level = gtk_switch_get_active (GTK_SWITCH (self->level_switch))
                     ? gtk_adjustment_get_value (self->level)
                     : (range.low + range.high) / 2;
  double step = MAX (range.high - range.low, G_MINFLOAT) / LEVEL_STEPS;
  gtk_adjustment_configure (self->level, level, MIN (range.low, level), MAX (range.high, level),
                            step, 10 * step, 0);
}

/* Whatever recurs in a slide's overview is of no use, so there the preview waits for examples. */
static void
follow_labels (LbFindPanel *self)
{
  LbDocument *document = self->state->document;
  gboolean previews = is_showing (self)
                      && !(lb_window_state_has_slide (self->state)
                           && lb_map_is_blank (lb_document_get_labels (document)));
  lb_proposer_set_document (self->state->proposer, previews ? document : NULL);
}

static void
follow_document (LbFindPanel *self)
{
  gboolean is_slide = lb_window_state_has_slide (self->state);
  GtkWidget *methods = gtk_widget_get_parent (GTK_WIDGET (self->threshold_button));
  gtk_widget_set_visible (methods, !is_slide);
  gtk_widget_set_visible (GTK_WIDGET (self->leave_out_button), !is_slide);
  if (is_slide)
    {
      gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (gtk_widget_get_first_child (methods)), TRUE);
      gtk_toggle_button_set_active (self->leave_out_button, FALSE);
      gtk_label_set_text (self->advice, advise (self));
    }
  else if (is_showing (self))
    {
      fit_level (self);
      show_left_out (self);
    }
  follow_labels (self);
}

static void
lb_find_panel_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (lb_find_panel_parent_class)->map (widget);
  follow_document (LB_FIND_PANEL (widget));
}

static void
lb_find_panel_unmap (GtkWidget *widget)
{
  LbFindPanel *self = LB_FIND_PANEL (widget);
  GTK_WIDGET_CLASS (lb_find_panel_parent_class)->unmap (widget);
  follow_document (self);
  put_area_tool_away (self);
  lb_viewer_clear_area (self->state->viewer);
  if (lb_box_is_empty (lb_proposer_get_left_out (self->state->proposer)))
    gtk_toggle_button_set_active (self->leave_out_button, FALSE);
}

void
lb_find_panel_accept (LbFindPanel *self)
{
  if (!is_showing (self) || !gtk_widget_get_sensitive (self->accept_button))
    return;
  lb_proposer_accept (self->state->proposer);
  g_signal_emit (self, done_signal, 0);
}

static void
on_track (LbFindPanel *self)
{
  lb_proposer_track (self->state->proposer);
  g_signal_emit (self, done_signal, 0);
}

static char *
format_level (GtkScale *scale, double value, gpointer data)
{
  return lb_format_number (value, 3);
}

static void
on_level_scale_realized (GtkScale *scale)
{
  gtk_scale_set_format_value_func (scale, format_level, NULL, NULL);
}

GtkWidget *
lb_find_panel_new (LbWindowState *state)
{
  LbFindPanel *self = g_object_new (LB_TYPE_FIND_PANEL, NULL);
  self->state = state;
  gtk_adjustment_set_value (self->likeness, LB_DEFAULT_LIKENESS);

  const struct
  {
    gpointer control;
    const char *property, *setting;
  } bindings[] = {
    { self->threshold_button, "active", "uses-threshold" },
    { self->likeness, "value", "likeness" },
    { self->polarity_row, "selected", "polarity" },
    { self->level_switch, "active", "has-level" },
    { self->level, "value", "level" },
    { self->min_pixels, "value", "min-pixels" },
    { self->split_switch, "active", "splits" },
    { self->refine_switch, "active", "refines" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (bindings); i++)
    g_object_bind_property (bindings[i].control, bindings[i].property, state->proposer,
                            bindings[i].setting, G_BINDING_SYNC_CREATE);

  lb_watch (state->proposer, "changed", show_proposals, self);
  lb_watch (state->proposer, "progress", show_progress, self);
  lb_watch (state->viewer, "area-changed", on_area_changed, self);
  lb_watch (state, "image-changed", follow_document, self);
  lb_watch (state, "changed", follow_labels, self);
  gtk_box_append (GTK_BOX (gtk_widget_get_parent (GTK_WIDGET (self->advice))),
                  lb_slide_search_group_new (state, self->likeness));
  return GTK_WIDGET (self);
}

static void
lb_find_panel_class_init (LbFindPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  widget_class->map = lb_find_panel_map;
  widget_class->unmap = lb_find_panel_unmap;
  done_signal = g_signal_new ("done", LB_TYPE_FIND_PANEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("find-panel.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbFindPanel, threshold_button);
  gtk_widget_class_bind_template_child (widget_class, LbFindPanel, leave_out_button);
  gtk_widget_class_bind_template_child (widget_class, LbFindPanel, advice);
  gtk_widget_class_bind_template_child (widget_class, LbFindPanel, count);
  gtk_widget_class_bind_template_child (widget_class, LbFindPanel, progress);
  gtk_widget_class_bind_template_child (widget_class, LbFindPanel, accept_button);
  gtk_widget_class_bind_template_child (widget_class, LbFindPanel, polarity_row);
  gtk_widget_class_bind_template_child (widget_class, LbFindPanel, level_switch);
  gtk_widget_class_bind_template_child (widget_class, LbFindPanel, split_switch);
  gtk_widget_class_bind_template_child (widget_class, LbFindPanel, refine_switch);
  gtk_widget_class_bind_template_child (widget_class, LbFindPanel, likeness);
  gtk_widget_class_bind_template_child (widget_class, LbFindPanel, level);
  gtk_widget_class_bind_template_child (widget_class, LbFindPanel, min_pixels);
  gtk_widget_class_bind_template_child (widget_class, LbFindPanel, track_button);
  gtk_widget_class_bind_template_callback (widget_class, on_track);
  gtk_widget_class_bind_template_callback (widget_class, lb_find_panel_accept);
  gtk_widget_class_bind_template_callback (widget_class, on_leave_out_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_level_scale_realized);
}

static void
lb_find_panel_init (LbFindPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
