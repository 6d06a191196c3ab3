#include "session/document-private.h"

GListModel *
lb_document_get_objects (LbDocument *self)
{
  return G_LIST_MODEL (self->objects);
}

static guint
count_objects (LbDocument *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->objects));
}

/* Borrowed from the list. */
static LbObject *
object_at (LbDocument *self, guint position)
{
  LbObject *object = g_list_model_get_item (G_LIST_MODEL (self->objects), position);
  g_object_unref (object);
  return object;
}

LbObject *
lb_document_find_object (LbDocument *self, LbLabel label)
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
matches (LbDocument *self, guint position, GArray *records, guint index)
{
  return lb_object_get_label (object_at (self, position))
         == g_array_index (records, LbObjectInfo, index).label;
}

/* One splice of what lies between the ends that agree, so that a list view keeps its place. */
static gboolean
sync_rows (LbDocument *self, GArray *records)
{
  guint first = 0, old_end = count_objects (self), new_end = records->len;
  while (first < MIN (old_end, new_end) && matches (self, first, records, first))
    first++;
  while (first < MIN (old_end, new_end) && matches (self, old_end - 1, records, new_end - 1))
    old_end--, new_end--;
  if (first == old_end && first == new_end)
    return FALSE;

  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = first; i < old_end; i++)
    lb_object_set_document (object_at (self, i), NULL);
  for (guint i = first; i < new_end; i++)
    {
      const LbObjectInfo *record = &g_array_index (records, LbObjectInfo, i);
      LbObject *object = lb_document_find_object (self, record->label);
      object = object ? g_object_ref (object) : lb_object_new (record);
      lb_object_set_document (object, self);
      g_ptr_array_add (rows, object);
    }
  g_list_store_splice (self->objects, first, old_end - first, rows->pdata, rows->len);
  return TRUE;
}

gboolean
lb_document_sync_objects (LbDocument *self)
{
  g_autoptr (LbSegmentation) segmentation = lb_segmentation_ref (self->segmentation);
  lb_pixel_counts_update (self->pixel_counts, lb_document_present (self)->maps[LB_MAP_LABELS]);
  gboolean has_changed = sync_rows (self, segmentation->objects);

  /* A handler that changes the work has synced everything by the time that it returns. */
  for (guint i = 0; i < segmentation->objects->len && self->segmentation == segmentation; i++)
    {
      const LbObjectInfo *record = &g_array_index (segmentation->objects, LbObjectInfo, i);
      has_changed |= lb_object_update (object_at (self, i), record,
                                       lb_pixel_counts_get (self->pixel_counts, record->label));
    }
  lb_document_set_active_label (self, self->active_label);
  return has_changed;
}

void
lb_document_drop_objects (LbDocument *self)
{
  for (guint i = 0; i < count_objects (self); i++)
    lb_object_set_document (object_at (self, i), NULL);
  g_clear_object (&self->objects);
}

LbLabel
lb_document_get_active_label (LbDocument *self)
{
  return self->active_label;
}

void
lb_document_set_active_label (LbDocument *self, LbLabel label)
{
  if (lb_object_list_find (self->segmentation->objects, label) == NULL)
    label = 0;
  if (label == self->active_label)
    return;

  self->active_label = label;
  g_object_notify (G_OBJECT (self), "active-label");
}

/* NULL where the next stroke starts a new object. */
static const LbObjectInfo *
object_to_paint (LbDocument *self, gboolean is_dab)
{
  if (is_dab && self->new_object_per_dab && self->active_label != self->fresh_label)
    return NULL;
  return lb_object_list_find (self->segmentation->objects, self->active_label);
}

guint32
lb_document_get_brush_color (LbDocument *self)
{
  const LbObjectInfo *record = object_to_paint (self, self->stroke == NULL);
  return record ? record->color
                : lb_palette_color (lb_object_list_next_label (self->segmentation->objects));
}

static void
show_object (LbDocument *self, LbLabel label, LbTag tag)
{
  g_autoptr (LbSegmentation) segmentation = lb_segmentation_copy (self->segmentation);
  lb_object_list_edit (segmentation->objects, label)->hidden = FALSE;
  lb_document_commit (self, segmentation, tag);
  lb_document_set_active_label (self, label);
}

LbLabel
lb_document_add_object (LbDocument *self)
{
  self->fresh_label = lb_object_list_next_label (self->segmentation->objects);
  show_object (self, self->fresh_label, lb_document_new_tag (self));
  return self->fresh_label;
}

gboolean
lb_document_is_locked (LbDocument *self, LbLabel label)
{
  LbObject *object = lb_document_find_object (self, label);
  if (object == NULL || !lb_object_get_locked (object))
    return FALSE;
  lb_document_say (self, _ ("“%s” is locked"), lb_object_get_name (object));
  return TRUE;
}

LbLabel
lb_document_claim_object (LbDocument *self, gboolean is_dab, LbTag tag)
{
  const LbObjectInfo *record = object_to_paint (self, is_dab);
  LbLabel label = record ? record->label : lb_object_list_next_label (self->segmentation->objects);
  gboolean is_shown = record != NULL && !record->hidden;
  if (lb_document_is_locked (self, label))
    return 0;

  if (!is_shown)
    show_object (self, label, tag);
  self->fresh_label = 0;
  return label;
}
