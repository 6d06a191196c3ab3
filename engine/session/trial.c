#include "session/trial.h"

#include "analysis/maps.h"
#include "analysis/outline.h"
#include "session/document-private.h"

static gboolean
is_marked (const LbTileMap *map, LbSlicePoint point)
{
  return point.u >= 0 && point.v >= 0 && point.u < map->extent.width && point.v < map->extent.height
         && lb_tile_map_get (map, (int) point.u, (int) point.v, 0).label != 0;
}

LbTrial *
lb_trial_new (LbDocument *document, LbSlicePoint point, double radius)
{
  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (document);
  g_autoptr (GArray) spared = lb_segmentation_list_locked (segmentation, TRUE);
  LbLabel label = lb_document_get_brush_label (document);
  if (lb_labels_contain (spared, label) || is_marked (lb_document_get_labels (document), point)
      || is_marked (lb_document_get_strokes (document), point))
    return NULL;

  LbTimePoint *time_point =
      lb_segmentation_edit_time_point (segmentation, segmentation->settings.time_point);
  LbBrush brush = { .map = lb_time_point_edit (time_point, LB_MAP_STROKES),
                    .slice = { LB_AXIS_Z },
                    .value = label,
                    .spacing = document->image->info.geometry.spacing,
                    .spared = spared };
  lb_brush_line (&brush, point, radius, point, radius);
  if (lb_box_is_empty (brush.changed))
    return NULL;

  lb_object_list_edit (segmentation->objects, label);
  lb_time_point_ask_correction (time_point, (LbBox){ 0 });
  return g_memdup2 (&(LbTrial){ g_steal_pointer (&segmentation), label }, sizeof (LbTrial));
}

void
lb_trial_free (LbTrial *self)
{
  g_clear_pointer (&self->segmentation, lb_segmentation_unref);
  g_clear_pointer (&self->gained, lb_tile_map_unref);
  g_clear_pointer (&self->rings, g_ptr_array_unref);
  g_free (self);
}

static LbTileMap *
find_gained (const LbTileMap *before, const LbTileMap *after, LbLabel label)
{
  LbTileMap *gained = lb_tile_map_new_labels (after->extent);
  for (int i = 0; i < after->n_tiles; i++)
    {
      const LbCell *was = before->tiles[i], *is = after->tiles[i];
      for (int c = 0; is != NULL && is != was && c < LB_TILE_CELLS; c++)
        if (is[c].label == label && (was == NULL || was[c].label != label))
          lb_tile_map_edit (gained, i)[c].label = label;
    }
  return gained;
}

static void
add_rings (GPtrArray *rings, const LbPolygon *polygon)
{
  for (guint r = 0; r < polygon->rings->len; r++)
    {
      const GArray *corners = polygon->rings->pdata[r];
      GArray *ring = g_array_sized_new (FALSE, FALSE, sizeof (LbSlicePoint), corners->len);
      for (guint i = 0; i < corners->len; i++)
        {
          LbCorner corner = g_array_index (corners, LbCorner, i);
          g_array_append_vals (ring, &(LbSlicePoint){ corner.x, corner.y }, 1);
        }
      g_ptr_array_add (rings, ring);
    }
}

gpointer
lb_trial_run (LbJob *job, gpointer data, GError **error)
{
  LbTrial *self = data;
  g_autoptr (LbSegmentation) segmentation = g_steal_pointer (&self->segmentation);
  int time_point = segmentation->settings.time_point;
  g_autoptr (LbTileMap) before =
      lb_tile_map_ref (lb_segmentation_labels_at (segmentation, time_point));
  if (!lb_segmentation_solve (segmentation, job, error))
    return NULL;

  self->gained =
      find_gained (before, lb_segmentation_labels_at (segmentation, time_point), self->label);
  self->rings = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (GPtrArray) regions = lb_regions_from_labels (self->gained);
  if (regions->len == 0)
    return self;

  g_autoptr (GPtrArray) polygons = lb_region_try_outline (regions->pdata[0], error);
  for (guint i = 0; polygons != NULL && i < polygons->len; i++)
    add_rings (self->rings, polygons->pdata[i]);
  return polygons != NULL ? self : NULL;
}

gboolean
lb_trial_covers (const LbTrial *self, LbSlicePoint point)
{
  return is_marked (self->gained, point);
}
