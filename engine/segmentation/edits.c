#include "segmentation/edits.h"

#include "analysis/maps.h"
#include "analysis/range-fill.h"
#include "analysis/region.h"
#include "analysis/threshold.h"
#include "core/labels.h"
#include "segmentation/slide.h"

gboolean
lb_segmentation_apply_filter (LbSegmentation *self, LbOperation *filter, LbJob *job, GError **error)
{
  LbImage *working = self->filtered ? self->filtered : self->source;
  if (working == NULL)
    return lb_fail_without_source (error);
  if (self->footprints != NULL)
    return lb_fail_on_slide (error);

  g_autoptr (LbImage) input = lb_segmentation_view (self, working);
  g_autoptr (LbImage) result = lb_job_run (job, filter, input, error);
  if (result == NULL)
    return FALSE;
  if (!lb_extent_equal (result->info.extent, self->extent))
    return lb_fail (error, LB_ERROR_INVALID, _ ("The result of “%s” is not an image to work on"),
                    lb_operation_get_name (filter));

  /* A pixel size that was typed in may be taken back later. */
  LbImageInfo info = result->info;
  info.geometry = self->info.geometry;
  g_autoptr (LbImage) filtered = lb_image_wrap (&info, result->bytes);
  lb_segmentation_set_filtered (self, filtered, filter);
  return TRUE;
}

void
lb_segmentation_relabel (LbSegmentation *self, const GArray *from, LbLabel into)
{
  LbObjectInfo *heir = into != 0 ? lb_object_list_edit (self->objects, into) : NULL;
  for (guint i = 0; heir != NULL && heir->end != 0 && i < from->len; i++)
    {
      const LbObjectInfo *merged =
          lb_object_list_find (self->objects, g_array_index (from, LbLabel, i));
      if (merged != NULL)
        heir->end = merged->end != 0 ? MAX (heir->end, merged->end) : 0;
    }
  if (self->footprints != NULL)
    lb_segmentation_relabel_footprints (self, from, into);
  lb_object_list_remove_all (self->objects, from);
  for (guint i = 0; i < self->objects->len; i++)
    {
      LbObjectInfo *object = &g_array_index (self->objects, LbObjectInfo, i);
      if (object->parent != 0 && lb_object_list_find (self->objects, object->parent) == NULL)
        object->parent = into != object->label ? into : 0;
    }
  for (int t = 0; t < self->n_time_points; t++)
    if (!lb_time_point_is_blank (self->time_points[t]))
      lb_time_point_relabel (lb_segmentation_edit_time_point (self, t), from, into);
}

void
lb_segmentation_add_objects (LbSegmentation *self, int time_point, const LbTileMap *found)
{
  g_autoptr (LbTileMap) labels = lb_tile_map_copy (lb_segmentation_labels_at (self, time_point));
  g_autoptr (LbTileMap) added = lb_map_select (found, labels, 0, FALSE);
  if (lb_map_renumber (added, lb_object_list_next_label (self->objects)) == 0)
    return;

  lb_map_overlay (labels, added, NULL);
  lb_time_point_adopt (lb_segmentation_edit_time_point (self, time_point), labels);
  lb_segmentation_list_objects (self, added);
}

void
lb_segmentation_clear (LbSegmentation *self, int time_point)
{
  g_autoptr (GArray) locked = lb_segmentation_list_locked (self, FALSE);
  if (self->footprints != NULL)
    lb_segmentation_clear_footprints (self);
  g_autoptr (LbTimePoint) old = self->time_points[time_point];
  self->time_points[time_point] = lb_time_point_new (self->extent);
  if (locked != NULL)
    {
      g_autoptr (LbTileMap) labels = lb_tile_map_new_labels (self->extent);
      lb_map_overlay (labels, old->maps[LB_MAP_LABELS], locked);
      lb_time_point_adopt (self->time_points[time_point], labels);
    }

  /* Other time points may still have the objects. */
  for (int t = 0; t < self->n_time_points; t++)
    if (t != time_point && !lb_time_point_is_blank (self->time_points[t]))
      return;
  for (guint i = self->objects->len; i-- > 0;)
    if (!g_array_index (self->objects, LbObjectInfo, i).locked)
      g_array_remove_index (self->objects, i);
}

void
lb_segmentation_adopt_drawn (LbSegmentation *self, int time_point, LbTileMap *labels)
{
  LbTimePoint *edited = lb_segmentation_edit_time_point (self, time_point);
  g_autoptr (LbTileMap) before = lb_tile_map_ref (edited->maps[LB_MAP_LABELS]);
  lb_time_point_adopt (edited, labels);
  if (self->n_time_points == 1)
    return;

  LbTileMap *drawn = lb_time_point_edit (edited, LB_MAP_DRAWN);
  for (int i = 0; i < labels->n_tiles; i++)
    for (int c = 0; before->tiles[i] != labels->tiles[i] && c < LB_TILE_CELLS; c++)
      {
        LbLabel was = before->tiles[i] ? before->tiles[i][c].label : 0;
        LbLabel is = labels->tiles[i] ? labels->tiles[i][c].label : 0;
        if (was != is)
          lb_tile_map_edit (drawn, i)[c].label = is != 0 ? is : was;
      }
}

static LbTileMap *
apply_edit (const LbTileMap *labels, const LbEditScope *scope, LbEdit edit, double amount)
{
  switch (edit)
    {
    case LB_EDIT_FILL_HOLES:
      return lb_labels_fill_holes (labels, scope);
    case LB_EDIT_DROP_SPECKS:
      return lb_labels_drop_specks (labels, scope, (guint64) amount);
    case LB_EDIT_GROW:
      return lb_labels_grow (labels, scope, amount);
    case LB_EDIT_SHRINK:
      return lb_labels_shrink (labels, scope, amount);
    case LB_EDIT_SMOOTH:
      return lb_labels_smooth (labels, scope, amount);
    case LB_EDIT_CLOSE:
      return lb_labels_close (labels, scope, amount);
    case LB_EDIT_OPEN:
      return lb_labels_open (labels, scope, amount);
    case LB_EDIT_KEEP_LARGEST:
      return lb_labels_keep_largest (labels, scope);
    case LB_EDIT_INTERPOLATE:
    default:
      return lb_labels_interpolate (labels, scope, (int) MIN (amount, 2));
    }
}

static gboolean
adopt_if_changed (LbSegmentation *self, LbTileMap *labels, GError **error)
{
  if (lb_map_equal (labels, lb_segmentation_labels_at (self, self->settings.time_point)))
    return lb_fail (error, LB_ERROR_INVALID, _ ("There was nothing to change"));
  lb_time_point_adopt (lb_segmentation_edit_time_point (self, self->settings.time_point), labels);
  return TRUE;
}

/* The pieces of the objects in @chosen, which keep to the pixels that those had. */
static LbTileMap *
find_pieces (const LbTileMap *chosen, const LbGeometry *geometry, GError **error)
{
  g_autoptr (LbTileMap) filled = lb_tile_map_new_labels (chosen->extent);
  lb_labels_paint_where (filled, chosen, TRUE, 1);
  g_autoptr (LbImage) mask = lb_labels_to_image (filled, geometry, error);
  LbThreshold threshold = { LB_POLARITY_BRIGHT, .has_level = TRUE, .level = 0.5, .min_pixels = 1 };
  LbTileMap *pieces = mask ? lb_threshold_blobs (mask, &threshold, NULL, error) : NULL;
  if (pieces != NULL)
    lb_labels_paint_where (pieces, chosen, FALSE, 0);
  return pieces;
}

/* The first piece stays the object. */
static gboolean
separate (LbSegmentation *self, LbTileMap *labels, LbLabel label, GError **error)
{
  LbGeometry geometry = lb_segmentation_geometry (self);
  g_autoptr (GArray) only = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  g_autoptr (LbTileMap) chosen = lb_tile_map_new_labels (self->extent);
  lb_map_overlay (chosen, labels, g_array_append_val (only, label));
  g_autoptr (LbTileMap) pieces = find_pieces (chosen, &geometry, error);
  if (pieces == NULL)
    return FALSE;

  LbLabel first = lb_object_list_next_label (self->objects);
  lb_map_replace_one (pieces, 1, 0);
  guint count = lb_map_renumber (pieces, first);
  lb_map_overlay (labels, pieces, NULL);
  for (guint i = 0; i < count; i++)
    lb_object_list_add_like (self->objects, first + i, label);
  return TRUE;
}

static gboolean
separate_all (LbSegmentation *self, const LbEditScope *scope, GError **error)
{
  g_autoptr (LbTileMap) labels =
      lb_tile_map_copy (lb_segmentation_labels_at (self, self->settings.time_point));
  g_autoptr (GArray) all = lb_map_list_objects (labels);
  const GArray *objects = scope->objects ? scope->objects : all;
  for (guint i = 0; i < objects->len; i++)
    if (!lb_labels_contain (scope->locked, g_array_index (objects, LbLabel, i))
        && !separate (self, labels, g_array_index (objects, LbLabel, i), error))
      return FALSE;
  return adopt_if_changed (self, labels, error);
}

static int
compare_falling_sizes (gconstpointer a, gconstpointer b)
{
  guint64 first = (*(LbRegion *const *) a)->pixels, second = (*(LbRegion *const *) b)->pixels;
  return (first < second) - (first > second);
}

static gboolean
split_all (LbSegmentation *self, const LbEditScope *scope, GError **error)
{
  g_autoptr (LbTileMap) labels =
      lb_tile_map_copy (lb_segmentation_labels_at (self, self->settings.time_point));
  g_autoptr (GPtrArray) objects = lb_regions_from_labels (labels);
  for (guint i = 0; i < objects->len; i++)
    {
      const LbRegion *object = objects->pdata[i];
      if (lb_labels_contain (scope->locked, object->label)
          || (scope->objects != NULL && !lb_labels_contain (scope->objects, object->label)))
        continue;

      g_autoptr (GPtrArray) pieces = lb_region_split (object, LB_TOUCH_CORNERS);
      g_ptr_array_sort (pieces, compare_falling_sizes);
      for (guint p = 1; p < pieces->len; p++)
        {
          LbLabel label = lb_object_list_next_label (self->objects);
          lb_region_paint (pieces->pdata[p], labels, label);
          lb_object_list_add_like (self->objects, label, object->label);
        }
    }
  return adopt_if_changed (self, labels, error);
}

gboolean
lb_segmentation_edit_labels (LbSegmentation *self, LbEdit edit, LbLabel label, double amount,
                             GError **error)
{
  g_assert (self->footprints == NULL);

  g_autoptr (GArray) locked = lb_segmentation_list_locked (self, FALSE);
  g_autoptr (GArray) objects = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  g_array_append_val (objects, label);

  LbGeometry geometry = lb_segmentation_geometry (self);
  LbEditScope scope = { label != 0 ? objects : NULL, locked, .spacing = geometry.spacing };
  if (edit == LB_EDIT_SEPARATE)
    return separate_all (self, &scope, error);
  if (edit == LB_EDIT_SPLIT)
    return split_all (self, &scope, error);
  g_autoptr (LbTileMap) labels = apply_edit (
      lb_segmentation_labels_at (self, self->settings.time_point), &scope, edit, amount);
  return adopt_if_changed (self, labels, error);
}

gboolean
lb_segmentation_cut (LbSegmentation *self, int axis, const LbCutPoint ends[2], GError **error)
{
  g_autoptr (GArray) locked = lb_segmentation_list_locked (self, TRUE);
  LbLabel first = lb_object_list_next_label (self->objects), next = first;
  g_autoptr (LbTileMap) labels =
      lb_labels_cut (lb_segmentation_labels_at (self, self->settings.time_point),
                     &(LbEditScope){ .locked = locked }, axis, ends, 2, &next);
  if (next == first)
    return lb_fail (error, LB_ERROR_INVALID, _ ("To cut an object, draw the line right across it"));

  const LbTileMap *before = lb_segmentation_labels_at (self, self->settings.time_point);
  g_autoptr (GPtrArray) regions = lb_regions_from_labels (labels);
  for (guint i = 0; i < regions->len; i++)
    {
      const LbRegion *piece = regions->pdata[i];
      LbRun run = lb_region_runs (piece)[0];
      if (lb_object_list_find (self->objects, piece->label) == NULL)
        lb_object_list_add_like (self->objects, piece->label,
                                 lb_tile_map_get (before, run.x, run.y, run.z).label);
    }
  lb_segmentation_adopt_drawn (self, self->settings.time_point, labels);
  return TRUE;
}

gboolean
lb_segmentation_fill_range (LbSegmentation *self, LbLabel label, LbRange range, LbBox box,
                            GError **error)
{
  int time_point = self->settings.time_point;
  g_autoptr (LbImage) image = lb_segmentation_working_image (self, time_point);
  if (image == NULL)
    return lb_fail_without_source (error);

  int channel = CLAMP (self->settings.channel, 0, image->info.channels - 1);
  g_autoptr (LbTileMap) labels = lb_tile_map_copy (lb_segmentation_labels_at (self, time_point));
  if (!lb_labels_fill_range (labels, image, channel, range,
                             lb_box_is_empty (box) ? lb_box_whole (self->extent) : box, label))
    return lb_fail (error, LB_ERROR_INVALID, _ ("No free pixel has a value in this range"));
  lb_object_list_edit (self->objects, label);
  lb_time_point_adopt (lb_segmentation_edit_time_point (self, time_point), labels);
  return TRUE;
}

void
lb_segmentation_keep_objects (LbSegmentation *self, const GArray *labels)
{
  g_autoptr (GHashTable) kept = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < labels->len; i++)
    g_hash_table_add (kept, GUINT_TO_POINTER (g_array_index (labels, LbLabel, i)));

  g_autoptr (GArray) others = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  for (guint i = 0; i < self->objects->len; i++)
    {
      LbLabel label = g_array_index (self->objects, LbObjectInfo, i).label;
      if (!g_hash_table_contains (kept, GUINT_TO_POINTER (label)))
        g_array_append_val (others, label);
    }
  if (others->len > 0)
    lb_segmentation_relabel (self, others, 0);
}
