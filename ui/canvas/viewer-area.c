/* The painted area, as a mask, a box, or a region of a slide. */
#include "analysis/maps.h"
#include "readout.h"
#include "viewer-private.h"

LbImage *
lb_viewer_copy_area (LbViewer *self, GError **error)
{
  const LbTileMap *area = lb_scene_get_area (self->scene);
  g_return_val_if_fail (area != NULL, NULL);
  return lb_mask_from_map (area, lb_scene_get_image (self->scene), error);
}

void
lb_viewer_clear_area (LbViewer *self)
{
  lb_scene_set_area (self->scene, NULL);
}

LbBox
lb_viewer_get_area_bounds (LbViewer *self)
{
  const LbTileMap *area = lb_scene_get_area (self->scene);
  return area ? lb_tile_map_bounds (area) : (LbBox){ 0 };
}

void
lb_viewer_set_area_box (LbViewer *self, LbBox box)
{
  LbImage *image = lb_scene_get_image (self->scene);
  g_autoptr (LbTileMap) area =
      image ? lb_map_new_prism (image->info.extent, box, LB_LABEL_AREA) : NULL;
  lb_scene_set_area (self->scene, area);
}

LbFootprint *
lb_viewer_enclose_area (LbViewer *self)
{
  return lb_scene_get_backdrop (self->scene) ? lb_footprint_enclose (
             lb_scene_get_area (self->scene),
             lb_document_get_slide (lb_scene_get_document (self->scene))->portion)
                                             : NULL;
}

void
lb_viewer_show_region (LbViewer *self, const LbFootprint *region)
{
  g_autoptr (LbFootprint) marked = region ? lb_footprint_relabel (region, LB_LABEL_AREA) : NULL;
  g_autoptr (GPtrArray) list = g_ptr_array_new ();
  if (marked != NULL)
    g_ptr_array_add (list, marked);
  g_autoptr (LbTileMap) area = lb_footprints_paint (
      list, lb_document_get_slide (lb_scene_get_document (self->scene))->portion, LB_COVER_ANY,
      NULL);
  lb_scene_set_area (self->scene, area);
}
