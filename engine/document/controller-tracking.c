/* Tracking poses one time point after another, and the ordinary runs do the rest. */
#include "document/controller-private.h"
#include "document/maps.h"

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

  const LbSheet *sheet = document->work->sheets[self->tracked];
  int next = self->tracked + 1;
  if (sheet->due != LB_DUE_NOTHING)
    return;
  if (next == document->work->n_sheets || lb_map_is_blank (sheet->maps[LB_MAP_LABELS]))
    {
      g_autofree char *loss =
          g_strdup_printf (_ ("There is no object at time point %d to follow"), next);
      if (next < document->work->n_sheets)
        g_signal_emit_by_name (self, "message", loss);
      lb_controller_end_tracking (self);
      return;
    }

  g_autoptr (LbWork) work = lb_work_copy (document->work);
  lb_sheet_follow (lb_work_edit_sheet (work, next), sheet->maps[LB_MAP_LABELS], -1);
  if (self->tracked == self->track_origin)
    self->track_tag = lb_document_new_tag (document);
  self->tracked = next;
  lb_document_commit (document, work, self->track_tag);
  lb_document_set_time_point (document, next);
  g_object_notify (G_OBJECT (self), "progress");
}

void
lb_controller_track (LbController *self)
{
  if (self->document == NULL || self->tracked >= 0)
    return;

  self->tracked = self->track_origin = self->document->time_point;
  self->track_tag = self->document->last_tag;
  g_object_notify (G_OBJECT (self), "tracking");
  g_object_notify (G_OBJECT (self), "progress");
  lb_controller_sync (self);
}
