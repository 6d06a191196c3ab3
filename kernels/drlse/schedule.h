/* Tiles, and the list of live ones that each pass draws up for the next without the host. */
#pragma once

#include "dialect.h"
#include "drlse/params.h"

/* A tile's place in the grid, and its pixels from first up to end. */
typedef struct
{
  int index;
  int column, row, layer;
  int first_x, first_y, first_z;
  int end_x, end_y, end_z;
} Tile;

/* Where a pass changed a tile: anywhere, and close enough to a side to matter beyond it. */
#define MOVED 1
#define MOVED_LEFT 2
#define MOVED_RIGHT 4
#define MOVED_TOP 8
#define MOVED_BOTTOM 16
#define MOVED_FRONT 32
#define MOVED_BACK 64

#define NEIGHBOURHOOD 27
#define ITSELF 13
#define NEIGHBOUR_X(neighbour) ((neighbour) % 3 - 1)
#define NEIGHBOUR_Y(neighbour) ((neighbour) / 3 % 3 - 1)
#define NEIGHBOUR_Z(neighbour) ((neighbour) / 9 - 1)

INLINE size_t
row_start (DrlseLayout layout, int y, int z)
{
  return DRLSE_LEAD + ((size_t) z * layout.height + y) * layout.pitch;
}

INLINE int
count_live_tiles (DrlsePass pass, GLOBAL const int *schedule)
{
  return pass.may_sleep ? schedule[DRLSE_COUNT (pass.phase)] : pass.layout.tiles;
}

INLINE Tile
find_tile (DrlseLayout layout, int index)
{
  Tile tile;
  tile.index = index;
  u32 line = (u32) tile.index / (u32) layout.tiles_x;
  tile.layer = layout.depth > 1 ? (int) (line / (u32) layout.tiles_y) : 0;
  tile.row = (int) line - tile.layer * layout.tiles_y;
  tile.column = tile.index - (int) line * layout.tiles_x;
  tile.first_x = tile.column * layout.tile_width;
  tile.first_y = tile.row * layout.tile_height;
  tile.first_z = tile.layer * layout.tile_depth;
  tile.end_x = min (tile.first_x + layout.tile_width, layout.width);
  tile.end_y = min (tile.first_y + layout.tile_height, layout.height);
  tile.end_z = min (tile.first_z + layout.tile_depth, layout.depth);
  return tile;
}

/* A slot beyond the count holds some old tile, so it may be read before the count has arrived. */
INLINE Tile
live_tile (DrlsePass pass, GLOBAL const int *schedule, int slot)
{
  return find_tile (pass.layout,
                    pass.may_sleep ? schedule[DRLSE_LIST (pass.layout, pass.phase) + slot] : slot);
}

INLINE int
must_evolve (DrlsePass pass, GLOBAL const int *schedule, Tile tile)
{
  return !pass.may_sleep
         || (schedule[DRLSE_ORDERS (pass.layout, pass.phase) + tile.index] & DRLSE_EVOLVE) != 0;
}

/* The MOVED bits along one axis for a change in the pixels from @from up to @to. */
INLINE int
sides_reached (int from, int to, int first, int end, int margin, int low_side)
{
  return MOVED | (from < first + margin ? low_side : 0) | (to > end - margin ? 2 * low_side : 0);
}

/* One thread of each pass calls this. */
INLINE void
begin_pass (DrlsePass pass, GLOBAL int *schedule)
{
  if (pass.may_sleep)
    schedule[DRLSE_COUNT (pass.phase + 2)] = 0;
}

INLINE int
faces (int moved, int offset, int low_side)
{
  return offset == 0 || (moved & (offset < 0 ? low_side : 2 * low_side)) != 0;
}

/* Adds to the next pass's orders for one tile of the NEIGHBOURHOOD of a tile that has had its turn.
 */
INLINE void
give_orders (DrlsePass pass, GLOBAL int *schedule, GLOBAL int *touched, Tile tile, int neighbour,
             int orders)
{
  DrlseLayout layout = pass.layout;
  int column = tile.column + NEIGHBOUR_X (neighbour), row = tile.row + NEIGHBOUR_Y (neighbour);
  int layer = tile.layer + NEIGHBOUR_Z (neighbour);
  if (neighbour == ITSELF)
    {
      schedule[DRLSE_ORDERS (layout, pass.phase) + tile.index] = 0;
      touched[tile.index] = 1;
    }
  if (orders == 0 || (u32) column >= (u32) layout.tiles_x || (u32) row >= (u32) layout.tiles_y
      || (u32) layer >= (u32) layout.tiles_z)
    return;

  int index = (layer * layout.tiles_y + row) * layout.tiles_x + column, next = pass.phase + 1;
  if (ATOMIC_OR (&schedule[DRLSE_ORDERS (layout, next) + index], orders) == 0)
    schedule[DRLSE_LIST (layout, next) + ATOMIC_ADD (&schedule[DRLSE_COUNT (next)], 1)] = index;
}

/* Gives the orders that follow from a tile's MOVED bits. */
INLINE void
pass_on (DrlsePass pass, GLOBAL int *schedule, GLOBAL int *touched, Tile tile, int evolved,
         int moved, int neighbour)
{
  int wakes = (moved & MOVED) && faces (moved, NEIGHBOUR_X (neighbour), MOVED_LEFT)
              && faces (moved, NEIGHBOUR_Y (neighbour), MOVED_TOP)
              && faces (moved, NEIGHBOUR_Z (neighbour), MOVED_FRONT);
  give_orders (pass, schedule, touched, tile, neighbour,
               (wakes ? DRLSE_EVOLVE : 0) | (evolved && neighbour == ITSELF ? DRLSE_COPY : 0));
}
