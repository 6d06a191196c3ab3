#include "ops/drlse/first-contour.h"

#include "ops/drlse/growth.h"

static LbLabel
label_at (const LbTileMap *map, int tile, int cell)
{
  return map && map->tiles[tile] ? map->tiles[tile][cell].label : 0;
}

static gboolean
has_tile (const LbTileMap *map, int tile)
{
  return map != NULL && map->tiles[tile] != NULL;
}

static void
put (LbTileMap *map, int tile, int cell, LbLabel label)
{
  if (label_at (map, tile, cell) != label)
    lb_tile_map_edit (map, tile)[cell].label = label;
}

static LbLabel
new_stroke_at (const LbProblem *problem, int tile, int cell)
{
  LbLabel stroke = label_at (problem->strokes, tile, cell);
  return stroke != label_at (problem->solved_strokes, tile, cell) ? stroke : 0;
}

void
lb_first_contour_find_strokes (LbFirstContour *self, const LbProblem *problem)
{
  self->strokes = lb_tile_map_new_labels (problem->image->info.extent);
  for (int i = 0; i < self->strokes->n_tiles; i++)
    if (has_tile (problem->strokes, i))
      {
        lb_tile_map_take_tile (self->strokes, problem->strokes, i);
        for (int c = 0; c < LB_TILE_CELLS; c++)
          {
            LbLabel stroke = new_stroke_at (problem, i, c);
            put (self->strokes, i, c, stroke == LB_LABEL_BACKGROUND ? 0 : stroke);
          }
      }
}

/* The objects that a new stroke or the first contour belongs to, or that a new one erases from. */
static GHashTable *
find_concerned (const LbFirstContour *self, const LbProblem *problem, GError **error)
{
  g_autoptr (GHashTable) concerned = g_hash_table_new (NULL, NULL);
  LbLabel last = 0;
  for (int i = 0; i < self->moving->n_tiles; i++)
    for (int c = 0;
         (has_tile (self->moving, i) || has_tile (problem->strokes, i)) && c < LB_TILE_CELLS; c++)
      {
        gboolean erases = new_stroke_at (problem, i, c) == LB_LABEL_BACKGROUND;
        LbLabel label = label_at (erases ? problem->accepted : self->moving, i, c);
        if (label != 0 && label != last
            && g_hash_table_add (concerned, GUINT_TO_POINTER (last = label))
            && !lb_room_to_grow (g_hash_table_size (concerned), 2 * sizeof (gpointer), error))
          return NULL;
      }
  for (guint i = 0; problem->locked != NULL && i < problem->locked->len; i++)
    g_hash_table_remove (concerned, GUINT_TO_POINTER (g_array_index (problem->locked, LbLabel, i)));
  return g_steal_pointer (&concerned);
}

static gboolean
add_accepted (LbFirstContour *self, const LbProblem *problem, GError **error)
{
  g_autoptr (GHashTable) concerned = find_concerned (self, problem, error);
  if (concerned == NULL)
    return FALSE;
  self->kept = lb_tile_map_new_labels (self->moving->extent);
  self->walls = lb_tile_map_new_labels (self->moving->extent);
  LbLabel last = 0;
  gboolean moves = FALSE;
  for (int i = 0; i < self->moving->n_tiles; i++)
    for (int c = 0;
         (has_tile (problem->accepted, i) || has_tile (problem->strokes, i)) && c < LB_TILE_CELLS;
         c++)
      {
        LbLabel label = label_at (problem->accepted, i, c);
        if (label_at (problem->strokes, i, c) == LB_LABEL_BACKGROUND)
          {
            put (self->moving, i, c, 0);
            put (self->walls, i, c, 1);
          }
        else if (label != 0 && label_at (self->moving, i, c) == 0)
          {
            if (label != last)
              moves = g_hash_table_contains (concerned, GUINT_TO_POINTER (last = label));
            put (moves ? self->moving : self->kept, i, c, label);
            put (self->walls, i, c, !moves);
          }
      }
  return TRUE;
}

gboolean
lb_first_contour_complete (LbFirstContour *self, const LbProblem *problem, GError **error)
{
  self->moving = lb_tile_map_copy (self->strokes);
  for (int i = 0; i < self->moving->n_tiles; i++)
    if (!has_tile (self->moving, i))
      lb_tile_map_take_tile (self->moving, problem->start, i);
    else
      for (int c = 0; has_tile (problem->start, i) && c < LB_TILE_CELLS; c++)
        if (label_at (self->moving, i, c) == 0)
          put (self->moving, i, c, label_at (problem->start, i, c));

  return problem->accepted == NULL || add_accepted (self, problem, error);
}

void
lb_first_contour_clear (LbFirstContour *self)
{
  g_clear_pointer (&self->strokes, lb_tile_map_unref);
  g_clear_pointer (&self->moving, lb_tile_map_unref);
  g_clear_pointer (&self->kept, lb_tile_map_unref);
  g_clear_pointer (&self->walls, lb_tile_map_unref);
}

LbTileMap *
lb_phi_from_labels (const LbTileMap *labels, float height)
{
  LbTileMap *phi = lb_tile_map_new (labels->extent, (LbCell){ .value = -height });
  for (int i = 0; i < labels->n_tiles; i++)
    {
      LbCell *cells = has_tile (labels, i) ? lb_tile_map_edit (phi, i) : NULL;
      for (int c = 0; cells != NULL && c < LB_TILE_CELLS; c++)
        cells[c].value = labels->tiles[i][c].label != 0 ? height : -height;
    }
  return phi;
}

static void
copy_if_agrees (LbTileMap *phi, const LbTileMap *smooth, int x, int y, int z)
{
  if (x < 0 || y < 0 || x >= phi->extent.width || y >= phi->extent.height)
    return;
  LbCell cell = lb_tile_map_get (smooth, x, y, z);
  if ((cell.value > 0) == (lb_tile_map_get (phi, x, y, z).value > 0))
    lb_tile_map_set (phi, x, y, z, cell);
}

LbTileMap *
lb_phi_around_labels (const LbTileMap *labels, float height, const LbTileMap *smooth)
{
  LbTileMap *phi = lb_phi_from_labels (labels, height);
  for (int i = 0; smooth != NULL && i < labels->n_tiles; i++)
    {
      LbBox box = lb_tile_map_tile_box (labels, i);
      for (int c = 0; has_tile (labels, i) && c < LB_TILE_CELLS; c++)
        {
          int column = c % LB_TILE_SIDE, row = c / LB_TILE_SIDE;
          if (label_at (labels, i, c) == 0)
            continue;

          gboolean is_deep =
              column > 0 && row > 0 && column < LB_TILE_SIDE - 1 && row < LB_TILE_SIDE - 1
              && label_at (labels, i, c - 1) && label_at (labels, i, c + 1)
              && label_at (labels, i, c - LB_TILE_SIDE) && label_at (labels, i, c + LB_TILE_SIDE);
          int reach = is_deep ? 0 : 1;
          for (int dy = -reach; dy <= reach; dy++)
            for (int dx = -reach; dx <= reach; dx++)
              copy_if_agrees (phi, smooth, box.x + column + dx, box.y + row + dy, box.z);
        }
    }
  return phi;
}
