/* Another reading of a stroke is the same run again, from the time point as the stroke left it. */
#include "network/hub.h"
#include "session/controller-private.h"

void
lb_controller_look_for_weights (LbController *self)
{
  g_autoptr (LbNetworkLocation) location = lb_network_locate (NULL);
  self->has_weights = location->is_present;
}

gboolean
lb_controller_consults_network (LbController *self)
{
  return self->uses_network && self->has_weights
         && LB_MODEL_GET_CLASS (self->model)->choose_reading != NULL;
}

void
lb_controller_forget_readings (LbController *self)
{
  g_clear_pointer (&self->asked, lb_time_point_unref);
  g_clear_pointer (&self->answered, lb_time_point_unref);
  g_clear_pointer (&self->last_answer, lb_snapshot_unref);
  self->reading = 0;
}

LbModel *
lb_controller_begin_reading (LbController *self, LbTimePoint *time_point)
{
  LbModelClass *klass = LB_MODEL_GET_CLASS (self->model);
  if (time_point != self->asked || klass->choose_reading == NULL)
    {
      lb_controller_forget_readings (self);
      if (time_point->pending == LB_PENDING_CORRECTION && self->tracked < 0)
        self->asked = lb_time_point_ref (time_point);
    }
  if (self->reading == 0)
    return LB_MODEL (g_object_ref (self->model));

  LbModel *model = LB_MODEL (lb_operation_copy (self->model));
  klass->choose_reading (model, self->reading);
  return model;
}

void
lb_controller_end_reading (LbController *self, LbTimePoint *time_point)
{
  /* A rerun would go back to the model's own choice, so the user's counts as work done by hand. */
  if (self->reading > 0)
    lb_time_point_adopt (time_point, time_point->maps[LB_MAP_LABELS]);
  g_clear_pointer (&self->last_answer, lb_snapshot_unref);
  g_clear_pointer (&self->answered, lb_time_point_unref);
  if (self->asked != NULL)
    self->answered = lb_time_point_ref (time_point);
}

static gboolean
can_reread (LbController *self)
{
  LbDocument *document = self->document;
  return document != NULL && self->answered == lb_document_present (document)
         && document->segmentation->extent.depth == 1 && document->stroke == NULL
         && !lb_document_is_held (document) && lb_controller_consults_network (self);
}

void
lb_controller_reread (LbController *self)
{
  if (!can_reread (self))
    return;

  self->reading++;
  self->last_answer = lb_snapshot_new ();
  self->last_answer->labels = lb_tile_map_ref (self->answered->maps[LB_MAP_LABELS]);
  self->last_answer->phi = lb_tile_map_ref (self->answered->maps[LB_MAP_PHI]);

  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (self->document);
  LbTimePoint **present = &segmentation->time_points[segmentation->settings.time_point];
  lb_time_point_unref (*present);
  *present = lb_time_point_ref (self->asked);
  lb_document_commit (self->document, segmentation, lb_document_new_tag (self->document));
}
