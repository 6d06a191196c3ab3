#include "session/document-slide.h"

#include "analysis/maps.h"
#include "segmentation/portion.h"
#include "session/document-private.h"

LbSegmentation *
lb_document_get_slide (LbDocument *self)
{
  return self->segmentation->footprints ? self->segmentation : NULL;
}

LbImageInfo
lb_document_get_whole_info (LbDocument *self)
{
  if (self->segmentation->portion.scale == 0)
    return self->film->info;

  LbImageInfo info = self->film->info;
  info.extent.width = self->segmentation->whole.extent.width;
  info.extent.height = self->segmentation->whole.extent.height;
  info.geometry = lb_segmentation_whole_geometry (self->segmentation);
  return info;
}

static gboolean
move (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  if (!lb_segmentation_move (segmentation, (LbPortion){ edit->region, edit->kind }, job, error))
    return FALSE;

  g_autoptr (GArray) lent = lb_map_list_objects (segmentation->lent);
  edit->drops_active = lb_footprints_find (segmentation->footprints, edit->label) != NULL
                       && !lb_labels_contain (lent, edit->label);
  return TRUE;
}

void
lb_document_move (LbDocument *self, LbPortion portion)
{
  g_return_if_fail (lb_document_get_slide (self) != NULL);

  lb_document_end_stroke (self);
  g_signal_emit_by_name (self, "settle");
  lb_document_queue_edit (self, (LbDocumentEdit){ move, portion.scale, self->active_label,
                                                  .region = portion.box, .is_move = TRUE });
}

static gboolean
add_footprints (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  lb_segmentation_note_network (segmentation, edit->network);
  return lb_segmentation_add_footprints (segmentation, edit->footprints, error);
}

void
lb_document_add_footprints (LbDocument *self, GPtrArray *found, const char *network)
{
  g_return_if_fail (lb_document_get_slide (self) != NULL);

  lb_document_end_stroke (self);
  g_signal_emit_by_name (self, "settle");
  lb_document_queue_edit (self, (LbDocumentEdit){ add_footprints, .network = g_strdup (network),
                                                  .footprints = g_ptr_array_ref (found) });
}

void
lb_document_collect_on_slide (LbDocument *self, LbBox box, GHashTable *found)
{
  const LbSegmentation *slide = self->segmentation;
  g_autoptr (GPtrArray) regions = lb_regions_in_box (lb_segmentation_labels_at (slide, 0),
                                                     lb_portion_reduce (slide->portion, box));
  for (guint i = 0; i < regions->len; i++)
    g_hash_table_add (found, GUINT_TO_POINTER (((LbRegion *) regions->pdata[i])->label));

  /* Within the portion, the labels know better about what was lent to them. */
  gboolean is_within = lb_box_contains (slide->portion.box, box);
  for (guint i = 0; i < slide->footprints->len; i++)
    {
      const LbFootprint *one = slide->footprints->pdata[i];
      if (lb_footprint_meets (one, box)
          && !(lb_scales_agree (one->scale, slide->portion.scale)
               && (is_within || lb_box_contains (slide->portion.box, lb_footprint_get_box (one)))))
        g_hash_table_add (found, GUINT_TO_POINTER (one->label));
    }
}

LbLabel
lb_document_pick (LbDocument *self, int x, int y)
{
  g_autoptr (GHashTable) found = g_hash_table_new (NULL, NULL);
  lb_document_collect_on_slide (self, (LbBox){ x, y, 0, 1, 1, 1 }, found);

  LbObject *smallest = NULL;
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, found);
  for (gpointer label; g_hash_table_iter_next (&iter, &label, NULL);)
    {
      LbObject *object = lb_document_find_object (self, GPOINTER_TO_UINT (label));
      if (object != NULL && !lb_object_get_hidden (object)
          && (smallest == NULL || lb_object_get_pixels (object) < lb_object_get_pixels (smallest)))
        smallest = object;
    }
  return smallest ? lb_object_get_label (smallest) : 0;
}

LbBox
lb_document_locate (LbDocument *self, LbLabel label)
{
  const LbSegmentation *slide = self->segmentation;
  const LbFootprint *stored = lb_footprints_find (slide->footprints, label);
  if (stored != NULL)
    return lb_footprint_get_box (stored);

  g_autoptr (GPtrArray) regions = lb_regions_from_labels (lb_segmentation_labels_at (slide, 0));
  for (guint i = 0; i < regions->len; i++)
    if (((LbRegion *) regions->pdata[i])->label == label)
      return lb_portion_enlarge (slide->portion, ((LbRegion *) regions->pdata[i])->box);
  return (LbBox){ 0 };
}
