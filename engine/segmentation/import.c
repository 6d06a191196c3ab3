#include "segmentation/import.h"

#include "analysis/maps.h"
#include "core/labels.h"
#include "core/placement.h"
#include "io/image-file.h"
#include "segmentation/edits.h"
#include "segmentation/portion.h"
#include "segmentation/slide.h"

/* What the user knows as the image: a film made from a stack has its slices' position no more. */
static LbImageInfo
describe_grid (const LbSegmentation *self, gboolean is_flat)
{
  LbImageInfo grid = self->info;
  if (self->is_film && is_flat)
    {
      grid.extent = self->extent;
      grid.n_time_points = self->n_time_points;
      grid.geometry = (LbGeometry) LB_GEOMETRY_INIT;
    }
  return grid;
}

/* What was typed in when the labels were made is known only to them. */
static void
take_on_shape (LbSegmentation *self, const LbImageInfo *labels)
{
  if (labels->extent.depth == 1 && labels->n_time_points > 1
      && labels->n_time_points == self->extent.depth)
    lb_segmentation_set_film (self, TRUE);

  const LbGeometry *own = &labels->geometry;
  if (self->spacing[0] == 0 && self->portion.scale <= 1
      && g_str_equal (self->info.geometry.unit, "px") && !g_str_equal (own->unit, "px"))
    lb_segmentation_set_spacing (self, own->spacing[0], own->spacing[1], own->spacing[2], own->unit,
                                 NULL);
}

static LbImage *
place (const LbSegmentation *self, LbImage *map, const char *name, LbJob *job, GError **error)
{
  LbImageInfo grid = describe_grid (self, map->info.extent.depth == 1);
  LbPlacement placement;
  g_autoptr (LbImage) placed = lb_place_map (map, &grid, &placement, error);
  if (placed == NULL)
    return NULL;

  /* A map that was exported with the pixel size that is typed in is no news. */
  placement.spacing_ignored &= self->spacing[0] == 0;
  g_autofree char *warning = lb_placement_describe (&placement, name);
  if (warning != NULL)
    lb_job_warn (job, "%s", warning);
  return self->is_film ? lb_image_slices_as_time_points (placed) : g_steal_pointer (&placed);
}

/* The one number that all of @maps hold, background strokes included; 0 for none or several. */
static LbLabel
find_only_value (GPtrArray *maps)
{
  LbLabel only = 0;
  for (guint t = 0; t < maps->len; t++)
    if (!lb_map_is_blank (maps->pdata[t]))
      {
        LbLabel here = lb_labels_only_value (maps->pdata[t]);
        if (here == 0 || (only != 0 && here != only))
          return 0;
        only = here;
      }
  return only;
}

/* Whether a file whose one value besides 0 is @only is a plain mask, and so marks object 1. */
static gboolean
is_plain_mask (LbLabel only, const LbImageInfo *info, LbMapRole role, LbImportFlags flags)
{
  if (role == LB_ROLE_INIT)
    return only > 1;
  if (info->display.is_indexed || (flags & LB_IMPORT_AS_SAVED))
    return FALSE;
  if (role == LB_ROLE_SEEDS)
    return only == LB_LABEL_BACKGROUND;
  return only == (info->type == LB_SAMPLE_UINT8 ? G_MAXUINT8 : G_MAXUINT16);
}

static int
count_usable (const LbSegmentation *self, int n_time_points, LbMapRole role, const char *name,
              LbJob *job, GError **error)
{
  if (n_time_points == 1 || n_time_points == self->n_time_points)
    return n_time_points;
  if (role == LB_ROLE_LABELS)
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("It is not the size of the image: it has %d time points, not %d"),
                    n_time_points, self->n_time_points);

  lb_job_warn (job, _ ("“%s” has %d time points and the image %d, so only its first is used."),
               name, n_time_points, self->n_time_points);
  return 1;
}

static gboolean
fail_without_outlines (GError **error)
{
  return lb_fail (error, LB_ERROR_INVALID,
                  _ ("A whole slide takes only finished outlines, such as GeoJSON. Anything else "
                     "needs a region"));
}

static LbImport *
convert (LbSegmentation *self, LbImage *map, const char *name, LbMapRole role, LbImportFlags flags,
         LbJob *job, GError **error)
{
  if (self->footprints != NULL)
    {
      fail_without_outlines (error);
      return NULL;
    }
  if (flags & LB_IMPORT_AS_SAVED)
    take_on_shape (self, &map->info);

  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (LbImage) placed = place (self, map, name, job, error);
  int count = placed ? count_usable (self, placed->info.n_time_points, role, name, job, error) : 0;
  if (count == 0)
    return NULL;

  g_autoptr (LbImport) import = g_new (LbImport, 1);
  *import = (LbImport){ g_ptr_array_new_with_free_func ((GDestroyNotify) lb_tile_map_unref),
                        placed->info.geometry, lb_object_list_new () };
  for (int t = 0; t < count; t++)
    {
      g_autoptr (LbImage) one = lb_image_select_time_point (placed, t);
      LbTileMap *tiles = role == LB_ROLE_SEEDS ? lb_strokes_from_image (one, FALSE, error)
                                               : lb_labels_from_image (one, error);
      if (tiles == NULL)
        return NULL;
      g_ptr_array_add (import->labels, tiles);
    }

  /* That is a matter of the whole file: one time point may well have background strokes alone. */
  LbLabel only = find_only_value (import->labels);
  for (int t = 0; t < count && is_plain_mask (only, &map->info, role, flags); t++)
    lb_map_replace_one (import->labels->pdata[t], only, 1);
  return lb_memory_check_since (mark, error) ? g_steal_pointer (&import) : NULL;
}

static const char *
name_role (LbMapRole role)
{
  return (const char *[]){ "seeds", "init", "labels" }[role];
}

static LbImport *
convert_named (LbSegmentation *self, LbImage *map, const char *name, LbMapRole role,
               LbImportFlags flags, LbJob *job, GError **error)
{
  LbImport *import = convert (self, map, name, role, flags, job, error);
  if (import == NULL)
    g_prefix_error (error, _ ("Could not use “%s”: "), name);
  return import;
}

LbImport *
lb_segmentation_convert_map (LbSegmentation *self, LbImage *map, LbMapRole role,
                             LbImportFlags flags, LbJob *job, GError **error)
{
  return convert_named (self, map, name_role (role), role, flags, job, error);
}

static LbImport *
read_objects (const LbSegmentation *self, const char *path, LbJob *job, GError **error)
{
  LbImageInfo grid = describe_grid (self, TRUE);
  if (self->portion.scale == 0)
    return lb_import_objects (path, &grid, self->source_path, job, error);

  /* Outlines are in the whole image's coordinates, where a slide has no room for a map. */
  grid.extent.width = self->whole.extent.width;
  grid.extent.height = self->whole.extent.height;
  grid.geometry = self->is_film ? grid.geometry : self->whole.geometry;
  gboolean is_vast = lb_extent_count (grid.extent) > LB_LARGE_PIXELS && grid.extent.depth == 1
                     && grid.n_time_points == 1;
  g_autoptr (LbImport) import =
      (is_vast || self->footprints ? lb_import_footprints : lb_import_objects) (
          path, &grid, self->source_path, job, error);
  return import && (self->footprints || lb_import_crop (import, self->portion, error))
             ? g_steal_pointer (&import)
             : NULL;
}

LbImport *
lb_segmentation_read_map (LbSegmentation *self, const char *path, LbMapRole role,
                          LbImportFlags flags, LbJob *job, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  gboolean has_objects = lb_is_object_file (path);
  if (self->footprints != NULL && (!has_objects || role != LB_ROLE_LABELS))
    {
      fail_without_outlines (error);
      g_prefix_error (error, _ ("Could not use “%s”: "), name);
      return NULL;
    }
  if (has_objects)
    return read_objects (self, path, job, error);

  g_autoptr (LbImage) map = lb_read_labels (path, NULL, job, error);
  return map ? convert_named (self, map, name, role, flags, job, error) : NULL;
}

static void
merge_map (LbTimePoint *time_point, LbTileMap *map, LbMapRole role, const GArray *locked)
{
  if (locked != NULL)
    lb_map_replace (map, locked, 0);
  if (role == LB_ROLE_LABELS)
    {
      g_autoptr (LbTileMap) labels = lb_tile_map_copy (time_point->maps[LB_MAP_LABELS]);
      lb_map_overlay (labels, map, NULL);
      if (locked != NULL)
        lb_map_overlay (labels, time_point->maps[LB_MAP_LABELS], locked);
      lb_time_point_adopt (time_point, labels);
      return;
    }

  lb_map_overlay (
      lb_time_point_edit (time_point, role == LB_ROLE_INIT ? LB_MAP_START : LB_MAP_STROKES), map,
      NULL);
  if (role == LB_ROLE_SEEDS)
    lb_time_point_note_agreement (time_point);
  lb_time_point_ask_correction (time_point, (LbBox){ 0 });
}

static void
merge_objects (LbSegmentation *self, const GArray *objects, LbLabel offset)
{
  for (guint i = 0; i < objects->len; i++)
    {
      const LbObjectInfo *from = &g_array_index (objects, LbObjectInfo, i);
      LbObjectInfo *object = lb_object_list_edit (self->objects, from->label + offset);
      if (object->locked)
        continue;

      /* What the file does not say stays as it is. */
      if (from->name != NULL)
        lb_object_info_set_name (object, from->name);
      if (from->class_name != NULL)
        lb_object_info_set_class (object, from->class_name);
      if (from->parent != 0)
        object->parent = from->parent + offset;
      if (from->end != 0)
        object->end = from->end;
      if (from->color != lb_palette_color (from->label))
        object->color = from->color;
    }
}

static LbLabel
find_last_label (const LbImport *import)
{
  GArray *objects = import->objects;
  LbLabel last =
      objects->len > 0 ? g_array_index (objects, LbObjectInfo, objects->len - 1).label : 0;
  for (guint t = 0; t < import->labels->len; t++)
    {
      LbLabel here = lb_labels_max (import->labels->pdata[t]);
      last = MAX (last, here);
    }
  return last;
}

static gboolean
merge_footprints (LbSegmentation *self, const GPtrArray *footprints, LbLabel offset, GError **error)
{
  g_autoptr (GPtrArray) more = lb_footprints_new ();
  for (guint i = 0; i < footprints->len; i++)
    {
      const LbFootprint *one = footprints->pdata[i];
      if (!lb_object_list_edit (self->objects, one->label + offset)->locked)
        lb_footprints_append (more, offset > 0 ? lb_footprint_relabel (one, one->label + offset)
                                               : lb_footprint_ref (one));
    }
  g_autoptr (GPtrArray) old = lb_segmentation_gather (self, error);
  g_autoptr (GPtrArray) all = old ? lb_footprints_merge (old, more) : NULL;
  return all != NULL && lb_segmentation_set_footprints (self, all, error);
}

gboolean
lb_segmentation_merge (LbSegmentation *self, const LbImport *import, LbMapRole role,
                       LbImportFlags flags, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  int count = (int) import->labels->len, first = count == 1 ? self->settings.time_point : 0;
  g_assert (count <= 1 || count == self->n_time_points);
  int n_filled = import->footprints ? import->footprints->len > 0 : count;
  for (int t = 0; (flags & LB_IMPORT_REPLACE) && t < n_filled; t++)
    lb_segmentation_clear (self, first + t);

  GArray *objects = self->objects;
  LbLabel offset = (flags & LB_IMPORT_RENUMBER) && n_filled > 0 && objects->len > 0
                       ? g_array_index (objects, LbObjectInfo, objects->len - 1).label
                       : 0;
  if (offset > 0 && find_last_label (import) >= LB_LABEL_BACKGROUND - offset)
    return lb_fail (error, LB_ERROR_TOO_LARGE,
                    _ ("The objects’ numbers are too large to add more"));

  g_autoptr (GArray) locked = lb_segmentation_list_locked (self, FALSE);
  merge_objects (self, import->objects, offset);
  if (import->footprints != NULL && !merge_footprints (self, import->footprints, offset, error))
    return FALSE;
  for (int t = 0; t < count; t++)
    if (!lb_map_is_blank (import->labels->pdata[t]))
      {
        g_autoptr (LbTileMap) map = lb_tile_map_copy (import->labels->pdata[t]);
        lb_map_shift_labels (map, offset);
        lb_segmentation_list_objects (self, map);
        merge_map (lb_segmentation_edit_time_point (self, first + t), map, role, locked);
      }
  return lb_memory_check_since (mark, error);
}

gboolean
lb_segmentation_finish_import (LbSegmentation *self, LbSegmentation *changed, LbImport *import,
                               LbMapRole role, LbImportFlags flags, GError **error)
{
  gboolean is_merged =
      import != NULL && lb_segmentation_merge (changed, import, role, flags, error);
  if (is_merged)
    lb_segmentation_take_over (self, changed);
  g_clear_pointer (&import, lb_import_free);
  lb_segmentation_unref (changed);
  return is_merged;
}

/**
 * lb_segmentation_import:
 * @self: a segmentation
 * @map: object numbers, for the present time point or for all; it is placed by its geometry
 * @role: what they become
 * @flags: how they meet what is there
 * @job: (nullable): takes the warnings
 * @error: where to put a failure
 *
 * Import labels before the strokes that are to correct them.
 *
 * Returns: whether it worked
 */
gboolean
lb_segmentation_import (LbSegmentation *self, LbImage *map, LbMapRole role, LbImportFlags flags,
                        LbJob *job, GError **error)
{
  g_return_val_if_fail (self != NULL && map != NULL && (guint) role <= LB_ROLE_LABELS, FALSE);

  LbSegmentation *changed = lb_segmentation_copy (self);
  return lb_segmentation_finish_import (
      self, changed, lb_segmentation_convert_map (changed, map, role, flags, job, error), role,
      flags, error);
}

static LbSegmentation *
new_from_map (LbImage *labels, const char *name, LbJob *job, GError **error)
{
  g_autoptr (LbSegmentation) self = lb_segmentation_new_sized (&labels->info);
  g_autoptr (LbImport) import =
      convert_named (self, labels, name, LB_ROLE_LABELS, LB_IMPORT_AS_SAVED, job, error);
  return import && lb_segmentation_merge (self, import, LB_ROLE_LABELS, 0, error)
             ? g_steal_pointer (&self)
             : NULL;
}

/**
 * lb_segmentation_new_from_labels:
 * @labels: object numbers
 * @job: (nullable): takes the warnings
 * @error: where to put a failure
 *
 * Returns: (transfer full): a segmentation with no image, to measure or to save
 */
LbSegmentation *
lb_segmentation_new_from_labels (LbImage *labels, LbJob *job, GError **error)
{
  g_return_val_if_fail (labels != NULL, NULL);
  return new_from_map (labels, name_role (LB_ROLE_LABELS), job, error);
}

LbSegmentation *
lb_segmentation_read_labels (const char *path, LbJob *job, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  if (!lb_is_object_file (path))
    {
      g_autoptr (LbImage) labels = lb_read_labels (path, NULL, job, error);
      return labels ? new_from_map (labels, name, job, error) : NULL;
    }

  g_autoptr (LbImport) import = lb_import_objects (path, NULL, NULL, job, error);
  if (import != NULL && import->labels->len == 0)
    lb_fail (error, LB_ERROR_INVALID,
             _ ("“%s” has names and colors alone; give the labels that they belong to"), name);
  if (import == NULL || import->labels->len == 0)
    return NULL;

  LbImageInfo info =
      lb_image_info (((LbTileMap *) import->labels->pdata[0])->extent, 1, LB_SAMPLE_UINT8);
  info.n_time_points = (int) import->labels->len;
  info.geometry = import->geometry;
  g_autoptr (LbSegmentation) self = lb_segmentation_new_sized (&info);
  return lb_segmentation_merge (self, import, LB_ROLE_LABELS, 0, error) ? g_steal_pointer (&self)
                                                                        : NULL;
}
