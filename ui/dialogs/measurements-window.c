#include "dialogs/measurements-window.h"

#include "dialogs/export.h"
#include "segmentation/results.h"
#include "widgets/widgets.h"

/* Columns before those of the LbMeasurements, which count from 0. */
enum
{
  COLUMN_LABEL = -3,
  COLUMN_NAME,
  COLUMN_TIME,
};

struct _LbMeasurementsWindow
{
  AdwWindow parent_instance;
  LbWindowState *state;
  GtkStack *pages;
  GtkColumnView *table;
  GListStore *rows; /* of plain objects, each with an LbMeasurement as its "row" */
  LbMeasurements *measurements;
  char *headings; /* all of them, to tell when the columns have to be made anew */
  LbJob *job;
};

G_DEFINE_FINAL_TYPE (LbMeasurementsWindow, lb_measurements_window, ADW_TYPE_WINDOW)

typedef struct
{
  LbMeasurementsWindow *window;
  int index;
} Column;

static const char *
name_of (LbMeasurementsWindow *self, const LbMeasurement *row)
{
  LbObject *object = lb_document_find_object (self->state->document, row->label);
  return object != NULL ? lb_object_get_name (object) : "";
}

static double
value_of (const LbMeasurement *row, int index)
{
  return index == COLUMN_LABEL  ? row->label
         : index == COLUMN_TIME ? row->time_point + 1
                                : row->values[index];
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const Column *column = data;
  const LbMeasurement *left = g_object_get_data (G_OBJECT (a), "row");
  const LbMeasurement *right = g_object_get_data (G_OBJECT (b), "row");
  if (column->index == COLUMN_NAME)
    {
      g_autofree char *first = g_utf8_collate_key_for_filename (name_of (column->window, left), -1);
      g_autofree char *second =
          g_utf8_collate_key_for_filename (name_of (column->window, right), -1);
      return gtk_ordering_from_cmpfunc (strcmp (first, second));
    }

  double x = value_of (left, column->index), y = value_of (right, column->index);
  return isnan (x) || isnan (y) ? !!isnan (x) - !!isnan (y) : (x > y) - (x < y);
}

static void
setup_cell (const Column *column, GtkListItem *item)
{
  gboolean is_name = column->index == COLUMN_NAME;
  GtkWidget *cell = g_object_new (GTK_TYPE_INSCRIPTION, "xalign", is_name ? 0.0 : 1.0, "min-chars",
                                  is_name             ? 14
                                  : column->index < 0 ? 4
                                                      : 9,
                                  "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);
  gtk_widget_add_css_class (cell, "numeric");
  gtk_list_item_set_child (item, cell);
}

static void
bind_cell (const Column *column, GtkListItem *item)
{
  const LbMeasurement *row = g_object_get_data (gtk_list_item_get_item (item), "row");
  g_autofree char *text = column->index == COLUMN_NAME
                              ? g_strdup (name_of (column->window, row))
                              : lb_format_number (value_of (row, column->index), 5);
  gtk_inscription_set_text (GTK_INSCRIPTION (gtk_list_item_get_child (item)), text);
}

static void
add_column (LbMeasurementsWindow *self, int index, const char *heading)
{
  Column *column = g_memdup2 (&(Column){ self, index }, sizeof (Column));
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_signal_connect_swapped (factory, "setup", G_CALLBACK (setup_cell), column);
  g_signal_connect_swapped (factory, "bind", G_CALLBACK (bind_cell), column);

  g_autoptr (GtkCustomSorter) sorter = gtk_custom_sorter_new (compare_rows, column, g_free);
  g_autoptr (GtkColumnViewColumn) view = gtk_column_view_column_new (heading, factory);
  gtk_column_view_column_set_sorter (view, GTK_SORTER (sorter));
  gtk_column_view_column_set_resizable (view, TRUE);
  gtk_column_view_append_column (self->table, view);
}

static GStrv
list_headings (const LbMeasurements *measurements)
{
  GStrv headings = g_new0 (char *, measurements->columns->len + 1);
  for (guint i = 0; i < measurements->columns->len; i++)
    {
      const LbColumn *column = &g_array_index (measurements->columns, LbColumn, i);
      g_autofree char *unit = lb_format_unit (measurements->unit, column->unit_power);
      headings[i] =
          *unit ? g_strdup_printf ("%s (%s)", column->title, unit) : g_strdup (column->title);
    }
  return headings;
}

static void
update_columns (LbMeasurementsWindow *self)
{
  g_auto (GStrv) headings = list_headings (self->measurements);
  g_autofree char *joined = g_strjoinv ("\n", headings);
  g_autofree char *all = g_strdup_printf ("%d\n%s", self->measurements->n_time_points, joined);
  if (g_strcmp0 (all, self->headings) == 0)
    return;
  g_free (self->headings);
  self->headings = g_steal_pointer (&all);

  GListModel *columns = gtk_column_view_get_columns (self->table);
  gtk_column_view_sort_by_column (self->table, NULL, GTK_SORT_ASCENDING);
  while (g_list_model_get_n_items (columns) > 0)
    {
      g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, 0);
      gtk_column_view_remove_column (self->table, column);
    }

  add_column (self, COLUMN_LABEL, _ ("Label"));
  add_column (self, COLUMN_NAME, _ ("Name"));
  if (self->measurements->n_time_points > 1)
    add_column (self, COLUMN_TIME, _ ("Time Point"));
  for (int i = 0; headings[i] != NULL; i++)
    add_column (self, i, headings[i]);
}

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

  g_list_store_remove_all (self->rows);
  g_clear_pointer (&self->measurements, lb_measurements_free);
  self->measurements = g_steal_pointer ((LbMeasurements **) slot);
  update_columns (self);

  GPtrArray *rows = self->measurements->rows;
  g_autoptr (GPtrArray) items = g_ptr_array_new_full (rows->len, g_object_unref);
  for (guint i = 0; i < rows->len; i++)
    {
      g_ptr_array_add (items, g_object_new (G_TYPE_OBJECT, NULL));
      g_object_set_data (items->pdata[i], "row", rows->pdata[i]);
    }
  g_list_store_splice (self->rows, 0, 0, items->pdata, items->len);
  gtk_stack_set_visible_child_name (self->pages, rows->len > 0 ? "table" : "empty");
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
on_activate (LbMeasurementsWindow *self, guint position)
{
  g_autoptr (GObject) item =
      g_list_model_get_item (G_LIST_MODEL (gtk_column_view_get_model (self->table)), position);
  const LbMeasurement *row = g_object_get_data (item, "row");
  LbLabel label = row->label;
  if (lb_document_find_object (self->state->document, label) == NULL
      || row->time_point >= lb_document_get_n_time_points (self->state->document))
    return;

  g_object_set (self->state->document, "time-point", row->time_point, "active-label", label, NULL);
  lb_viewer_reveal (self->state->viewer, label);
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

GtkWindow *
lb_measurements_window_new (GtkWindow *parent, LbWindowState *state)
{
  LbMeasurementsWindow *self =
      g_object_new (LB_TYPE_MEASUREMENTS_WINDOW, "transient-for", parent, NULL);
  self->state = g_object_ref (state);
  self->rows = g_list_store_new (G_TYPE_OBJECT);

  GtkSortListModel *sorted =
      gtk_sort_list_model_new (g_object_ref (G_LIST_MODEL (self->rows)),
                               g_object_ref (gtk_column_view_get_sorter (self->table)));
  g_autoptr (GtkSingleSelection) selection = gtk_single_selection_new (G_LIST_MODEL (sorted));
  gtk_single_selection_set_autoselect (selection, FALSE);
  gtk_column_view_set_model (self->table, GTK_SELECTION_MODEL (selection));

  lb_watch (state, "changed", update, self);
  g_signal_connect (self, "map", G_CALLBACK (update), NULL);
  return GTK_WINDOW (self);
}

static void
lb_measurements_window_dispose (GObject *object)
{
  LbMeasurementsWindow *self = LB_MEASUREMENTS_WINDOW (object);
  lb_job_replace (&self->job, NULL);
  if (self->rows != NULL)
    g_list_store_remove_all (self->rows);
  G_OBJECT_CLASS (lb_measurements_window_parent_class)->dispose (object);
  g_clear_object (&self->rows);
  g_clear_object (&self->state);
  g_clear_pointer (&self->measurements, lb_measurements_free);
  g_clear_pointer (&self->headings, g_free);
}

static void
lb_measurements_window_class_init (LbMeasurementsWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->dispose = lb_measurements_window_dispose;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               LB_RESOURCE ("measurements-window.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbMeasurementsWindow, pages);
  gtk_widget_class_bind_template_child (widget_class, LbMeasurementsWindow, table);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
  gtk_widget_class_bind_template_callback (widget_class, on_copy);
  gtk_widget_class_bind_template_callback (widget_class, on_export);
}

static void
lb_measurements_window_init (LbMeasurementsWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
