#include "results/measurements-window.h"

#include "dialogs/export.h"
#include "results/plot-page.h"
#include "results/summary-page.h"
#include "results/table-page.h"
#include "segmentation/results.h"
#include "widgets/widgets.h"

struct _LbMeasurementsWindow
{
  AdwWindow parent_instance;
  LbWindowState *state;
  GtkStack *contents, *pages;
  LbResults results;
  LbTablePage *table;
  LbSummaryPage *summary;
  LbPlotPage *histogram, *scatter;
  LbJob *job;
};

G_DEFINE_FINAL_TYPE (LbMeasurementsWindow, lb_measurements_window, ADW_TYPE_WINDOW)

static gpointer
measure (LbJob *job, gpointer data, GError **error)
{
  LbMeasurements *measurements = lb_segmentation_get_measurements (data, job, error);
  return measurements != NULL ? g_memdup2 (&measurements, sizeof measurements) : NULL;
}

static void
free_slot (gpointer slot)
{
  g_clear_pointer ((LbMeasurements **) slot, lb_measurements_free);
  g_free (slot);
}

static void
on_measured (gpointer window, gpointer slot, gpointer data)
{
  LbMeasurementsWindow *self = window;
  if (slot == NULL)
    return;

  lb_table_page_clear (self->table);
  gboolean has_new_columns =
      lb_results_set (&self->results, g_steal_pointer ((LbMeasurements **) slot));
  lb_table_page_update (self->table, has_new_columns);
  lb_summary_page_update (self->summary, has_new_columns);
  lb_plot_page_update (self->histogram, has_new_columns);
  lb_plot_page_update (self->scatter, has_new_columns);
  gtk_stack_set_visible_child_name (self->contents,
                                    self->results.measurements->rows->len > 0 ? "pages" : "empty");
}

static void
update (LbMeasurementsWindow *self)
{
  static const LbTaskKind kind = { .activity = N_ ("Measuring…"),
                                   .run = measure,
                                   .free_data = (GDestroyNotify) lb_segmentation_unref,
                                   .free_result = free_slot,
                                   .done = on_measured };
  if (self->state->document != NULL && gtk_widget_get_mapped (GTK_WIDGET (self)))
    lb_job_replace (&self->job,
                    lb_window_state_start (self->state, &kind, self,
                                           lb_document_copy_segmentation (self->state->document)));
}

static void
on_export (LbMeasurementsWindow *self)
{
  lb_export_result (self, self->state, LB_RESULT_OBJECTS, ".csv");
}

static gpointer
make_text (LbJob *job, gpointer segmentation, GError **error)
{
  g_autoptr (LbTable) table = lb_segmentation_measure (segmentation, job, error);
  GString *text = g_string_new (NULL);
  return g_string_free (text,
                        table == NULL || !lb_tables_append_csv (&table, NULL, 1, text, error));
}

static void
on_text_made (gpointer window, gpointer text, gpointer data)
{
  if (text == NULL)
    return;
  gdk_clipboard_set_text (gtk_widget_get_clipboard (window), text);
  lb_window_state_say (LB_MEASUREMENTS_WINDOW (window)->state,
                       _ ("The table is on the clipboard."));
}

static void
on_copy (LbMeasurementsWindow *self)
{
  static const LbTaskKind kind = { .activity = N_ ("Measuring…"),
                                   .run = make_text,
                                   .free_data = (GDestroyNotify) lb_segmentation_unref,
                                   .free_result = g_free,
                                   .done = on_text_made };
  lb_window_state_start (self->state, &kind, self,
                         lb_document_copy_segmentation (self->state->document));
}

static gpointer
add_page (LbMeasurementsWindow *self, gpointer page, const char *name, const char *title)
{
  gtk_stack_add_titled (self->pages, page, name, title);
  lb_widget_prepare_page (page);
  return page;
}

void
lb_measurements_window_show_page (LbMeasurementsWindow *self, const char *name)
{
  gtk_stack_set_visible_child_name (self->pages, name);
}

GtkWindow *
lb_measurements_window_new (GtkWindow *parent, LbWindowState *state)
{
  LbMeasurementsWindow *self =
      g_object_new (LB_TYPE_MEASUREMENTS_WINDOW, "transient-for", parent, NULL);
  LbResults *results = &self->results;
  self->state = g_object_ref (state);
  *results = (LbResults){ state, .headings = gtk_string_list_new (NULL) };
  self->table = add_page (self, lb_table_page_new (results), "table", _ ("Table"));
  self->summary = add_page (self, lb_summary_page_new (results), "summary", _ ("Summary"));
  self->histogram = add_page (self, lb_plot_page_new (results, TRUE), "histogram", _ ("Histogram"));
  self->scatter = add_page (self, lb_plot_page_new (results, FALSE), "scatter", _ ("Scatter Plot"));

  lb_watch (state, "changed", update, self);
  g_signal_connect (self, "map", G_CALLBACK (update), NULL);
  return GTK_WINDOW (self);
}

static void
lb_measurements_window_dispose (GObject *object)
{
  lb_job_replace (&LB_MEASUREMENTS_WINDOW (object)->job, NULL);
  G_OBJECT_CLASS (lb_measurements_window_parent_class)->dispose (object);
}

static void
lb_measurements_window_finalize (GObject *object)
{
  LbMeasurementsWindow *self = LB_MEASUREMENTS_WINDOW (object);
  g_clear_pointer (&self->results.measurements, lb_measurements_free);
  g_object_unref (self->results.headings);
  g_object_unref (self->state);
  G_OBJECT_CLASS (lb_measurements_window_parent_class)->finalize (object);
}

static void
lb_measurements_window_class_init (LbMeasurementsWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->dispose = lb_measurements_window_dispose;
  G_OBJECT_CLASS (klass)->finalize = lb_measurements_window_finalize;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               LB_RESOURCE ("measurements-window.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbMeasurementsWindow, pages);
  gtk_widget_class_bind_template_child (widget_class, LbMeasurementsWindow, contents);
  gtk_widget_class_bind_template_callback (widget_class, on_copy);
  gtk_widget_class_bind_template_callback (widget_class, on_export);
}

static void
lb_measurements_window_init (LbMeasurementsWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
