#include "results/row-list.h"

struct _LbRowList
{
  GObject parent_instance;
  GPtrArray *rows;
  GObject **items; /* one for each, or NULL */
};

static void init_list_model (GListModelInterface *interface);

G_DEFINE_FINAL_TYPE_WITH_CODE (LbRowList, lb_row_list, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, init_list_model))

static G_DEFINE_QUARK (lb - row, row)

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return LB_ROW_LIST (model)->rows ? LB_ROW_LIST (model)->rows->len : 0;
}

static gpointer
get_item (GListModel *model, guint position)
{
  LbRowList *self = LB_ROW_LIST (model);
  if (position >= get_n_items (model))
    return NULL;
  if (self->items[position] == NULL)
    {
      self->items[position] = g_object_new (G_TYPE_OBJECT, NULL);
      g_object_set_qdata (self->items[position], row_quark (), self->rows->pdata[position]);
    }
  return g_object_ref (self->items[position]);
}

static void
init_list_model (GListModelInterface *interface)
{
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

const LbMeasurement *
lb_row_of_item (gconstpointer item)
{
  return g_object_get_qdata ((GObject *) item, row_quark ());
}

const LbMeasurement *
lb_row_list_get (LbRowList *self, guint position)
{
  return self->rows->pdata[position];
}

void
lb_row_list_set (LbRowList *self, GPtrArray *rows)
{
  guint n_removed = get_n_items (G_LIST_MODEL (self));
  g_autoptr (GPtrArray) old_rows = self->rows;
  g_autofree GObject **old_items = self->items;
  self->rows = rows ? g_ptr_array_ref (rows) : NULL;
  self->items = rows ? g_new0 (GObject *, rows->len) : NULL;
  g_list_model_items_changed (G_LIST_MODEL (self), 0, n_removed, rows ? rows->len : 0);
  for (guint i = 0; i < n_removed; i++)
    g_clear_object (&old_items[i]);
}

LbRowList *
lb_row_list_new (void)
{
  return g_object_new (LB_TYPE_ROW_LIST, NULL);
}

static void
lb_row_list_dispose (GObject *object)
{
  lb_row_list_set (LB_ROW_LIST (object), NULL);
  G_OBJECT_CLASS (lb_row_list_parent_class)->dispose (object);
}

static void
lb_row_list_class_init (LbRowListClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = lb_row_list_dispose;
}

static void
lb_row_list_init (LbRowList *self)
{
}
