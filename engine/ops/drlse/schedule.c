#include "ops/drlse/schedule.h"

#include <math.h>

/* Sorting goes through the span of tiles that the list covers, unless that is this much longer. */
#define SORTED_SPAN 32

/* Marks the part of @box in the tile at @x and @y as moved. The CPU's words are columns, with a bit
 * to each pair of rows. */
static void
mark_columns (int *words, DrlseLayout layout, LbBox box, int x, int y)
{
  LbBox tile = { x * layout.tile_width, y * layout.tile_height, 0,
                 layout.tile_width,     layout.tile_height,     1 };
  box = lb_box_intersect (box, tile);
  int top = (box.y - tile.y) / 2, bottom = (box.y - tile.y + box.height - 1) / 2;
  for (int i = (box.x - tile.x) / 2; i <= (box.x - tile.x + box.width - 1) / 2; i++)
    words[i] |= (int) ((2u << bottom) - (1u << top));
}

/* Unless it @marks_columns, whole tiles are woken. */
static void
wake_box (int *schedule, DrlsePass pass, gboolean marks_columns, LbBox box)
{
  DrlseLayout layout = pass.layout;
  for (int z = box.z / layout.tile_depth; z <= (box.z + box.depth - 1) / layout.tile_depth; z++)
    for (int y = box.y / layout.tile_height; y <= (box.y + box.height - 1) / layout.tile_height;
         y++)
      for (int x = box.x / layout.tile_width; x <= (box.x + box.width - 1) / layout.tile_width; x++)
        {
          gsize tile = ((gsize) z * layout.tiles_y + y) * layout.tiles_x + x;
          int *words = schedule + DRLSE_MOVED (layout, pass.phase) + tile * layout.marks;
          schedule[DRLSE_ORDERS (layout, pass.phase) + tile] = DRLSE_EVOLVE;
          if (marks_columns)
            mark_columns (words, layout, box, x, y);
          else
            memset (words, 0xff, layout.marks * sizeof *words);
        }
}

/* The box around the cells of a tile that differ from the fill. */
static LbBox
find_content (const LbTileMap *phi, int index)
{
  LbBox box = lb_tile_map_tile_box (phi, index), content = { 0 };
  for (int y = 0; y < box.height; y++)
    {
      const LbCell *row = phi->tiles[index] + y * LB_TILE_SIDE;
      int first = 0, end = box.width;
      while (first < end && row[first].label == phi->fill.label)
        first++;
      while (first < end && row[end - 1].label == phi->fill.label)
        end--;
      if (first < end)
        content =
            lb_box_union (content, (LbBox){ box.x + first, box.y + y, box.z, end - first, 1, 1 });
    }
  return content;
}

void
lb_drlse_schedule_start (int *schedule, DrlsePass pass, gboolean is_for_cpu, const LbTileMap *phi)
{
  DrlseLayout layout = pass.layout;
  LbExtent extent = { layout.width, layout.height, layout.depth };
  /* A GPU steps a tile once in less time than the host takes to look at it. */
  gboolean is_fine = is_for_cpu && layout.marks > 0;
  memset (schedule, 0, DRLSE_SCHEDULE_SIZE (layout) * sizeof *schedule);
  if (phi == NULL || fabsf (phi->fill.value) < pass.forces.epsilon)
    wake_box (schedule, pass, is_fine, lb_box_whole (extent));
  else
    for (int i = 0; i < phi->n_tiles; i++)
      if (phi->tiles[i] != NULL)
        {
          LbBox box = is_fine ? find_content (phi, i) : lb_tile_map_tile_box (phi, i);
          if (!lb_box_is_empty (box))
            wake_box (schedule, pass, is_fine, lb_box_grow (box, layout.halo, extent));
        }

  for (int i = 0; i < layout.tiles; i++)
    if (schedule[DRLSE_ORDERS (layout, pass.phase) + i] != 0)
      schedule[DRLSE_LIST (layout, pass.phase) + schedule[DRLSE_COUNT (pass.phase)]++] = i;
}

int
lb_drlse_schedule_sort (int *schedule, DrlsePass pass)
{
  int *list = schedule + DRLSE_LIST (pass.layout, pass.phase),
      count = schedule[DRLSE_COUNT (pass.phase)];
  const int *orders = schedule + DRLSE_ORDERS (pass.layout, pass.phase);
  int first = pass.layout.tiles, last = -1;
  for (int slot = 0; slot < count; slot++)
    {
      first = MIN (first, list[slot]);
      last = MAX (last, list[slot]);
    }
  for (int tile = first, slot = 0; tile <= last && last - first < SORTED_SPAN * count; tile++)
    {
      list[slot] = tile;
      slot += orders[tile] != 0;
    }
  return count;
}
