/* Zooming, and bringing things into sight. */
#include "readout.h"
#include "viewer-private.h"

LbLayout
lb_viewer_get_active_place (LbViewer *self)
{
  LbLayout layout = lb_scene_get_state (self->scene)->layout;
  if (!lb_scene_is_volume (self->scene))
    return LB_LAYOUT_Z;
  return layout == LB_LAYOUT_ALL ? self->last_used : layout;
}

LbSliceView *
lb_viewer_get_active_slice (LbViewer *self)
{
  LbLayout place = lb_viewer_get_active_place (self);
  return self->slices[place == LB_LAYOUT_SURFACE ? LB_LAYOUT_Z : place];
}

double
lb_viewer_get_zoom (LbViewer *self)
{
  LbViewport viewport =
      lb_viewport_of_whole (lb_slice_view_get_viewport (lb_viewer_get_active_slice (self)));
  return viewport.scale * viewport.density;
}

void
lb_viewer_zoom_by (LbViewer *self, double factor)
{
  if (lb_viewer_get_active_place (self) == LB_LAYOUT_SURFACE)
    lb_surface_view_zoom_by (self->surface, factor);
  else
    lb_slice_view_zoom_by (lb_viewer_get_active_slice (self), factor);
}

void
lb_viewer_zoom_to_fit (LbViewer *self)
{
  for (int axis = 0; axis < 3; axis++)
    lb_slice_view_fit (self->slices[axis]);
  lb_surface_view_fit (self->surface);
}

void
lb_viewer_zoom_to_actual_size (LbViewer *self)
{
  lb_slice_view_zoom_by (lb_viewer_get_active_slice (self), 1 / lb_viewer_get_zoom (self));
}

LbSlice
lb_viewer_get_slice (LbViewer *self)
{
  return lb_slice_view_get_viewport (lb_viewer_get_active_slice (self))->slice;
}

double
lb_viewer_get_ruler_length (LbViewer *self)
{
  return lb_slice_view_get_ruler_length (lb_viewer_get_active_slice (self));
}

static void
reveal_voxel (LbViewer *self, const int voxel[3])
{
  lb_scene_set_crosshair (self->scene, voxel);
  for (int axis = 0; axis < 3; axis++)
    lb_slice_view_reveal (self->slices[axis], voxel);
}

void
lb_viewer_reveal_ruler (LbViewer *self, const LbRuler *ruler)
{
  if (lb_scene_get_backdrop (self->scene) != NULL)
    {
      LbSliceView *view = self->slices[LB_AXIS_Z];
      lb_slice_view_center_on (
          view, lb_viewport_enlarge (lb_slice_view_get_viewport (view),
                                     (LbSlicePoint){ ruler->ends[0][0], ruler->ends[0][1] }));
      return;
    }

  int middle[3];
  for (int axis = 0; axis < 3; axis++)
    middle[axis] = (int) (ruler->ends[0][axis] + ruler->ends[1][axis]) / 2;
  if (lb_scene_get_state (self->scene)->layout != LB_LAYOUT_ALL)
    g_object_set (self->settings, "layout", ruler->axis, NULL);
  reveal_voxel (self, middle);
}

void
lb_viewer_reveal (LbViewer *self, LbLabel label)
{
  if (lb_scene_get_document (self->scene) == NULL)
    return;

  if (lb_scene_get_backdrop (self->scene) != NULL)
    {
      lb_slice_view_reveal_box (self->slices[LB_AXIS_Z],
                                lb_document_locate (lb_scene_get_document (self->scene), label));
      return;
    }

  /* A click that selected the object has put the crosshair on it already. */
  const LbTileMap *labels = lb_scene_get_labels (self->scene);
  const int *at = lb_scene_get_crosshair (self->scene);
  int voxel[3] = { at[0], at[1], at[2] };
  if (lb_tile_map_get (labels, at[0], at[1], at[2]).label == label
      || lb_find_object_voxel (labels, label, voxel))
    reveal_voxel (self, voxel);
}
