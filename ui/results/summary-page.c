#include "results/summary-page.h"

#include "analysis/summary.h"
#include "widgets/widgets.h"

#define ALL_CLASSES (-2)

struct _LbSummaryPage
{
  GtkBox parent_instance;
  LbResults *results;
  GtkDropDown *column;
  GtkGrid *grid;
  GtkWidget *left_out_note;
};

G_DEFINE_FINAL_TYPE (LbSummaryPage, lb_summary_page, GTK_TYPE_BOX)

static void
add_cell (LbSummaryPage *self, int column, int row, const char *text)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", column > 0 ? 1.0 : 0.0,
                                   "selectable", row > 0, NULL);
  gtk_widget_add_css_class (label, row > 0 ? "numeric" : "heading");
  gtk_grid_attach (self->grid, label, column, row, 1, 1);
}

static LbSummary
summarize (const LbResults *results, guint column, int class)
{
  g_autoptr (GArray) samples = lb_results_sample (results, column, column);
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));
  for (guint i = 0; i < samples->len; i++)
    if (class == ALL_CLASSES || g_array_index (samples, LbSample, i).class == class)
      g_array_append_val (values, g_array_index (samples, LbSample, i).x);
  return lb_summarize ((double *) values->data, values->len);
}

/* The image's area or volume, without the region that is left out. */
static double
measure_field (LbSummaryPage *self)
{
  LbWindowState *state = self->results->state;
  LbImageInfo whole = lb_document_get_whole_info (state->document);
  const LbImageInfo *info =
      lb_window_state_has_slide (state) ? &whole : &lb_document_get_source (state->document)->info;
  const double *spacing = info->geometry.spacing;
  LbBox left_out = lb_proposer_get_left_out (self->results->state->proposer);
  left_out =
      lb_box_intersect ((LbBox){ left_out.x, left_out.y, 0, left_out.width, left_out.height, 1 },
                        lb_box_whole (info->extent));
  gtk_widget_set_visible (self->left_out_note, !lb_box_is_empty (left_out));

  double pixels = (double) info->extent.width * info->extent.height
                  - (lb_box_is_empty (left_out) ? 0 : (double) left_out.width * left_out.height);
  double depth = info->extent.depth == 1;
  for (int z = 0; info->extent.depth > 1 && z < info->extent.depth; z++)
    depth += lb_geometry_slice_thickness (&info->geometry, z);
  return pixels * spacing[0] * spacing[1] * depth;
}

static void
add_row (LbSummaryPage *self, int row, int class, const char *name)
{
  /* The first column is the area or the volume. */
  LbSummary sizes = summarize (self->results, 0, class);
  LbSummary chosen = summarize (self->results, gtk_drop_down_get_selected (self->column), class);
  if (class == LB_NO_CLASS && (sizes.count == 0 || row == 1))
    return;

  const double cells[] = {
    sizes.count,    sizes.count > 0 ? 100 * sizes.count * sizes.mean / measure_field (self) : 0,
    chosen.mean,    chosen.deviation,
    chosen.minimum, chosen.tenth,
    chosen.median,  chosen.ninetieth,
    chosen.maximum
  };
  add_cell (self, 0, row, name);
  for (guint i = 0; i < G_N_ELEMENTS (cells); i++)
    {
      g_autofree char *text = lb_format_number (cells[i], 4);
      add_cell (self, (int) i + 1, row, text);
    }
}

static void
fill (LbSummaryPage *self)
{
  for (GtkWidget *cell; (cell = gtk_widget_get_first_child (GTK_WIDGET (self->grid))) != NULL;)
    gtk_grid_remove (self->grid, cell);
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)) || !lb_results_exist (self->results)
      || gtk_drop_down_get_selected_item (self->column) == NULL)
    return;

  gboolean is_volume =
      lb_document_get_source (self->results->state->document)->info.extent.depth > 1;
  const char *const headings[] = { _ ("Class"),
                                   _ ("Count"),
                                   is_volume ? _ ("Volume Fraction (%)") : _ ("Area Fraction (%)"),
                                   _ ("Mean"),
                                   _ ("Deviation"),
                                   _ ("Minimum"),
                                   _ ("10th Percentile"),
                                   _ ("Median"),
                                   _ ("90th Percentile"),
                                   _ ("Maximum") };
  for (guint i = 0; i < G_N_ELEMENTS (headings); i++)
    add_cell (self, (int) i, 0, headings[i]);

  LbClassList *classes = self->results->state->classes;
  int length = lb_class_list_get_length (classes);
  for (int i = 0; i < length; i++)
    add_row (self, i + 1, i, lb_class_list_get (classes, i)->name);
  add_row (self, length + 1, LB_NO_CLASS, _ ("No Class"));
  add_row (self, length + 2, ALL_CLASSES, _ ("All Objects"));
}

void
lb_summary_page_update (LbSummaryPage *self, gboolean has_new_columns)
{
  if (has_new_columns)
    gtk_drop_down_set_selected (self->column,
                                lb_results_find (self->results, "equivalent_diameter"));
  fill (self);
}

LbSummaryPage *
lb_summary_page_new (LbResults *results)
{
  LbSummaryPage *self = g_object_new (LB_TYPE_SUMMARY_PAGE, NULL);
  self->results = results;
  gtk_drop_down_set_model (self->column, G_LIST_MODEL (results->headings));
  lb_watch (results->state->classes, "changed", fill, self);
  g_signal_connect_after (self, "map", G_CALLBACK (fill), NULL);
  return self;
}

static void
lb_summary_page_class_init (LbSummaryPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("summary-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbSummaryPage, column);
  gtk_widget_class_bind_template_child (widget_class, LbSummaryPage, grid);
  gtk_widget_class_bind_template_child (widget_class, LbSummaryPage, left_out_note);
  gtk_widget_class_bind_template_callback (widget_class, fill);
}

static void
lb_summary_page_init (LbSummaryPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
