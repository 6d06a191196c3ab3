/* Tracking asks for one time point after another, and the ordinary runs do the rest. */
#include "analysis/maps.h"
#include "segmentation/solve.h"
#include "session/controller-private.h"

void
lb_controller_end_tracking (LbController *self)
{
  if (self->tracked < 0)
    return;
  self->tracked = -1;
  g_object_notify (G_OBJECT (self), "tracking");
}

void
lb_controller_advance_tracking (LbController *self)
{
  LbDocument *document = self->document;
  if (self->tracked < 0)
    return;
  if (document->last_tag != self->track_tag || document->stroke != NULL
      || lb_document_is_held (document))
    {
      lb_controller_end_tracking (self);
      return;
    }

  const LbTimePoint *reached = document->segmentation->time_points[self->tracked];
  int next = self->tracked + 1;
  if (reached->pending != LB_PENDING_NOTHING)
    return;
  if (next == document->segmentation->n_time_points
      || lb_map_is_blank (reached->maps[LB_MAP_LABELS]))
    {
      g_autofree char *loss =
          g_strdup_printf (_ ("There is no object at time point %d to follow"), next);
      if (next < document->segmentation->n_time_points)
        g_signal_emit_by_name (self, "message", loss);
      lb_controller_end_tracking (self);
      return;
    }

  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (document);
  lb_segmentation_follow (segmentation, next, self->tracked);
  if (self->tracked == self->track_origin)
    self->track_tag = lb_document_new_tag (document);
  self->tracked = next;
  lb_document_commit (document, segmentation, self->track_tag);
  lb_document_set_time_point (document, next);
  g_object_notify (G_OBJECT (self), "progress");
}

/* Such a track has its later outlines already, which tracking would leave as they are. */
static gboolean
is_linked_track_active (LbDocument *document)
{
  const LbObjectInfo *active =
      lb_object_list_find (document->segmentation->objects, document->active_label);
  return active != NULL && active->end > document->settings.time_point;
}

void
lb_controller_begin_tracking (LbController *self)
{
  if (self->document == NULL || self->tracked >= 0)
    return;
  if (is_linked_track_active (self->document))
    {
      g_autoptr (GArray) selected = lb_document_list_selected (self->document);
      lb_document_edit_tracks (self->document, LB_TRACK_CARRY, selected);
      return;
    }

  self->tracked = self->track_origin = self->document->settings.time_point;
  self->track_tag = self->document->last_tag;
  g_object_notify (G_OBJECT (self), "tracking");
  g_object_notify (G_OBJECT (self), "progress");
}
