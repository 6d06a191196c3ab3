/* The edits that go through the queue: each is a function for the worker, and a call that asks. */
#include "analysis/edit.h"
#include "analysis/maps.h"
#include "core/labels.h"
#include "io/image-file.h"
#include "session/document-private.h"

static void
queue_label_edit (LbDocument *self, LbDocumentEdit edit)
{
  g_signal_emit_by_name (self, "settle");
  lb_document_queue_edit (self, edit);
}

static gboolean
filter_image (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  g_autoptr (LbImage) input = lb_segmentation_view (
      segmentation, segmentation->filtered ? segmentation->filtered : edit->source);
  if (edit->operation != NULL && edit->image == NULL)
    {
      g_autoptr (LbImage) result = lb_job_run (job, edit->operation, input, error);
      if (result == NULL)
        return FALSE;
      if (!lb_extent_equal (result->info.extent, segmentation->extent))
        return lb_fail (error, LB_ERROR_INVALID,
                        _ ("The result of “%s” is not an image to work on"),
                        lb_operation_get_name (edit->operation));

      /* A pixel size that was typed in belongs to the work, and may be taken back later. */
      LbImageInfo info = result->info;
      info.geometry = edit->source->info.geometry;
      edit->image = lb_image_wrap (&info, result->bytes);
    }
  lb_segmentation_set_filtered (segmentation, edit->image, edit->operation);
  return TRUE;
}

void
lb_document_apply_filter (LbDocument *self, LbOperation *filter, LbDevice *device)
{
  lb_document_queue_edit (self, (LbDocumentEdit){ filter_image, .device = device,
                                                  .operation = lb_operation_copy (filter) });
}

void
lb_document_remove_filters (LbDocument *self)
{
  if (self->segmentation->filtered != NULL || lb_document_get_busy (self))
    lb_document_queue_edit (self, (LbDocumentEdit){ filter_image });
}

static gboolean
relabel (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  if (edit->other_label != 0)
    lb_object_list_edit (segmentation->objects, edit->other_label);
  lb_object_list_remove (segmentation->objects, edit->label);
  for (int t = 0; t < segmentation->n_time_points; t++)
    if (!lb_time_point_is_blank (segmentation->time_points[t]))
      lb_time_point_relabel (lb_segmentation_edit_time_point (segmentation, t), edit->label,
                             edit->other_label);
  return TRUE;
}

void
lb_document_delete_object (LbDocument *self, LbLabel label)
{
  if (lb_document_find_object (self, label) != NULL && !lb_document_is_locked (self, label))
    queue_label_edit (self, (LbDocumentEdit){ relabel, .label = label });
}

void
lb_document_merge_objects (LbDocument *self, LbLabel from, LbLabel into)
{
  if (from == into || lb_document_find_object (self, from) == NULL
      || lb_document_find_object (self, into) == NULL || lb_document_is_locked (self, from)
      || lb_document_is_locked (self, into))
    return;

  queue_label_edit (self, (LbDocumentEdit){ relabel, .label = from, .other_label = into });
  if (self->active_label == from)
    lb_document_set_active_label (self, into);
}

static LbTileMap *
convert_mask (LbImage *mask, LbImport as, GError **error)
{
  if (as == LB_IMPORT_STROKES)
    return lb_strokes_from_image (mask, !mask->info.display.is_indexed, error);
  if (as == LB_IMPORT_START)
    return lb_start_from_image (mask, error);

  /* Numbers stay as they are, but the white of a plain mask is no object's number. */
  g_autoptr (LbTileMap) labels = lb_labels_from_image (mask, error);
  g_autoptr (GArray) objects = labels ? lb_map_list_objects (labels) : NULL;
  LbLabel only = objects != NULL && objects->len == 1 ? g_array_index (objects, LbLabel, 0) : 0;
  if (!mask->info.display.is_indexed && only == (mask->info.type == LB_SAMPLE_UINT8 ? 255 : 65535))
    lb_map_replace (labels, objects, 1);
  return g_steal_pointer (&labels);
}

static void
merge_import (LbTimePoint *sheet, LbTileMap *map, LbImport as, const GArray *locked)
{
  if (locked != NULL)
    lb_map_replace (map, locked, 0);
  if (as == LB_IMPORT_LABELS)
    {
      g_autoptr (LbTileMap) labels = lb_tile_map_copy (sheet->maps[LB_MAP_LABELS]);
      lb_map_overlay (labels, map, NULL);
      if (locked != NULL)
        lb_map_overlay (labels, sheet->maps[LB_MAP_LABELS], locked);
      lb_time_point_adopt (sheet, labels);
      return;
    }
  lb_map_overlay (lb_time_point_edit (sheet, as == LB_IMPORT_START ? LB_MAP_START : LB_MAP_STROKES),
                  map, NULL);
  lb_time_point_ask_correction (sheet, (LbBox){ 0 });
}

/* The mask as one time point, or as all of them. */
static LbImage *
fit_mask (LbImage *mask, const LbSegmentation *segmentation, GError **error)
{
  gboolean is_stack = segmentation->extent.depth == 1 && segmentation->n_time_points > 1;
  g_autoptr (LbImage) fitted =
      is_stack ? lb_image_slices_as_time_points (mask) : lb_image_ref (mask);
  if (lb_extent_equal (fitted->info.extent, segmentation->extent)
      && (fitted->info.n_time_points == 1
          || fitted->info.n_time_points == segmentation->n_time_points))
    return g_steal_pointer (&fitted);

  g_autofree char *own = lb_extent_to_string (mask->info.extent);
  g_autofree char *wanted = lb_extent_to_string (segmentation->extent);
  lb_fail (error, LB_ERROR_INVALID,
           _ ("Its size is %s pixels (time points: %d), but the image’s is %s (time points: %d)"),
           own, mask->info.n_time_points, wanted, segmentation->n_time_points);
  return NULL;
}

static gboolean
import_image (LbDocumentEdit *edit, LbSegmentation *segmentation, GError **error)
{
  g_autoptr (LbImage) mask = fit_mask (edit->image, segmentation, error);
  if (mask == NULL)
    return FALSE;

  g_autoptr (GArray) locked = lb_segmentation_list_locked (segmentation, FALSE);
  int first = mask->info.n_time_points == 1 ? edit->time_point : 0;
  gboolean is_empty = TRUE;
  for (int t = 0; t < mask->info.n_time_points; t++)
    {
      g_autoptr (LbImage) frame = lb_image_select_time_point (mask, t);
      g_autoptr (LbTileMap) map = convert_mask (frame, edit->kind, error);
      if (map == NULL)
        return FALSE;
      if (lb_map_is_blank (map))
        continue;

      is_empty = FALSE;
      lb_segmentation_list_objects (segmentation, map);
      merge_import (lb_segmentation_edit_time_point (segmentation, first + t), map, edit->kind,
                    locked);
    }
  return !is_empty || lb_fail (error, LB_ERROR_INVALID, _ ("It is empty: nothing is painted"));
}

static gboolean
import (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  if (edit->image == NULL)
    edit->image = lb_read_label_image (edit->path, error);
  if (edit->image == NULL)
    return FALSE;
  if (import_image (edit, segmentation, error))
    return TRUE;

  g_autofree char *name = edit->path ? g_filename_display_basename (edit->path) : NULL;
  if (name != NULL)
    g_prefix_error (error, _ ("Could not use “%s”: "), name);
  else
    g_prefix_error_literal (error, _ ("Could not use the mask: "));
  return FALSE;
}

void
lb_document_import (LbDocument *self, LbImage *mask, LbImport as)
{
  queue_label_edit (self, (LbDocumentEdit){ import, as, .image = lb_image_ref (mask) });
}

void
lb_document_import_file (LbDocument *self, const char *path, LbImport as)
{
  queue_label_edit (self, (LbDocumentEdit){ import, as, .path = g_strdup (path) });
}

static LbTileMap *
apply_edit (const LbDocumentEdit *edit, const LbTileMap *labels, const LbEditScope *scope)
{
  switch ((LbEdit) edit->kind)
    {
    case LB_EDIT_FILL_HOLES:
      return lb_labels_fill_holes (labels, scope);
    case LB_EDIT_DROP_SPECKS:
      return lb_labels_drop_specks (labels, scope, (guint64) edit->amount);
    case LB_EDIT_GROW:
      return lb_labels_grow (labels, scope, edit->amount);
    case LB_EDIT_SHRINK:
      return lb_labels_shrink (labels, scope, edit->amount);
    case LB_EDIT_SMOOTH:
      return lb_labels_smooth (labels, scope, edit->amount);
    case LB_EDIT_INTERPOLATE:
    default:
      return lb_labels_interpolate (labels, scope, (int) MIN (edit->amount, LB_AXIS_Z));
    }
}

/* An edit without effect is no step to undo, and the user should hear why nothing happened. */
static gboolean
adopt_if_changed (LbSegmentation *segmentation, int time_point, LbTileMap *labels, GError **error)
{
  if (lb_map_equal (labels, segmentation->time_points[time_point]->maps[LB_MAP_LABELS]))
    return lb_fail (error, LB_ERROR_INVALID, _ ("There was nothing to change"));
  lb_time_point_adopt (lb_segmentation_edit_time_point (segmentation, time_point), labels);
  return TRUE;
}

static gboolean
edit_labels (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  g_autoptr (GArray) locked = lb_segmentation_list_locked (segmentation, FALSE);
  g_autoptr (GArray) objects = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  g_array_append_val (objects, edit->label);

  LbGeometry geometry = lb_segmentation_geometry (segmentation, &edit->source->info.geometry);
  LbEditScope scope = { edit->label != 0 ? objects : NULL, locked, .spacing = geometry.spacing };
  g_autoptr (LbTileMap) labels =
      apply_edit (edit, segmentation->time_points[edit->time_point]->maps[LB_MAP_LABELS], &scope);
  return adopt_if_changed (segmentation, edit->time_point, labels, error);
}

void
lb_document_edit_labels (LbDocument *self, LbEdit edit, LbLabel label, double amount)
{
  g_return_if_fail (amount >= 0);
  if (!lb_document_is_locked (self, label))
    queue_label_edit (self, (LbDocumentEdit){ edit_labels, edit, label, .amount = amount });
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

  g_autoptr (GArray) locked = lb_segmentation_list_locked (segmentation, TRUE);
  LbLabel first = lb_object_list_next_label (segmentation->objects), next = first;
  g_autoptr (LbTileMap) labels =
      lb_labels_cut (segmentation->time_points[edit->time_point]->maps[LB_MAP_LABELS],
                     &(LbEditScope){ .locked = locked }, edit->slice.axis, ends, 2, &next);
  if (next == first)
    return lb_fail (error, LB_ERROR_INVALID, _ ("To cut an object, draw the line right across it"));

  for (LbLabel label = first; label != next; label++)
    lb_object_list_edit (segmentation->objects, label);
  return adopt_if_changed (segmentation, edit->time_point, labels, error);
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
  g_autoptr (GArray) locked = lb_segmentation_list_locked (segmentation, FALSE);
  g_autoptr (LbTimePoint) old = segmentation->time_points[edit->time_point];
  LbTimePoint *sheet = segmentation->time_points[edit->time_point] =
      lb_time_point_new (segmentation->extent);
  if (locked != NULL)
    {
      g_autoptr (LbTileMap) labels = lb_tile_map_new_labels (segmentation->extent);
      lb_map_overlay (labels, old->maps[LB_MAP_LABELS], locked);
      lb_time_point_adopt (sheet, labels);
    }

  /* Other time points may still have the objects. */
  for (guint i = segmentation->objects->len; segmentation->n_time_points == 1 && i-- > 0;)
    if (!g_array_index (segmentation->objects, LbObjectInfo, i).locked)
      g_array_remove_index (segmentation->objects, i);
  return TRUE;
}

void
lb_document_clear (LbDocument *self)
{
  lb_document_queue_edit (self, (LbDocumentEdit){ clear });
}
