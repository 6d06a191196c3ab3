/* Makes each connected stroke an object. */
#include "core/labels.h"

typedef struct
{
  int x, y, z;
} Voxel;

static const LbCell *
cell_at (const LbTileMap *map, int x, int y, int z)
{
  const LbCell *tile = map->tiles[lb_tile_map_index (map, x, y, z)];
  return tile ? &tile[y % LB_TILE_SIDE * LB_TILE_SIDE + x % LB_TILE_SIDE] : NULL;
}

/* The first x from @at on, and before @end, whose label is not @label. */
static int
end_of_run (const LbTileMap *map, Voxel at, int end, LbLabel label)
{
  while (at.x < end)
    {
      const LbCell *cell = cell_at (map, at.x, at.y, at.z);
      int tile_end = MIN (end, (at.x / LB_TILE_SIDE + 1) * LB_TILE_SIDE);
      if (cell == NULL && label == 0)
        at.x = tile_end;
      for (; at.x < tile_end; at.x++, cell++)
        if (cell == NULL || cell->label != label)
          return at.x;
    }
  return end;
}

static void
paint_run (LbTileMap *map, Voxel at, int end, LbLabel label)
{
  while (at.x < end)
    {
      LbCell *row = lb_tile_map_edit (map, lb_tile_map_index (map, at.x, at.y, at.z))
                    + at.y % LB_TILE_SIDE * LB_TILE_SIDE;
      for (int tile_end = MIN (end, (at.x / LB_TILE_SIDE + 1) * LB_TILE_SIDE); at.x < tile_end;
           at.x++)
        row[at.x % LB_TILE_SIDE].label = label;
    }
}

static LbLabel
label_at (const LbTileMap *map, Voxel at)
{
  return lb_tile_map_get (map, at.x, at.y, at.z).label;
}

/* Numbers the stroke that holds @seed, run by run. What is still 0 in @split is yet to visit. */
static void
flood_stroke (const LbTileMap *strokes, LbTileMap *split, Voxel seed, LbLabel number, GArray *stack)
{
  LbLabel own = label_at (strokes, seed);
  LbMemoryMark mark = lb_memory_mark ();
  g_array_set_size (stack, 0);
  g_array_append_val (stack, seed);
  /* Once writes are lost, what has been visited is unknown. */
  while (stack->len > 0 && lb_memory_mark () == mark)
    {
      Voxel at = g_array_index (stack, Voxel, stack->len - 1);
      g_array_set_size (stack, stack->len - 1);
      if (label_at (split, at) != 0)
        continue;
      while (at.x > 0 && label_at (strokes, (Voxel){ at.x - 1, at.y, at.z }) == own)
        at.x--;
      int end = end_of_run (strokes, at, strokes->extent.width, own);
      paint_run (split, at, end, number);

      LbBox near = lb_box_grow ((LbBox){ at.x, at.y, at.z, end - at.x, 1, 1 }, 1, strokes->extent);
      for (int z = near.z; z < near.z + near.depth; z++)
        for (int y = near.y; y < near.y + near.height; y++)
          for (Voxel next = { near.x, y, z }; next.x < near.x + near.width;)
            {
              LbLabel label = label_at (strokes, next);
              if (label == own && label_at (split, next) == 0)
                g_array_append_val (stack, next);
              next.x = end_of_run (strokes, next, near.x + near.width, label);
            }
    }
}

/* Whether the row @y of slice @z crosses any tile. */
static gboolean
has_tiles (const LbTileMap *map, int y, int z)
{
  for (int x = 0; x < map->extent.width; x += LB_TILE_SIDE)
    if (map->tiles[lb_tile_map_index (map, x, y, z)] != NULL)
      return TRUE;
  return FALSE;
}

LbTileMap *
lb_labels_split (const LbTileMap *strokes)
{
  LbTileMap *split = lb_tile_map_new_labels (strokes->extent);
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Voxel));
  LbLabel count = 0;
  for (int z = 0; z < strokes->extent.depth; z++)
    for (int top = 0; top < strokes->extent.height; top += LB_TILE_SIDE)
      for (int y = top, bottom = has_tiles (strokes, top, z)
                                     ? MIN (top + LB_TILE_SIDE, strokes->extent.height)
                                     : top;
           y < bottom; y++)
        for (Voxel at = { 0, y, z }; at.x < strokes->extent.width;)
          {
            LbLabel label = label_at (strokes, at);
            int end = end_of_run (strokes, at, strokes->extent.width, label);
            if (label == LB_LABEL_BACKGROUND)
              paint_run (split, at, end, label);
            else if (label != 0 && label_at (split, at) == 0)
              flood_stroke (strokes, split, at, ++count, stack);
            at.x = end;
          }
  return split;
}
