#include "session/document-private.h"

GListModel *
lb_document_get_objects (LbDocument *self)
{
  return lb_object_model_get_rows (self->objects);
}

LbObject *
lb_document_find_object (LbDocument *self, LbLabel label)
{
  return lb_object_model_find (self->objects, label);
}

void
lb_document_write_object (const LbObjectInfo *wanted, gpointer data)
{
  LbDocument *self = data;
  const LbObjectInfo *old = lb_object_list_find (self->segmentation->objects, wanted->label);
  if (old == NULL)
    return;

  /* A name that is typed letter by letter is one step. */
  gboolean is_renamed = g_strcmp0 (old->name, wanted->name) != 0;
  LbTag tag = is_renamed && self->named_label == wanted->label && self->group_depth == 0
                  ? self->naming_tag
                  : lb_document_new_tag (self);
  self->named_label = is_renamed ? wanted->label : 0;
  self->naming_tag = tag;

  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (self);
  lb_object_info_assign (lb_object_list_edit (segmentation->objects, wanted->label), wanted);
  lb_document_commit (self, segmentation, tag);
}

void
lb_document_change_objects (LbDocument *self, const GArray *labels, LbObjectChange change,
                            gconstpointer data)
{
  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (self);
  gboolean has_changed = FALSE;
  for (guint i = 0; i < labels->len; i++)
    {
      LbLabel label = g_array_index (labels, LbLabel, i);
      const LbObjectInfo *old = lb_object_list_find (self->segmentation->objects, label);
      if (old == NULL)
        continue;
      LbObjectInfo *object = lb_object_list_edit (segmentation->objects, label);
      change (object, data);
      has_changed |= object->color != old->color || g_strcmp0 (object->name, old->name) != 0
                     || g_strcmp0 (object->class_name, old->class_name) != 0;
    }
  if (has_changed)
    lb_document_commit (self, segmentation, lb_document_new_tag (self));
}

LbLabel
lb_document_get_active_label (LbDocument *self)
{
  return self->active_label;
}

/* NULL where the next stroke starts a new object. */
static const LbObjectInfo *
object_to_paint (LbDocument *self, gboolean is_dab)
{
  if (is_dab && self->new_object_per_dab && self->active_label != self->fresh_label)
    return NULL;
  return lb_object_list_find (self->segmentation->objects, self->active_label);
}

LbLabel
lb_document_get_brush_label (LbDocument *self)
{
  const LbObjectInfo *object = object_to_paint (self, self->stroke == NULL);
  return object ? object->label : lb_object_list_next_label (self->segmentation->objects);
}

guint32
lb_document_get_brush_color (LbDocument *self)
{
  const LbObjectInfo *object = object_to_paint (self, self->stroke == NULL);
  return object ? object->color
                : lb_palette_color (lb_object_list_next_label (self->segmentation->objects));
}

static void
show_object (LbDocument *self, LbLabel label, LbTag tag)
{
  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (self);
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
  const LbObjectInfo *object = object_to_paint (self, is_dab);
  LbLabel label = object ? object->label : lb_object_list_next_label (self->segmentation->objects);
  gboolean is_shown = object != NULL && !object->hidden;
  if (lb_document_is_locked (self, label))
    return 0;

  if (!is_shown)
    show_object (self, label, tag);
  self->fresh_label = 0;
  return label;
}
