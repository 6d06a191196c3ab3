#include "results/table-page.h"

#include "results/row-list.h"
#include "widgets/widgets.h"

#define MOST_SORTED_AT_ONCE 5000

/* Columns before those of the LbMeasurements, which count from 0. */
enum
{
  COLUMN_LABEL = -4,
  COLUMN_NAME,
  COLUMN_CLASS,
  COLUMN_TIME,
};

struct _LbTablePage
{
  AdwBin parent_instance;
  LbResults *results;
  GtkColumnView *table;
  LbRowList *rows;
  GtkSortListModel *sorted;
  GtkSelectionModel *selection;
  gboolean is_syncing;
};

G_DEFINE_FINAL_TYPE (LbTablePage, lb_table_page, ADW_TYPE_BIN)

typedef struct
{
  LbTablePage *page;
  int index;
} Column;

static gboolean
is_text (const Column *column)
{
  return column->index == COLUMN_NAME || column->index == COLUMN_CLASS;
}

static const char *
text_of (const Column *column, const LbMeasurement *row)
{
  LbObject *object = lb_document_find_object (column->page->results->state->document, row->label);
  const char *text = object == NULL                 ? NULL
                     : column->index == COLUMN_NAME ? lb_object_get_name (object)
                                                    : lb_object_get_class_name (object);
  return text ? text : "";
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
  const LbMeasurement *left = lb_row_of_item (a);
  const LbMeasurement *right = lb_row_of_item (b);
  if (is_text (column))
    {
      if (g_str_equal (text_of (column, left), text_of (column, right)))
        return GTK_ORDERING_EQUAL;
      g_autofree char *first = g_utf8_collate_key_for_filename (text_of (column, left), -1);
      g_autofree char *second = g_utf8_collate_key_for_filename (text_of (column, right), -1);
      return gtk_ordering_from_cmpfunc (strcmp (first, second));
    }

  double x = value_of (left, column->index), y = value_of (right, column->index);
  return isnan (x) || isnan (y) ? !!isnan (x) - !!isnan (y) : (x > y) - (x < y);
}

static void
setup_cell (const Column *column, GtkListItem *item)
{
  gboolean is_name = is_text (column);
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
  const LbMeasurement *row = lb_row_of_item (gtk_list_item_get_item (item));
  g_autofree char *text = is_text (column) ? g_strdup (text_of (column, row))
                                           : lb_format_number (value_of (row, column->index), 5);
  gtk_inscription_set_text (GTK_INSCRIPTION (gtk_list_item_get_child (item)), text);
}

static void
add_column (LbTablePage *self, int index, const char *heading)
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

static void
make_columns (LbTablePage *self)
{
  GListModel *columns = gtk_column_view_get_columns (self->table);
  gtk_column_view_sort_by_column (self->table, NULL, GTK_SORT_ASCENDING);
  while (g_list_model_get_n_items (columns) > 0)
    {
      g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, 0);
      gtk_column_view_remove_column (self->table, column);
    }

  add_column (self, COLUMN_LABEL, _ ("Label"));
  add_column (self, COLUMN_NAME, _ ("Name"));
  add_column (self, COLUMN_CLASS, _ ("Class"));
  if (self->results->measurements->n_time_points > 1)
    add_column (self, COLUMN_TIME, _ ("Time Point"));
  for (guint i = 0; i < self->results->measurements->columns->len; i++)
    add_column (self, (int) i, gtk_string_list_get_string (self->results->headings, i));
}

static const LbMeasurement *
row_at (LbTablePage *self, guint position)
{
  if (gtk_sorter_get_order (gtk_column_view_get_sorter (self->table)) == GTK_SORTER_ORDER_NONE)
    return lb_row_list_get (self->rows, position);
  g_autoptr (GObject) item = g_list_model_get_item (G_LIST_MODEL (self->selection), position);
  return lb_row_of_item (item);
}

static void
show_selection (LbTablePage *self)
{
  guint count = g_list_model_get_n_items (G_LIST_MODEL (self->selection));
  if (self->is_syncing || count == 0)
    return;

  g_autoptr (GtkBitset) selected = gtk_bitset_new_empty ();
  g_autoptr (GtkBitset) all = gtk_bitset_new_range (0, count);
  for (guint i = 0; i < count; i++)
    if (lb_document_is_selected (self->results->state->document, row_at (self, i)->label))
      gtk_bitset_add (selected, i);
  self->is_syncing = TRUE;
  gtk_selection_model_set_selection (self->selection, selected, all);
  self->is_syncing = FALSE;
}

static void
on_selection_changed (LbTablePage *self)
{
  if (self->is_syncing)
    return;

  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->selection)); i++)
    if (gtk_selection_model_is_selected (self->selection, i))
      g_array_append_val (labels, row_at (self, i)->label);
  self->is_syncing = TRUE;
  lb_document_select (self->results->state->document, labels, LB_SELECTION_REPLACE);
  self->is_syncing = FALSE;
}

static void
on_activate (LbTablePage *self, guint position)
{
  LbWindowState *state = self->results->state;
  LbMeasurement row = *row_at (self, position);
  if (lb_document_find_object (state->document, row.label) == NULL
      || row.time_point >= lb_document_get_n_time_points (state->document))
    return;

  g_object_set (state->document, "time-point", row.time_point, "active-label", row.label, NULL);
  lb_viewer_reveal (state->viewer, row.label);
}

void
lb_table_page_clear (LbTablePage *self)
{
  lb_row_list_set (self->rows, NULL);
}

void
lb_table_page_update (LbTablePage *self, gboolean has_new_columns)
{
  if (has_new_columns)
    make_columns (self);

  GPtrArray *rows = self->results->measurements->rows;
  gtk_sort_list_model_set_incremental (self->sorted, rows->len > MOST_SORTED_AT_ONCE);
  lb_row_list_set (self->rows, rows);
  show_selection (self);
}

LbTablePage *
lb_table_page_new (LbResults *results)
{
  LbTablePage *self = g_object_new (LB_TYPE_TABLE_PAGE, NULL);
  self->results = results;
  self->rows = lb_row_list_new ();

  self->sorted = gtk_sort_list_model_new (G_LIST_MODEL (self->rows),
                                          g_object_ref (gtk_column_view_get_sorter (self->table)));
  g_autoptr (GtkMultiSelection) selection = gtk_multi_selection_new (G_LIST_MODEL (self->sorted));
  self->selection = GTK_SELECTION_MODEL (selection);
  gtk_column_view_set_model (self->table, self->selection);
  lb_watch (selection, "selection-changed", on_selection_changed, self);
  lb_watch (results->state, "selection-changed", show_selection, self);
  return self;
}

static void
lb_table_page_class_init (LbTablePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("table-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbTablePage, table);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
}

static void
lb_table_page_init (LbTablePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
