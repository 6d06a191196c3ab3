#include "ops/model.h"

static LbTileMap *
ref_map (LbTileMap *map)
{
  return map ? lb_tile_map_ref (map) : NULL;
}

void
lb_problem_copy (const LbProblem *from, LbProblem *to)
{
  *to = (LbProblem){ .image = lb_image_ref (from->image),
                     .strokes = ref_map (from->strokes),
                     .start = ref_map (from->start),
                     .accepted = ref_map (from->accepted),
                     .solved_strokes = ref_map (from->solved_strokes),
                     .accepted_phi = ref_map (from->accepted_phi),
                     .locked = from->locked ? g_array_ref (from->locked) : NULL,
                     .region = from->region,
                     .cache = from->cache ? g_object_ref (from->cache) : NULL };
}

void
lb_problem_clear (LbProblem *self)
{
  g_clear_pointer (&self->image, lb_image_unref);
  g_clear_pointer (&self->strokes, lb_tile_map_unref);
  g_clear_pointer (&self->start, lb_tile_map_unref);
  g_clear_pointer (&self->accepted, lb_tile_map_unref);
  g_clear_pointer (&self->solved_strokes, lb_tile_map_unref);
  g_clear_pointer (&self->accepted_phi, lb_tile_map_unref);
  g_clear_pointer (&self->locked, g_array_unref);
  g_clear_object (&self->cache);
}

static gboolean
holds_object (const LbTileMap *map)
{
  for (int i = 0; map != NULL && i < map->n_tiles; i++)
    for (int c = 0; map->tiles[i] != NULL && c < LB_TILE_CELLS; c++)
      if (map->tiles[i][c].label != 0 && map->tiles[i][c].label != LB_LABEL_BACKGROUND)
        return TRUE;
  return FALSE;
}

static gboolean
check_size (const LbProblem *self, const LbTileMap *map, GError **error)
{
  if (map == NULL || lb_extent_equal (map->extent, self->image->info.extent))
    return TRUE;

  g_autofree char *own = lb_extent_to_string (map->extent);
  g_autofree char *wanted = lb_extent_to_string (self->image->info.extent);
  return lb_fail (error, LB_ERROR_INVALID,
                  map == self->strokes
                      ? _ ("The size of the seeds is %s pixels, but the image’s is %s")
                      : _ ("The size of the first contour is %s pixels, but the image’s is %s"),
                  own, wanted);
}

gboolean
lb_problem_check (const LbProblem *self, GError **error)
{
  if (!check_size (self, self->strokes, error) || !check_size (self, self->start, error)
      || !check_size (self, self->accepted, error))
    return FALSE;
  if (holds_object (self->strokes) || holds_object (self->start) || holds_object (self->accepted))
    return TRUE;
  return lb_fail_without_object (error);
}

gboolean
lb_fail_without_object (GError **error)
{
  return lb_fail (
      error, LB_ERROR_INVALID,
      _ ("Nothing is painted as an object: paint a stroke inside one, or give a first contour"));
}
