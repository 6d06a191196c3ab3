#include "segmentation/portion.h"

#include "analysis/maps.h"
#include "segmentation/slide.h"

gboolean
lb_region_choice_place (LbRegionChoice self, LbExtent whole, const LbPyramid *pyramid,
                        LbPortion *portion, GError **error)
{
  LbBox box = self.box.width > 0 ? self.box : lb_box_whole (whole);
  box.z = 0;
  box.depth = whole.depth;
  if (self.level < 0 || self.level > LB_MAX_LEVEL)
    return lb_fail (error, LB_ERROR_INVALID, _ ("The level must be from 0 to %d"), LB_MAX_LEVEL);
  if (lb_box_is_empty (box) || !lb_box_contains (lb_box_whole (whole), box))
    return lb_fail (
        error, LB_ERROR_INVALID,
        _ ("The region %d,%d,%d,%d does not lie within the image, which is %d×%d pixels"), box.x,
        box.y, box.width, box.height, whole.width, whole.height);

  *portion =
      pyramid ? lb_pyramid_place (pyramid, box, self.level) : (LbPortion){ box, 1 << self.level };
  return TRUE;
}

int
lb_region_choice_get_search_scale (LbRegionChoice self, const LbSegmentation *slide)
{
  int scale = lb_pyramid_get_scale (lb_slide_get_pyramid (slide->slide), self.level);
  return self.level > 0 ? 1 << lround (log2 (scale)) : 0;
}

LbBox
lb_portion_reduce (LbPortion portion, LbBox box)
{
  box = lb_box_intersect (box, portion.box);
  if (lb_box_is_empty (box))
    return box;
  int left = box.x - portion.box.x, top = box.y - portion.box.y, scale = portion.scale;
  return (LbBox){ left / scale,
                  top / scale,
                  0,
                  LB_CEIL_DIV (left + box.width, scale) - left / scale,
                  LB_CEIL_DIV (top + box.height, scale) - top / scale,
                  1 };
}

gboolean
lb_portion_check_fits (LbPortion portion, const LbImageInfo *whole, GError **error)
{
  LbImageInfo info = lb_portion_describe (portion, whole);
  if (lb_image_info_check (&info, NULL)
      && lb_memory_check ((double) lb_image_info_bytes (&info), NULL))
    return TRUE;

  g_autofree char *size = lb_extent_to_string (info.extent);
  return lb_fail (error, LB_ERROR_TOO_LARGE,
                  _ ("%s pixels are too large to hold at once. Choose a region, or a higher level"),
                  size);
}

LbSegmentation *
lb_segmentation_read_portion (LbSlide *slide, LbPortion portion, LbJob *job, GError **error)
{
  g_autoptr (LbImage) image =
      lb_slide_read (slide, portion, job ? lb_job_get_cancellable (job) : NULL, error);
  if (image == NULL)
    return NULL;

  LbSegmentation *self = lb_segmentation_new (image);
  self->portion = portion;
  self->whole = lb_slide_get_pyramid (slide)->info;
  return self;
}

/* The cells of @map at the centres of @portion's pixels. */
static LbTileMap *
crop_map (const LbTileMap *map, LbPortion portion)
{
  portion.box.depth = map->extent.depth;
  LbExtent extent = lb_portion_extent (portion);
  LbTileMap *part = lb_tile_map_new (extent, map->fill);
  LbBox box = portion.box;
  for (int z = 0; z < extent.depth; z++)
    for (int y = 0; y < extent.height; y++)
      for (int x = 0; x < extent.width; x++)
        lb_tile_map_set (
            part, x, y, z,
            lb_tile_map_get (
                map, box.x + MIN (x * portion.scale + portion.scale / 2, box.width - 1),
                box.y + MIN (y * portion.scale + portion.scale / 2, box.height - 1), z));
  return part;
}

gboolean
lb_import_crop (LbImport *self, LbPortion portion, GError **error)
{
  for (guint t = 0; t < self->labels->len; t++)
    {
      g_autoptr (LbTileMap) whole = self->labels->pdata[t];
      self->labels->pdata[t] = crop_map (whole, portion);
    }
  if (self->footprints != NULL)
    {
      g_autoptr (GPtrArray) all = g_steal_pointer (&self->footprints);
      g_autoptr (GPtrArray) near = lb_footprints_near (all, portion.box);
      LbTileMap *labels = lb_footprints_paint (near, portion, LB_COVER_CENTER, error);
      if (labels == NULL)
        return FALSE;
      g_ptr_array_add (self->labels, labels);
    }

  GArray *present = lb_object_list_new ();
  for (guint t = 0; t < self->labels->len; t++)
    {
      g_autoptr (GArray) labels = lb_map_list_objects (self->labels->pdata[t]);
      for (guint i = 0; i < labels->len; i++)
        {
          LbLabel label = g_array_index (labels, LbLabel, i);
          lb_object_info_assign (lb_object_list_edit (present, label),
                                 lb_object_list_edit (self->objects, label));
        }
    }
  g_array_unref (self->labels->len > 0 ? self->objects : present);
  self->objects = self->labels->len > 0 ? present : self->objects;
  return TRUE;
}

static LbSegmentation *
crop_pixels (const LbSegmentation *self, LbPortion portion, LbJob *job, GError **error)
{
  if (!lb_portion_check_fits (portion, lb_segmentation_whole_info (self), error))
    return NULL;
  if (self->slide != NULL)
    return lb_segmentation_read_portion (self->slide, portion, job, error);

  LbImageInfo info = lb_portion_describe (portion, lb_segmentation_whole_info (self));
  g_autoptr (LbImage) image = NULL;
  if (self->source != NULL
      && !(image = lb_image_read_region (self->source, portion.box,
                                         g_bit_nth_lsf (portion.scale, -1), error)))
    return NULL;

  LbSegmentation *part = image ? lb_segmentation_new (image) : lb_segmentation_new_sized (&info);
  part->portion = portion;
  part->whole = *lb_segmentation_whole_info (self);
  return part;
}

static gboolean
crop_labels (const LbSegmentation *self, LbSegmentation *part, GError **error)
{
  LbPortion portion = part->portion;
  g_autoptr (GPtrArray) all = self->footprints ? lb_segmentation_gather (self, error) : NULL;
  g_autoptr (GPtrArray) near = all ? lb_footprints_near (all, portion.box) : NULL;
  if (self->footprints != NULL && all == NULL)
    return FALSE;

  for (int t = 0; t < self->n_time_points; t++)
    {
      const LbTileMap *whole = lb_segmentation_labels_at (self, t);
      if (near == NULL && lb_map_is_blank (whole))
        continue;
      g_autoptr (LbTileMap) labels =
          near ? lb_footprints_paint (near, portion, LB_COVER_CENTER, error)
               : crop_map (whole, portion);
      if (labels == NULL)
        return FALSE;
      lb_time_point_adopt (lb_segmentation_edit_time_point (part, t), labels);
      lb_segmentation_list_objects (part, labels);
    }

  for (guint i = 0; i < part->objects->len; i++)
    {
      LbObjectInfo *object = &g_array_index (part->objects, LbObjectInfo, i);
      const LbObjectInfo *known = lb_object_list_find (self->objects, object->label);
      if (known != NULL)
        lb_object_info_assign (object, known);
    }
  return TRUE;
}

LbSegmentation *
lb_segmentation_crop (const LbSegmentation *self, LbRegionChoice choice, LbJob *job, GError **error)
{
  if (self->footprints == NULL && !lb_region_choice_is_set (choice))
    return lb_segmentation_copy (self);
  if (self->footprints == NULL && self->portion.scale > 0)
    {
      lb_fail (error, LB_ERROR_INVALID,
               _ ("This project covers only a region of its image, so no other region or level can "
                  "be chosen"));
      return NULL;
    }

  LbMemoryMark mark = lb_memory_mark ();
  LbPortion portion = { 0 };
  g_autoptr (LbSegmentation) part =
      lb_region_choice_place (choice, lb_segmentation_whole_info (self)->extent,
                              self->slide ? lb_slide_get_pyramid (self->slide) : NULL, &portion,
                              error)
          ? crop_pixels (self, portion, job, error)
          : NULL;
  if (part == NULL)
    return NULL;

  lb_segmentation_set_source (part, part->source, self->source_path, self->series);
  lb_segmentation_set_film (part, self->is_film);
  lb_segmentation_set_model (part, self->settings.model);
  lb_segmentation_note_network (part, self->network);
  part->settings.channel = self->settings.channel;
  part->settings.time_point = self->settings.time_point;
  part->frame_interval = self->frame_interval;
  memcpy (part->spacing, self->spacing, sizeof self->spacing);
  memcpy (part->unit, self->unit, sizeof self->unit);
  if (!crop_labels (self, part, error) || !lb_memory_check_since (mark, error))
    return NULL;
  if (!lb_region_choice_is_set (choice))
    part->portion = (LbPortion){ 0 };
  return g_steal_pointer (&part);
}

gboolean
lb_segmentation_take_as_region (LbSegmentation *self, LbRegionChoice choice)
{
  LbPortion portion = { choice.box, 1 << choice.level };
  LbBox *box = &portion.box;
  box->depth = self->info.extent.depth;
  if (self->source_path != NULL || self->source != NULL || box->width == 0
      || !lb_box_contains ((LbBox){ 0, 0, 0, LB_MAX_SIDE, LB_MAX_SIDE, box->depth }, *box)
      || !lb_extent_equal (lb_portion_extent (portion), self->info.extent))
    return FALSE;

  self->portion = portion;
  self->whole = self->info;
  self->whole.extent = (LbExtent){ box->x + box->width, box->y + box->height, box->depth };
  LbGeometry *geometry = &self->whole.geometry;
  if (lb_geometry_is_calibrated (geometry))
    {
      double half = (portion.scale - 1) / 2.0;
      geometry->spacing[0] /= portion.scale;
      geometry->spacing[1] /= portion.scale;
      LbGeometry own = *geometry;
      lb_geometry_to_patient (&own, (double[]){ -box->x - half, -box->y - half, 0 },
                              geometry->origin);
    }
  return TRUE;
}

/**
 * lb_segmentation_get_region:
 * @self: a segmentation
 * @x: (out): the left of what it covers, in the full-size pixels of its image
 * @y: (out): the top
 * @width: (out): the width, in those pixels too
 * @height: (out): the height
 *
 * Returns: how many full-size pixels lie along the side of one of its own; 0 for a whole slide,
 * whose image is only an overview
 */
int
lb_segmentation_get_region (const LbSegmentation *self, int *x, int *y, int *width, int *height)
{
  g_return_val_if_fail (self != NULL, 0);

  gboolean is_part = self->portion.scale > 0 && self->footprints == NULL;
  LbBox box =
      is_part ? self->portion.box : lb_box_whole (lb_segmentation_whole_info (self)->extent);
  *x = box.x;
  *y = box.y;
  *width = box.width;
  *height = box.height;
  return is_part ? self->portion.scale : self->footprints == NULL;
}
