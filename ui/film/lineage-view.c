#include "film/lineage-view.h"

#include "canvas/trails.h"
#include "widgets/widgets.h"

#define ROW_HEIGHT 12
#define MARGIN 10

struct _LbLineageView
{
  GtkWidget parent_instance;
  LbWindowState *state;
  GtkAdjustment *scrolling;
};

G_DEFINE_FINAL_TYPE (LbLineageView, lb_lineage_view, GTK_TYPE_WIDGET)

static const LbTracks *
get_tracks (LbLineageView *self)
{
  return self->state->document ? lb_view_settings_get (self->state->view)->tracks : NULL;
}

/* Time point t lies from x_of (t) to x_of (t + 1). */
static float
x_of (LbLineageView *self, double time)
{
  int width = MAX (gtk_widget_get_width (GTK_WIDGET (self)) - 2 * MARGIN, 1);
  return (float) round (MARGIN + time * width / get_tracks (self)->n_time_points);
}

static float
y_of (const LbTrackSpan *span)
{
  return roundf ((span->row + 1) * ROW_HEIGHT);
}

static void
fill (GtkSnapshot *snapshot, GdkRGBA color, float alpha, float x, float y, float width,
      float height)
{
  color.alpha = alpha;
  gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (x, y, width, height));
}

static void
draw_span (LbLineageView *self, GtkSnapshot *snapshot, const LbTrackSpan *span, GdkRGBA ink,
           graphene_rect_t shown)
{
  LbDocument *document = self->state->document;
  LbObject *object = lb_document_find_object (document, span->label);
  const LbTrackSpan *mother = lb_tracks_find_span (get_tracks (self), span->parent);
  float left = x_of (self, span->first), y = y_of (span), root = mother ? y_of (mother) : y;
  float width = MAX (x_of (self, span->last + 1) - left, 2);
  if (object == NULL || MAX (y, root) < shown.origin.y
      || MIN (y, root) > shown.origin.y + shown.size.height)
    return;

  if (mother != NULL)
    {
      float fork = MIN (x_of (self, mother->last + 1), left);
      fill (snapshot, ink, 0.5f, fork, root, left - fork, 1);
      fill (snapshot, ink, 0.5f, left - 1, MIN (y, root), 1, fabsf (y - root));
    }
  if (lb_document_is_selected (document, span->label))
    fill (snapshot, ink, 1, left - 2, y - 4, width + 4, 8);
  fill (snapshot, lb_color_to_rgba (lb_object_get_color (object)), 1, left, y - 2, width, 4);
}

static void
lb_lineage_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  LbLineageView *self = LB_LINEAGE_VIEW (widget);
  const LbTracks *tracks = get_tracks (self);
  if (tracks == NULL)
    return;

  GdkRGBA ink;
  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &ink);
  graphene_rect_t shown = GRAPHENE_RECT_INIT (
      0, gtk_adjustment_get_value (self->scrolling) - ROW_HEIGHT, gtk_widget_get_width (widget),
      gtk_adjustment_get_page_size (self->scrolling) + 2 * ROW_HEIGHT);
  int now = lb_document_get_time_point (self->state->document);
  fill (snapshot, ink, 0.15f, x_of (self, now), shown.origin.y,
        MAX (x_of (self, now + 1) - x_of (self, now), 2), shown.size.height);
  for (guint i = 0; i < tracks->spans->len; i++)
    draw_span (self, snapshot, &g_array_index (tracks->spans, LbTrackSpan, i), ink, shown);

  for (guint i = 0; i < tracks->doubts->len; i++)
    {
      LbTrackDoubt doubt = g_array_index (tracks->doubts, LbTrackDoubt, i);
      float x = x_of (self, doubt.time_point + 0.5);
      float y = y_of (lb_tracks_find_span (tracks, doubt.label));
      if (!graphene_rect_contains_point (&shown, &GRAPHENE_POINT_INIT (x, y)))
        continue;
      fill (snapshot, (GdkRGBA){ 0 }, 0.8f, x - 3, y - 5, 6, 10);
      fill (snapshot, lb_color_to_rgba (LB_DOUBT_COLOR), 1, x - 2, y - 4, 4, 8);
    }
}

static const LbTrackSpan *
find_span_at (LbLineageView *self, double x, double y)
{
  const LbTracks *tracks = get_tracks (self);
  const LbTrackSpan *nearest = NULL;
  double least = ROW_HEIGHT / 2.0 + 0.5;
  for (guint i = 0; tracks != NULL && i < tracks->spans->len; i++)
    {
      const LbTrackSpan *span = &g_array_index (tracks->spans, LbTrackSpan, i);
      double beyond = MAX (x_of (self, span->first) - x, x - x_of (self, span->last + 1));
      double distance = hypot (MAX (beyond, 0), y - y_of (span));
      if (distance < least)
        least = distance, nearest = span;
    }
  return nearest;
}

static void
on_pressed (GtkGestureClick *click, int n_presses, double x, double y, LbLineageView *self)
{
  const LbTracks *tracks = get_tracks (self);
  if (tracks == NULL)
    return;

  LbDocument *document = self->state->document;
  const LbTrackSpan *span = find_span_at (self, x, y);
  LbLabel label = span ? span->label : 0;
  gboolean adds = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (click))
                  & (GDK_CONTROL_MASK | GDK_SHIFT_MASK);
  int time_point = (int) floor ((x - MARGIN) / (x_of (self, tracks->n_time_points) - MARGIN)
                                * tracks->n_time_points);
  time_point = span ? CLAMP (time_point, span->first, span->last) : MAX (time_point, 0);
  if (!adds)
    g_object_set (document, "time-point", time_point, NULL);
  if (label == 0)
    return;

  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  lb_document_select (document, g_array_append_val (labels, label),
                      adds ? LB_SELECTION_TOGGLE : LB_SELECTION_REPLACE);
  lb_viewer_reveal (self->state->viewer, label);
}

static gboolean
lb_lineage_view_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard,
                               GtkTooltip *tooltip)
{
  LbLineageView *self = LB_LINEAGE_VIEW (widget);
  const LbTrackSpan *span = find_span_at (self, x, y);
  LbObject *object = span ? lb_document_find_object (self->state->document, span->label) : NULL;
  if (object == NULL)
    return FALSE;
  /* Translators: a track's name, and its first and last time point. */
  g_autofree char *text = g_strdup_printf (_ ("%s, from %d to %d"), lb_object_get_name (object),
                                           span->first + 1, span->last + 1);
  gtk_tooltip_set_text (tooltip, text);
  return TRUE;
}

static void
on_selection_changed (LbLineageView *self)
{
  const LbTracks *tracks = get_tracks (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (tracks == NULL || lb_document_count_selected (self->state->document) != 1)
    return;

  const LbTrackSpan *span =
      lb_tracks_find_span (tracks, lb_document_get_active_label (self->state->document));
  double top = gtk_adjustment_get_value (self->scrolling);
  double height = gtk_adjustment_get_page_size (self->scrolling);
  if (span != NULL && (y_of (span) < top || y_of (span) > top + height))
    gtk_adjustment_set_value (self->scrolling, y_of (span) - height / 2);
}

static void
on_tracks_changed (LbLineageView *self)
{
  const LbTracks *tracks = get_tracks (self);
  gtk_widget_set_size_request (GTK_WIDGET (self), -1,
                               tracks ? (tracks->n_rows + 1) * ROW_HEIGHT : -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

GtkWidget *
lb_lineage_view_new (LbWindowState *state, GtkAdjustment *scrolling)
{
  LbLineageView *self = g_object_new (LB_TYPE_LINEAGE_VIEW, "has-tooltip", TRUE, NULL);
  self->state = state;
  self->scrolling = scrolling;
  lb_watch (scrolling, "value-changed", gtk_widget_queue_draw, self);
  lb_watch (scrolling, "changed", gtk_widget_queue_draw, self);
  lb_watch (state, "changed", gtk_widget_queue_draw, self);
  lb_watch (state, "selection-changed", on_selection_changed, self);
  lb_watch (state->view, "notify::tracks", on_tracks_changed, self);
  return GTK_WIDGET (self);
}

static void
lb_lineage_view_class_init (LbLineageViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  widget_class->snapshot = lb_lineage_view_snapshot;
  widget_class->query_tooltip = lb_lineage_view_query_tooltip;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
lb_lineage_view_init (LbLineageView *self)
{
  GtkGesture *click = gtk_gesture_click_new ();
  g_signal_connect (click, "pressed", G_CALLBACK (on_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));
  lb_widget_set_name (self, _ ("Lineage Tree"));
}
