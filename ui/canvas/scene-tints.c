#include "scene-tints.h"

LbTints
lb_scene_get_tints (LbScene *self)
{
  const LbViewState *state = lb_scene_get_state (self);
  LbDocument *document = lb_scene_get_document (self);
  LbExtent extent = lb_scene_get_image (self)->info.extent;
  LbTints tints = { .range = state->range };
  if (state->second.image != NULL && lb_extent_equal (state->second.image->info.extent, extent))
    tints.second = state->second;
  if (state->show_range && lb_document_has_one_value (document))
    tints.range_box = lb_box_is_empty (state->box) ? lb_box_whole (extent) : state->box;

  LbController *controller = lb_scene_get_controller (self);
  if (state->show_phi)
    tints.phi_height = lb_model_get_phi_height (LB_MODEL (lb_controller_get_model (controller)));
  if (tints.phi_height > 0)
    tints.phi = lb_scene_get_phi (self);
  return tints;
}
