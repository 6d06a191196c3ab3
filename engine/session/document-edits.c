/* The edits that go through the queue: each is a function for the worker, and a call that asks. */
#include "analysis/maps.h"
#include "segmentation/lineage.h"
#include "segmentation/slide-edits.h"
#include "session/document-private.h"

static void
queue (LbDocument *self, LbDocumentEdit edit)
{
  lb_document_end_stroke (self);
  lb_document_queue_edit (self, edit);
}

static void
queue_label_edit (LbDocument *self, LbDocumentEdit edit)
{
  g_signal_emit_by_name (self, "settle");
  queue (self, edit);
}

static gboolean
filter_image (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  if (edit->operation == NULL || edit->image != NULL)
    lb_segmentation_set_filtered (segmentation, edit->image, edit->operation);
  else if (lb_segmentation_apply_filter (segmentation, edit->operation, job, error))
    edit->image = lb_image_ref (segmentation->filtered);
  else
    return FALSE;
  return TRUE;
}

void
lb_document_apply_filter (LbDocument *self, LbOperation *filter, LbDevice *device)
{
  queue (self, (LbDocumentEdit){ filter_image, .device = device,
                                 .operation = lb_operation_copy (filter) });
}

void
lb_document_remove_filters (LbDocument *self)
{
  if (self->segmentation->filtered != NULL || self->edits.length > 0)
    queue (self, (LbDocumentEdit){ filter_image });
}

static gboolean
relabel (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  lb_segmentation_relabel (segmentation, edit->labels, edit->label);
  return TRUE;
}

void
lb_document_relabel (LbDocument *self, const GArray *from, LbLabel into)
{
  if (into != 0
      && (lb_document_find_object (self, into) == NULL || lb_document_is_locked (self, into)))
    return;

  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  for (guint i = 0; i < from->len; i++)
    {
      LbLabel label = g_array_index (from, LbLabel, i);
      if (label != into && lb_document_find_object (self, label) != NULL
          && !lb_document_is_locked (self, label))
        g_array_append_val (labels, label);
    }
  if (labels->len == 0)
    return;

  gboolean takes_active = into != 0 && lb_labels_contain (labels, self->active_label);
  queue_label_edit (
      self, (LbDocumentEdit){ relabel, .label = into, .labels = g_steal_pointer (&labels) });
  if (takes_active)
    lb_document_set_active_label (self, into);
}

static gboolean
is_empty (const LbImport *import)
{
  for (guint t = 0; t < import->labels->len; t++)
    if (!lb_map_is_blank (import->labels->pdata[t]))
      return FALSE;
  return import->objects->len == 0;
}

static gboolean
import (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  if (edit->import == NULL)
    edit->import = edit->path ? lb_segmentation_read_map (segmentation, edit->path, edit->kind,
                                                          edit->flags, job, error)
                              : lb_segmentation_convert_map (segmentation, edit->image, edit->kind,
                                                             edit->flags, job, error);
  if (edit->import == NULL)
    return FALSE;
  if (!is_empty (edit->import))
    return lb_segmentation_merge (segmentation, edit->import, edit->kind, edit->flags, error);

  g_autofree char *name = edit->path ? g_filename_display_basename (edit->path) : NULL;
  lb_fail (error, LB_ERROR_INVALID, _ ("It is empty: nothing is painted"));
  if (name != NULL)
    g_prefix_error (error, _ ("Could not use “%s”: "), name);
  else
    g_prefix_error_literal (error, _ ("Could not use the mask: "));
  return FALSE;
}

void
lb_document_import (LbDocument *self, LbImage *mask, LbMapRole role)
{
  queue_label_edit (self, (LbDocumentEdit){ import, role, .image = lb_image_ref (mask) });
}

void
lb_document_import_file (LbDocument *self, const char *path, LbMapRole role, LbImportFlags flags)
{
  g_return_if_fail (!(flags & LB_IMPORT_AS_SAVED));
  queue_label_edit (self,
                    (LbDocumentEdit){ import, role, .flags = flags, .path = g_strdup (path) });
}

static gboolean
add_objects (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  if (lb_extent_equal (edit->map->extent, segmentation->extent))
    lb_segmentation_add_objects (segmentation, edit->time_point, edit->map);
  lb_segmentation_note_network (segmentation, edit->network);
  return TRUE;
}

void
lb_document_add_objects (LbDocument *self, const LbTileMap *found, const char *network)
{
  queue_label_edit (self, (LbDocumentEdit){ add_objects, .map = lb_tile_map_copy (found),
                                            .network = g_strdup (network) });
}

static gboolean
track_like (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  g_auto (LbFinding) finding = { NULL, edit->amount, edit->map, edit->region };
  return lb_segmentation_track_like (segmentation, &finding, FALSE, job, error);
}

void
lb_document_track_like (LbDocument *self, const LbFinding *finding, LbDevice *device,
                        LbNetworkUse use)
{
  queue_label_edit (self, (LbDocumentEdit){ track_like, .amount = finding->likeness,
                                            .region = finding->left_out,
                                            .map = lb_tile_map_copy (finding->rejected),
                                            .device = device, .network_use = use });
}

static gboolean
edit_tracks (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  return lb_segmentation_edit_tracks (segmentation, edit->kind, edit->labels, job, error);
}

void
lb_document_edit_tracks (LbDocument *self, LbTrackEdit edit, const GArray *labels)
{
  queue_label_edit (
      self, (LbDocumentEdit){ edit_tracks, edit, .labels = g_array_copy ((GArray *) labels) });
}

static gboolean
edit_labels (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  if (segmentation->footprints != NULL)
    return lb_segmentation_edit_footprints (segmentation, edit->kind, edit->label, edit->amount,
                                            job, error);
  return lb_segmentation_edit_labels (segmentation, edit->kind, edit->label, edit->amount, error);
}

void
lb_document_edit_labels (LbDocument *self, LbEdit edit, LbLabel label, double amount)
{
  g_return_if_fail (amount >= 0);
  if (!lb_document_is_locked (self, label))
    queue_label_edit (self, (LbDocumentEdit){ edit_labels, edit, label, .amount = amount });
}

static gboolean
add_range (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  edit->label = lb_object_list_next_label (segmentation->objects);
  return lb_segmentation_fill_range (segmentation, edit->label, edit->range, edit->region, error);
}

void
lb_document_add_range (LbDocument *self, LbRange range, LbBox box)
{
  queue_label_edit (self,
                    (LbDocumentEdit){ add_range, .region = box, .range = range, .selects = TRUE });
}

static gboolean
cut (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  LbCutPoint ends[2];
  for (int i = 0; i < 2; i++)
    {
      double position[3];
      lb_slice_locate (edit->slice, edit->points[i], position);
      ends[i] = (LbCutPoint){ position[0], position[1], position[2] };
    }
  return lb_segmentation_cut (segmentation, edit->slice.axis, ends, error);
}

void
lb_document_cut (LbDocument *self, LbSlice slice, LbSlicePoint a, LbSlicePoint b)
{
  LbSlicePoint ends[] = { a, b };
  queue_label_edit (
      self, (LbDocumentEdit){ cut, .slice = slice, .points = g_memdup2 (ends, sizeof ends) });
}

static gboolean
clear (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  lb_segmentation_clear (segmentation, edit->time_point);
  return TRUE;
}

void
lb_document_clear (LbDocument *self)
{
  queue (self, (LbDocumentEdit){ clear });
}
