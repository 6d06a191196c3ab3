#include "core/tile-map.h"

#include "core/parallel.h"
#include "core/scratch.h"

/* Not an rc box, which cannot tell whether it is shared. */
typedef struct
{
  LbCell cells[LB_TILE_CELLS];
  gatomicrefcount references;
  LbScratch *shelf; /* that holds a tile which never changes, and counts its references; or NULL */
} Tile;

static LbCell *
tile_ref (LbCell *cells)
{
  Tile *tile = (Tile *) cells;
  if (tile != NULL && tile->shelf != NULL)
    lb_scratch_ref (tile->shelf);
  else if (tile != NULL)
    g_atomic_ref_count_inc (&tile->references);
  return cells;
}

static void
tile_unref (LbCell *cells)
{
  Tile *tile = (Tile *) cells;
  if (tile != NULL && tile->shelf != NULL)
    lb_scratch_unref (tile->shelf);
  else if (tile != NULL && g_atomic_ref_count_dec (&tile->references))
    g_free (tile);
}

static void
fill_cells (LbCell *cells, int count, LbCell value)
{
  for (int i = 0; i < count; i++)
    cells[i] = value;
}

static gboolean
all_cells_are (const LbCell *cells, int count, LbCell value)
{
  return cells[0].label == value.label
         && memcmp (cells, cells + 1, (count - 1) * sizeof *cells) == 0;
}

LbTileMap *
lb_tile_map_new (LbExtent extent, LbCell fill)
{
  LbExtent grid = { LB_CEIL_DIV (extent.width, LB_TILE_SIDE),
                    LB_CEIL_DIV (extent.height, LB_TILE_SIDE), extent.depth };
  int n_tiles = (int) lb_extent_count (grid);
  LbTileMap *self = g_atomic_rc_box_new (LbTileMap);
  *self = (LbTileMap){ extent, grid, n_tiles, fill, g_new0 (LbCell *, n_tiles) };
  return self;
}

LbTileMap *
lb_tile_map_new_labels (LbExtent extent)
{
  return lb_tile_map_new (extent, (LbCell){ .label = 0 });
}

LbTileMap *
lb_tile_map_copy (const LbTileMap *self)
{
  LbTileMap *copy = lb_tile_map_new (self->extent, self->fill);
  for (int i = 0; i < self->n_tiles; i++)
    copy->tiles[i] = tile_ref (self->tiles[i]);
  return copy;
}

LbTileMap *
lb_tile_map_ref (LbTileMap *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_map (gpointer data)
{
  LbTileMap *self = data;
  for (int i = 0; i < self->n_tiles; i++)
    tile_unref (self->tiles[i]);
  g_free (self->tiles);
}

void
lb_tile_map_unref (LbTileMap *self)
{
  g_atomic_rc_box_release_full (self, clear_map);
}

LbBox
lb_tile_map_tile_box (const LbTileMap *self, int index)
{
  int row = index / self->grid.width;
  LbBox box = { index % self->grid.width * LB_TILE_SIDE, row % self->grid.height * LB_TILE_SIDE,
                row / self->grid.height, .depth = 1 };
  box.width = MIN (LB_TILE_SIDE, self->extent.width - box.x);
  box.height = MIN (LB_TILE_SIDE, self->extent.height - box.y);
  return box;
}

gboolean
lb_tile_map_has_tile_in (const LbTileMap *self, LbBox box)
{
  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y / LB_TILE_SIDE * LB_TILE_SIDE; y < box.y + box.height; y += LB_TILE_SIDE)
      for (int x = box.x / LB_TILE_SIDE * LB_TILE_SIDE; x < box.x + box.width; x += LB_TILE_SIDE)
        if (self->tiles[lb_tile_map_index (self, x, y, z)] != NULL)
          return TRUE;
  return FALSE;
}

LbCell *
lb_tile_map_edit (LbTileMap *self, int index)
{
  LbCell *old = self->tiles[index];
  if (old != NULL && ((Tile *) old)->shelf == NULL
      && g_atomic_ref_count_compare (&((Tile *) old)->references, 1))
    return old;

  Tile *tile = lb_memory_check (sizeof (Tile), NULL) ? g_try_new (Tile, 1) : NULL;
  if (tile == NULL)
    {
      static LbCell nowhere[LB_TILE_CELLS];
      lb_memory_note_loss ();
      return nowhere;
    }
  g_atomic_ref_count_init (&tile->references);
  tile->shelf = NULL;
  if (old != NULL)
    memcpy (tile->cells, old, sizeof tile->cells);
  else
    fill_cells (tile->cells, LB_TILE_CELLS, self->fill);
  tile_unref (old);
  return self->tiles[index] = tile->cells;
}

static gboolean
is_in_memory (const LbCell *cells)
{
  return cells != NULL && ((const Tile *) cells)->shelf == NULL;
}

LbTileMap *
lb_tile_map_shelve (LbTileMap *self)
{
  gsize count = 0;
  for (int i = 0; i < self->n_tiles; i++)
    count += is_in_memory (self->tiles[i]);
  g_autoptr (LbScratch) shelf = count > 0 ? lb_scratch_new (count * sizeof (Tile)) : NULL;
  if (shelf == NULL)
    return lb_tile_map_ref (self);

  LbTileMap *copy = lb_tile_map_new (self->extent, self->fill);
  Tile *next = lb_scratch_get_data (shelf);
  for (int i = 0; i < self->n_tiles; i++)
    {
      LbCell *cells = self->tiles[i];
      if (is_in_memory (cells))
        {
          next->shelf = shelf;
          cells = memcpy (next++->cells, cells, sizeof next->cells);
        }
      copy->tiles[i] = tile_ref (cells);
    }
  return copy;
}

void
lb_tile_map_take_tile (LbTileMap *self, const LbTileMap *source, int index)
{
  LbCell *old = self->tiles[index];
  self->tiles[index] = source ? tile_ref (source->tiles[index]) : NULL;
  tile_unref (old);
}

void
lb_tile_map_set (LbTileMap *self, int x, int y, int z, LbCell cell)
{
  if (lb_tile_map_get (self, x, y, z).label == cell.label)
    return;
  LbCell *tile = lb_tile_map_edit (self, lb_tile_map_index (self, x, y, z));
  tile[y % LB_TILE_SIDE * LB_TILE_SIDE + x % LB_TILE_SIDE] = cell;
}

/* The rows that one tile and a packed box have in common. */
typedef struct
{
  int index, width, height;
  int in_tile;
  LbCell *packed;
  gsize pitch;
} Overlap;

typedef struct
{
  LbTileMap *map;
  LbBox box;
  LbCell *packed;
  LbExtent grid; /* the tiles that the box touches */
  void (*copy) (LbTileMap *map, const Overlap *overlap);
} Transfer;

static void
transfer_tiles (gpointer data, gsize begin, gsize end)
{
  const Transfer *transfer = data;
  LbBox box = transfer->box;
  for (gsize i = begin; i < end; i++)
    {
      gsize row = i / transfer->grid.width;
      int x = (box.x / LB_TILE_SIDE + (int) (i % transfer->grid.width)) * LB_TILE_SIDE;
      int y = (box.y / LB_TILE_SIDE + (int) (row % transfer->grid.height)) * LB_TILE_SIDE;
      int z = box.z + (int) (row / transfer->grid.height);
      LbBox part = lb_box_intersect (box, (LbBox){ x, y, z, LB_TILE_SIDE, LB_TILE_SIDE, 1 });
      gsize first =
          ((gsize) (z - box.z) * box.height + part.y - box.y) * box.width + part.x - box.x;
      Overlap overlap = { lb_tile_map_index (transfer->map, x, y, z),
                          part.width,
                          part.height,
                          (part.y - y) * LB_TILE_SIDE + part.x - x,
                          transfer->packed + first,
                          box.width };
      transfer->copy (transfer->map, &overlap);
    }
}

static void
transfer_box (Transfer transfer)
{
  LbBox box = transfer.box;
  if (lb_box_is_empty (box))
    return;

  transfer.grid =
      (LbExtent){ (box.x + box.width - 1) / LB_TILE_SIDE - box.x / LB_TILE_SIDE + 1,
                  (box.y + box.height - 1) / LB_TILE_SIDE - box.y / LB_TILE_SIDE + 1, box.depth };
  lb_parallel_for (lb_extent_count (transfer.grid), 32, transfer_tiles, &transfer);
}

static void
read_overlap (LbTileMap *map, const Overlap *part)
{
  const LbCell *tile = map->tiles[part->index];
  for (int y = 0; y < part->height; y++)
    {
      LbCell *row = part->packed + y * part->pitch;
      if (tile != NULL)
        memcpy (row, tile + part->in_tile + y * LB_TILE_SIDE, part->width * sizeof *row);
      else
        fill_cells (row, part->width, map->fill);
    }
}

static void
write_overlap (LbTileMap *map, const Overlap *part)
{
  const LbCell *old = map->tiles[part->index];
  gsize row_bytes = part->width * sizeof (LbCell);
  int y = 0;
  for (; y < part->height; y++)
    {
      const LbCell *row = part->packed + y * part->pitch;
      if (old ? memcmp (row, old + part->in_tile + y * LB_TILE_SIDE, row_bytes) != 0
              : !all_cells_are (row, part->width, map->fill))
        break;
    }
  if (y == part->height)
    return;

  LbCell *tile = lb_tile_map_edit (map, part->index);
  for (; y < part->height; y++)
    memcpy (tile + part->in_tile + y * LB_TILE_SIDE, part->packed + y * part->pitch, row_bytes);
  if (all_cells_are (tile, LB_TILE_CELLS, map->fill))
    lb_tile_map_take_tile (map, NULL, part->index);
}

void
lb_tile_map_read (const LbTileMap *self, LbBox box, gpointer cells)
{
  transfer_box ((Transfer){ (LbTileMap *) self, box, cells, .copy = read_overlap });
}

void
lb_tile_map_write (LbTileMap *self, LbBox box, gconstpointer cells)
{
  transfer_box ((Transfer){ self, box, (LbCell *) cells, .copy = write_overlap });
}

LbBox
lb_tile_map_bounds (const LbTileMap *self)
{
  LbBox bounds = { 0 };
  for (int i = 0; i < self->n_tiles; i++)
    {
      if (self->tiles[i] == NULL)
        continue;
      LbBox box = lb_tile_map_tile_box (self, i);
      if (lb_box_contains (bounds, box))
        continue;

      for (int y = 0; y < box.height; y++)
        {
          const LbCell *row = self->tiles[i] + y * LB_TILE_SIDE;
          if (all_cells_are (row, box.width, self->fill))
            continue;
          int first = 0, last = box.width - 1;
          while (row[first].label == self->fill.label)
            first++;
          while (row[last].label == self->fill.label)
            last--;
          LbBox run = { box.x + first, box.y + y, box.z, last - first + 1, 1, 1 };
          bounds = lb_box_union (bounds, run);
        }
    }
  return bounds;
}
