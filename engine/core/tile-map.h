/* A sparse grid of 32-bit cells, holding strokes, labels or phi, in copy-on-write tiles.
 *
 * A copy shares every tile, so it costs a pointer a tile. That is what makes snapshots for jobs,
 * snapshots and undo cheap, and two maps differ only where their tiles' pointers do.
 *
 * Any thread may read a map. Write only to one that nobody else holds: copy it first. */
#pragma once

#include "core/image.h"

/* A tile is 64×64 cells of one slice, row by row. Cells beyond the image keep the fill value. */
#define LB_TILE_SIDE 64
#define LB_TILE_CELLS (LB_TILE_SIDE * LB_TILE_SIDE)

/* 0 is no object. In strokes, LB_LABEL_BACKGROUND marks a background stroke. */
typedef guint32 LbLabel;
#define LB_LABEL_BACKGROUND G_MAXUINT32

typedef union
{
  LbLabel label;
  float value;
} LbCell;

typedef struct
{
  LbExtent extent; /* in cells */
  LbExtent grid;   /* in tiles, which are numbered along x, then y, then z */
  int n_tiles;
  LbCell fill; /* the value wherever there is no tile */
  LbCell **tiles;
} LbTileMap;

LbTileMap *lb_tile_map_new (LbExtent extent, LbCell fill);
LbTileMap *lb_tile_map_new_labels (LbExtent extent);
LbTileMap *lb_tile_map_copy (const LbTileMap *self);
/* An equal map whose tiles lie in scratch (core/scratch.h), if there is room. */
LbTileMap *lb_tile_map_shelve (LbTileMap *self);
LbTileMap *lb_tile_map_ref (LbTileMap *self);
void lb_tile_map_unref (LbTileMap *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbTileMap, lb_tile_map_unref)

static inline int
lb_tile_map_index (const LbTileMap *self, int x, int y, int z)
{
  return (z * self->grid.height + y / LB_TILE_SIDE) * self->grid.width + x / LB_TILE_SIDE;
}

static inline LbCell
lb_tile_map_get (const LbTileMap *self, int x, int y, int z)
{
  const LbCell *tile = self->tiles[lb_tile_map_index (self, x, y, z)];
  return tile ? tile[y % LB_TILE_SIDE * LB_TILE_SIDE + x % LB_TILE_SIDE] : self->fill;
}

void lb_tile_map_set (LbTileMap *self, int x, int y, int z, LbCell cell);

/* The part of the image that a tile covers. */
LbBox lb_tile_map_tile_box (const LbTileMap *self, int index);
/* Whether any tile meets @box, which lies in the image. */
gboolean lb_tile_map_has_tile_in (const LbTileMap *self, LbBox box);
/* A tile to write to, made or unshared as needed. Threads may edit different tiles at once. Without
 * memory the writes are lost, and the map keeps its old tile: see lb_memory_mark(). */
LbCell *lb_tile_map_edit (LbTileMap *self, int index);
/* Shares @source's tile; with a NULL @source, clears it. */
void lb_tile_map_take_tile (LbTileMap *self, const LbTileMap *source, int index);

/* Copy a box to or from packed 32-bit cells. Writing leaves alone the tiles that would not change,
 * and makes none for the fill value. */
void lb_tile_map_read (const LbTileMap *self, LbBox box, gpointer cells);
void lb_tile_map_write (LbTileMap *self, LbBox box, gconstpointer cells);

/* The smallest box around the cells that differ from the fill value; empty where there are none. */
LbBox lb_tile_map_bounds (const LbTileMap *self);
