#include "session/object-model.h"

#include "analysis/pixel-counts.h"

struct _LbObjectModel
{
  GListStore *objects;
  LbPixelCounts *counts;
  LbObjectWriter write;
  gpointer data;
  guint n_updates;
};

LbObjectModel *
lb_object_model_new (LbObjectWriter write, gpointer data)
{
  LbObjectModel *self = g_new (LbObjectModel, 1);
  *self = (LbObjectModel){ g_list_store_new (LB_TYPE_OBJECT), lb_pixel_counts_new (), write, data };
  return self;
}

GListModel *
lb_object_model_get_rows (LbObjectModel *self)
{
  return G_LIST_MODEL (self->objects);
}

static guint
count_objects (LbObjectModel *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->objects));
}

/* Borrowed from the list. */
static LbObject *
object_at (LbObjectModel *self, guint position)
{
  LbObject *object = g_list_model_get_item (G_LIST_MODEL (self->objects), position);
  g_object_unref (object);
  return object;
}

LbObject *
lb_object_model_find (LbObjectModel *self, LbLabel label)
{
  guint low = 0, high = count_objects (self);
  while (low < high)
    {
      guint middle = low + (high - low) / 2;
      LbObject *object = object_at (self, middle);
      if (lb_object_get_label (object) == label)
        return object;
      if (lb_object_get_label (object) < label)
        low = middle + 1;
      else
        high = middle;
    }
  return NULL;
}

static gboolean
matches (LbObjectModel *self, guint position, GArray *infos, guint index)
{
  return lb_object_get_label (object_at (self, position))
         == g_array_index (infos, LbObjectInfo, index).label;
}

/* One splice of what lies between the ends that agree, so that a list view keeps its place. */
static gboolean
sync_rows (LbObjectModel *self, GArray *infos)
{
  guint first = 0, old_end = count_objects (self), new_end = infos->len;
  while (first < MIN (old_end, new_end) && matches (self, first, infos, first))
    first++;
  while (first < MIN (old_end, new_end) && matches (self, old_end - 1, infos, new_end - 1))
    old_end--, new_end--;
  if (first == old_end && first == new_end)
    return FALSE;

  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = first; i < old_end; i++)
    lb_object_set_writer (object_at (self, i), NULL, NULL);
  for (guint i = first; i < new_end; i++)
    {
      const LbObjectInfo *info = &g_array_index (infos, LbObjectInfo, i);
      LbObject *object = lb_object_model_find (self, info->label);
      object = object ? g_object_ref (object) : lb_object_new (info);
      lb_object_set_writer (object, self->write, self->data);
      g_ptr_array_add (rows, object);
    }
  g_list_store_splice (self->objects, first, old_end - first, rows->pdata, rows->len);
  return TRUE;
}

gboolean
lb_object_model_update (LbObjectModel *self, LbSegmentation *segmentation, int time_point)
{
  g_autoptr (LbSegmentation) held = lb_segmentation_ref (segmentation);
  guint update = ++self->n_updates;
  lb_pixel_counts_set_slices (
      self->counts, held->extent.depth > 1 ? lb_segmentation_geometry (held).uneven : NULL);
  lb_pixel_counts_update (self->counts, lb_segmentation_labels_at (held, time_point));
  gboolean has_changed = sync_rows (self, held->objects);

  /* A handler that changes the document has updated everything by the time that it returns. */
  for (guint i = 0; i < held->objects->len && self->n_updates == update; i++)
    {
      const LbObjectInfo *info = &g_array_index (held->objects, LbObjectInfo, i);
      has_changed |= lb_object_update (object_at (self, i), info,
                                       lb_pixel_counts_get (self->counts, info->label),
                                       lb_pixel_counts_get_size (self->counts, info->label));
    }
  return has_changed;
}

void
lb_object_model_free (LbObjectModel *self)
{
  for (guint i = 0; i < count_objects (self); i++)
    lb_object_set_writer (object_at (self, i), NULL, NULL);
  g_object_unref (self->objects);
  lb_pixel_counts_free (self->counts);
  g_free (self);
}
