#include "results/plot-page.h"

#include "dialogs/export.h"
#include "dialogs/file-dialog.h"
#include "results/plot.h"
#include "widgets/number-entry.h"
#include "widgets/widgets.h"

#define CLICK_REACH 5 /* in screen pixels */

struct _LbPlotPage
{
  GtkBox parent_instance;
  LbResults *results;
  GtkDropDown *x_column, *y_column;
  GtkWidget *range, *area;
  LbNumberEntry *least, *most;
  LbPlot plot;
  gboolean is_dragging;
  gboolean needs_range;
  double from[2], to[2]; /* of the drag, on the screen */
};

G_DEFINE_FINAL_TYPE (LbPlotPage, lb_plot_page, GTK_TYPE_BOX)

static void
refit (LbPlotPage *self)
{
  const LbResults *results = self->results;
  guint x = gtk_drop_down_get_selected (self->x_column);
  guint y = self->plot.is_histogram ? x : gtk_drop_down_get_selected (self->y_column);
  g_clear_pointer (&self->plot.samples, g_array_unref);
  gtk_widget_queue_draw (self->area);
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)) || !lb_results_exist (results)
      || MAX (x, y) >= g_list_model_get_n_items (G_LIST_MODEL (results->headings)))
    return;

  self->plot.samples = lb_results_sample (results, x, y);
  self->plot.titles[0] = gtk_string_list_get_string (results->headings, x);
  self->plot.titles[1] =
      self->plot.is_histogram ? _ ("Objects") : gtk_string_list_get_string (results->headings, y);
  lb_plot_fit (&self->plot, lb_results_is_whole (results, x), lb_results_is_whole (results, y));
}

static void
on_column_chosen (LbPlotPage *self)
{
  refit (self);
  self->needs_range = self->plot.samples == NULL;
  if (self->needs_range)
    return;
  g_object_set (self->least, "value", self->plot.bins.low, NULL);
  g_object_set (self->most, "value", lb_steps_edge (self->plot.bins, self->plot.bins.count), NULL);
}

/* A page that is hidden does no work, which counts with a slide's many objects. */
static void
on_mapped (LbPlotPage *self)
{
  (self->needs_range ? on_column_chosen : refit) (self);
}

void
lb_plot_page_update (LbPlotPage *self, gboolean has_new_columns)
{
  if (has_new_columns)
    {
      gtk_drop_down_set_selected (self->x_column,
                                  lb_results_find (self->results, "equivalent_diameter"));
      gtk_drop_down_set_selected (self->y_column, MAX (lb_results_find (self->results, "mean"),
                                                       lb_results_find (self->results, "mean_1")));
    }
  (has_new_columns ? on_column_chosen : refit) (self);
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer page)
{
  LbPlotPage *self = page;
  GdkRGBA ink;
  if (self->plot.samples == NULL)
    return;

  gtk_style_context_get_color (gtk_widget_get_style_context (self->area), &ink);
  self->plot.document = self->results->state->document;
  lb_plot_draw (&self->plot, cr, width, height, &ink);
  if (self->is_dragging)
    {
      gboolean is_band = self->plot.is_histogram;
      cairo_set_source_rgba (cr, ink.red, ink.green, ink.blue, 0.12);
      cairo_rectangle (cr, self->from[0], is_band ? 0 : self->from[1], self->to[0] - self->from[0],
                       is_band ? height : self->to[1] - self->from[1]);
      cairo_fill (cr);
    }
}

static void
select_between (LbPlotPage *self, const double low[2], const double high[2], LbSelectionMode mode)
{
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  for (guint i = 0; self->plot.samples != NULL && i < self->plot.samples->len; i++)
    {
      const LbSample *sample = &g_array_index (self->plot.samples, LbSample, i);
      if (sample->x >= low[0] && sample->x <= high[0]
          && (self->plot.is_histogram || (sample->y >= low[1] && sample->y <= high[1])))
        g_array_append_val (labels, sample->label);
    }
  lb_document_select (self->results->state->document, labels, mode);
  if (labels->len == 1)
    lb_viewer_reveal (self->results->state->viewer, g_array_index (labels, LbLabel, 0));
}

static void
on_range_typed (LbPlotPage *self)
{
  select_between (self, (double[2]){ lb_number_entry_get_value (self->least) },
                  (double[2]){ lb_number_entry_get_value (self->most) }, LB_SELECTION_REPLACE);
}

static void
on_dragged (LbPlotPage *self, double dx, double dy, GtkGestureDrag *gesture)
{
  self->is_dragging = gtk_gesture_drag_get_start_point (gesture, &self->from[0], &self->from[1]);
  self->to[0] = self->from[0] + dx;
  self->to[1] = self->from[1] + dy;
  gtk_widget_queue_draw (self->area);
}

static void
on_drag_ended (LbPlotPage *self, double dx, double dy, GtkGestureDrag *gesture)
{
  on_dragged (self, dx, dy, gesture);
  self->is_dragging = FALSE;
  if (self->plot.samples == NULL)
    return;

  int width = gtk_widget_get_width (self->area), height = gtk_widget_get_height (self->area);
  double reach = !self->plot.is_histogram && hypot (dx, dy) < CLICK_REACH ? CLICK_REACH : 0;
  double low[2] = { MIN (self->from[0], self->to[0]) - reach,
                    MAX (self->from[1], self->to[1]) + reach };
  double high[2] = { MAX (self->from[0], self->to[0]) + reach,
                     MIN (self->from[1], self->to[1]) - reach };
  lb_plot_locate (&self->plot, width, height, low);
  lb_plot_locate (&self->plot, width, height, high);
  if (self->plot.is_histogram)
    {
      /* Whole bars, without what lies on the next one's edge. */
      LbSteps bins = self->plot.bins;
      low[0] = lb_steps_edge (bins, lb_steps_find (bins, low[0]));
      high[0] = lb_steps_edge (bins, lb_steps_find (bins, high[0]) + 1);
      g_object_set (self->least, "value", low[0], NULL);
      g_object_set (self->most, "value", high[0], NULL);
      low[0] -= bins.step * LB_EDGE_TOLERANCE;
      high[0] -= bins.step * LB_EDGE_TOLERANCE;
    }
  GdkModifierType keys =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));
  select_between (self, low, high,
                  keys & GDK_CONTROL_MASK ? LB_SELECTION_ADD : LB_SELECTION_REPLACE);
}

static void
save_to (gpointer page, const char *path, gpointer data)
{
  LbPlotPage *self = page;
  g_autofree char *name = g_ascii_strdown (path, -1);
  gboolean is_svg = g_str_has_suffix (name, ".svg");
  if (!is_svg && !g_str_has_suffix (name, ".png"))
    lb_window_state_say (self->results->state, _ ("A plot is saved as .svg or .png"));
  else if (self->plot.samples != NULL)
    lb_export_bytes (self->results->state, path, lb_plot_encode (&self->plot, is_svg));
}

static void
on_save (LbPlotPage *self)
{
  static const char *const endings[] = { "svg", "png", NULL };
  LbFileRequest request = { _ ("Save the Plot"),
                            GTK_FILE_CHOOSER_ACTION_SAVE,
                            _ ("SVG or PNG"),
                            endings,
                            self->results->state->document,
                            self->plot.is_histogram ? "-histogram" : "-scatter",
                            ".svg" };
  lb_choose_file (self, &request, save_to, NULL);
}

LbPlotPage *
lb_plot_page_new (LbResults *results, gboolean is_histogram)
{
  LbPlotPage *self = g_object_new (LB_TYPE_PLOT_PAGE, NULL);
  self->results = results;
  self->plot = (LbPlot){ is_histogram, .classes = results->state->classes };
  gtk_widget_set_visible (GTK_WIDGET (self->y_column), !is_histogram);
  gtk_widget_set_visible (self->range, is_histogram);
  gtk_drop_down_set_model (self->x_column, G_LIST_MODEL (results->headings));
  gtk_drop_down_set_model (self->y_column, G_LIST_MODEL (results->headings));
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self->area), draw, self, NULL);
  lb_watch (results->state, "selection-changed", gtk_widget_queue_draw, self->area);
  lb_watch (results->state->classes, "changed", refit, self);
  g_signal_connect_after (self, "map", G_CALLBACK (on_mapped), NULL);
  return self;
}

static void
lb_plot_page_finalize (GObject *object)
{
  g_clear_pointer (&LB_PLOT_PAGE (object)->plot.samples, g_array_unref);
  G_OBJECT_CLASS (lb_plot_page_parent_class)->finalize (object);
}

static void
lb_plot_page_class_init (LbPlotPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->finalize = lb_plot_page_finalize;
  g_type_ensure (LB_TYPE_NUMBER_ENTRY);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("plot-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbPlotPage, x_column);
  gtk_widget_class_bind_template_child (widget_class, LbPlotPage, y_column);
  gtk_widget_class_bind_template_child (widget_class, LbPlotPage, range);
  gtk_widget_class_bind_template_child (widget_class, LbPlotPage, area);
  gtk_widget_class_bind_template_child (widget_class, LbPlotPage, least);
  gtk_widget_class_bind_template_child (widget_class, LbPlotPage, most);
  gtk_widget_class_bind_template_callback (widget_class, on_column_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_range_typed);
  gtk_widget_class_bind_template_callback (widget_class, on_dragged);
  gtk_widget_class_bind_template_callback (widget_class, on_drag_ended);
  gtk_widget_class_bind_template_callback (widget_class, on_save);
}

static void
lb_plot_page_init (LbPlotPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
