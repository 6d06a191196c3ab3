#include "segmentation/segmentation.h"

#include "analysis/maps.h"

LbSegmentation *
lb_segmentation_new (LbExtent extent, int n_time_points)
{
  g_autoptr (LbTimePoint) blank = lb_time_point_new (extent);
  LbSegmentation *self = g_atomic_rc_box_new (LbSegmentation);
  *self = (LbSegmentation){ extent, n_time_points, g_new (LbTimePoint *, n_time_points),
                            lb_object_list_new () };
  self->filters = g_ptr_array_new_with_free_func (g_object_unref);
  for (int i = 0; i < n_time_points; i++)
    self->time_points[i] = lb_time_point_ref (blank);
  return self;
}

LbSegmentation *
lb_segmentation_copy (const LbSegmentation *self)
{
  LbSegmentation *copy = g_atomic_rc_box_dup (sizeof *self, (gpointer) self);
  copy->time_points = g_new (LbTimePoint *, self->n_time_points);
  for (int i = 0; i < self->n_time_points; i++)
    copy->time_points[i] = lb_time_point_ref (self->time_points[i]);
  copy->objects = lb_object_list_copy (self->objects);
  g_ptr_array_ref (copy->filters);
  if (copy->filtered != NULL)
    lb_image_ref (copy->filtered);
  return copy;
}

LbSegmentation *
lb_segmentation_ref (LbSegmentation *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_work (gpointer data)
{
  LbSegmentation *self = data;
  for (int i = 0; i < self->n_time_points; i++)
    lb_time_point_unref (self->time_points[i]);
  g_free (self->time_points);
  g_array_unref (self->objects);
  g_ptr_array_unref (self->filters);
  g_clear_pointer (&self->filtered, lb_image_unref);
}

void
lb_segmentation_unref (LbSegmentation *self)
{
  g_atomic_rc_box_release_full (self, clear_work);
}

LbTimePoint *
lb_segmentation_edit_time_point (LbSegmentation *self, int index)
{
  g_autoptr (LbTimePoint) old = self->time_points[index];
  return self->time_points[index] = lb_time_point_copy (old);
}

static gpointer
ref_filter (gconstpointer filter, gpointer data)
{
  return g_object_ref ((gpointer) filter);
}

void
lb_segmentation_set_filtered (LbSegmentation *self, LbImage *image, LbOperation *filter)
{
  g_autoptr (GPtrArray) before = self->filters;
  g_clear_pointer (&self->filtered, lb_image_unref);
  self->filters = g_ptr_array_new_with_free_func (g_object_unref);
  if (image == NULL)
    return;

  self->filtered = lb_image_ref (image);
  g_ptr_array_extend (self->filters, before, ref_filter, NULL);
  g_ptr_array_add (self->filters, g_object_ref (filter));
}

LbSegmentation *
lb_segmentation_with_film (const LbSegmentation *self, gboolean is_film)
{
  int count = self->extent.depth * self->n_time_points;
  LbExtent extent = { self->extent.width, self->extent.height, is_film ? 1 : count };
  LbSegmentation *turned = lb_segmentation_new (extent, is_film ? count : 1);
  turned->is_film = is_film;
  turned->filtered = self->filtered ? lb_image_ref (self->filtered) : NULL;
  g_ptr_array_extend (turned->filters, self->filters, ref_filter, NULL);
  memcpy (turned->spacing, self->spacing, sizeof self->spacing);
  memcpy (turned->unit, self->unit, sizeof self->unit);
  g_array_unref (turned->objects);
  turned->objects = lb_object_list_copy (self->objects);

  /* The labels are all that can be trusted afterwards: no model made them in this shape. */
  for (int t = 0; t < turned->n_time_points; t++)
    {
      LbTimePoint *sheet = lb_segmentation_edit_time_point (turned, t);
      g_autoptr (LbTileMap) strokes = lb_tile_map_new_labels (extent);
      g_autoptr (LbTileMap) labels = lb_tile_map_new_labels (extent);
      for (int z = 0; z < extent.depth; z++)
        {
          const LbTimePoint *from = self->time_points[self->is_film ? t + z : 0];
          int from_z = self->is_film ? 0 : t + z;
          lb_map_share_slices (strokes, z, from->maps[LB_MAP_STROKES], from_z, 1);
          lb_map_share_slices (labels, z, from->maps[LB_MAP_LABELS], from_z, 1);
        }
      lb_time_point_adopt (sheet, labels);
      lb_time_point_set (sheet, LB_MAP_STROKES, strokes);
      lb_time_point_set (sheet, LB_MAP_SOLVED_STROKES, strokes);
      lb_time_point_set (sheet, LB_MAP_BASE_SOLVED_STROKES, strokes);
    }
  return turned;
}

LbGeometry
lb_segmentation_geometry (const LbSegmentation *self, const LbGeometry *source)
{
  LbGeometry geometry = *source;
  if (self->spacing[0] > 0)
    {
      memcpy (geometry.spacing, self->spacing, sizeof self->spacing);
      memcpy (geometry.unit, self->unit, sizeof self->unit);
    }
  return geometry;
}

void
lb_segmentation_override_spacing (LbSegmentation *self, const LbGeometry *source,
                                  const double spacing[3], const char *unit)
{
  if (spacing[0] == 0 && unit == NULL)
    return;

  LbGeometry before = lb_segmentation_geometry (self, source);
  for (int axis = 0; axis < 3; axis++)
    self->spacing[axis] = spacing[axis] > 0 ? spacing[axis] : before.spacing[axis];
  g_strlcpy (self->unit, unit ? unit : before.unit, sizeof self->unit);
}

LbImage *
lb_segmentation_view (const LbSegmentation *self, LbImage *image)
{
  LbImageInfo info = image->info;
  info.extent = self->extent;
  info.n_time_points = self->n_time_points;
  info.geometry = lb_segmentation_geometry (self, &image->info.geometry);
  return lb_image_wrap (&info, image->bytes);
}

static gsize
sheet_bytes_beyond (const LbTimePoint *self, const LbTimePoint *other)
{
  gsize bytes = 0;
  for (LbMap map = 0; self != other && map < LB_N_MAPS; map++)
    {
      gboolean is_shared = FALSE;
      for (LbMap twin = 0; twin < LB_N_MAPS; twin++)
        is_shared |= (twin < map && self->maps[twin] == self->maps[map])
                     || (other != NULL && other->maps[twin] == self->maps[map]);
      if (!is_shared)
        bytes += lb_map_bytes_beyond (self->maps[map], other ? other->maps[map] : NULL);
    }
  return bytes;
}

gsize
lb_segmentation_bytes_beyond (const LbSegmentation *self, const LbSegmentation *other)
{
  gsize bytes = sizeof *self + self->n_time_points * sizeof (LbTimePoint *)
                + self->objects->len * sizeof (LbObjectInfo);
  if (self->filtered != NULL && self->filtered != other->filtered)
    bytes += g_bytes_get_size (self->filtered->bytes);
  for (int i = 0; i < self->n_time_points; i++)
    bytes += sheet_bytes_beyond (self->time_points[i],
                                 i < other->n_time_points ? other->time_points[i] : NULL);
  return bytes;
}

void
lb_segmentation_list_objects (LbSegmentation *self, const LbTileMap *map)
{
  g_autoptr (GArray) labels = lb_map_list_objects (map);
  for (guint i = 0; i < labels->len; i++)
    lb_object_list_edit (self->objects, g_array_index (labels, LbLabel, i));
}

GArray *
lb_segmentation_list_locked (const LbSegmentation *self, gboolean hidden_too)
{
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  for (guint i = 0; i < self->objects->len; i++)
    {
      const LbObjectInfo *record = &g_array_index (self->objects, LbObjectInfo, i);
      if (record->locked || (hidden_too && record->hidden))
        g_array_append_val (labels, record->label);
    }
  return labels->len > 0 ? g_steal_pointer (&labels) : NULL;
}
