/* Threads find and draw the runs, a row of tiles each. One joins them, as they are few. */
#include "core/pieces.h"

#include "core/labels.h"
#include "core/parallel.h"

typedef struct
{
  LbPieces *pieces;
  LbTileMap *map;
} Work;

/* Counts the runs of a row, and stores them in @runs unless that is NULL. */
static guint32
scan_row (const LbTileMap *map, int y, int z, LbPieceRun *runs)
{
  LbCell *const *tiles = map->tiles + lb_tile_map_index (map, 0, y, z);
  LbPieceRun last = { 0 };
  guint32 count = 0;

  for (int left = 0; left < map->extent.width; left += LB_TILE_SIDE, tiles++)
    {
      if (*tiles == NULL)
        continue;

      const LbCell *row = *tiles + y % LB_TILE_SIDE * LB_TILE_SIDE;
      for (int x = 0, end, width = MIN (LB_TILE_SIDE, map->extent.width - left); x < width; x = end)
        {
          end = lb_cells_end_of_run (row, x, width);
          if (row[x].label == 0)
            continue;
          if (last.end != left + x || last.label != row[x].label)
            {
              last = (LbPieceRun){ left + x, 0, y, z, row[x].label };
              count++;
            }
          last.end = left + end;
          if (runs != NULL)
            runs[count - 1] = last;
        }
    }
  return count;
}

/* Counts each row's runs, or stores them once there is room. */
static void
scan_strips (gpointer data, gsize begin, gsize end)
{
  const LbTileMap *map = ((Work *) data)->map;
  LbPieces *self = ((Work *) data)->pieces;

  for (gsize strip = begin; strip < end; strip++)
    {
      LbBox box = lb_tile_map_tile_box (map, (int) strip * map->grid.width);
      guint32 *rows = self->rows + (gsize) box.z * map->extent.height;

      box.width = map->extent.width;
      if (!lb_tile_map_has_tile_in (map, box))
        continue;
      for (int y = box.y; y < box.y + box.height; y++)
        if (self->runs == NULL)
          rows[y + 1] = scan_row (map, y, box.z, NULL);
        else if (rows[y + 1] > rows[y])
          scan_row (map, y, box.z, self->runs + rows[y]);
    }
}

/* Until they are numbered, a run's piece is an earlier run of that piece, or itself. */
static guint32
find_first (LbPieceRun *runs, guint32 run)
{
  while (runs[run].piece != run)
    run = runs[run].piece = runs[runs[run].piece].piece;
  return run;
}

static void
join_rows (LbPieces *self, gsize row, gsize earlier)
{
  LbPieceRun *runs = self->runs;
  guint32 near = self->rows[earlier], end = self->rows[earlier + 1];

  for (guint32 run = self->rows[row]; run < self->rows[row + 1]; run++)
    {
      while (near < end && runs[near].end < runs[run].x)
        near++;
      for (guint32 other = near; other < end && runs[other].x <= runs[run].end; other++)
        if (runs[other].label == runs[run].label)
          {
            guint32 a = find_first (runs, run), b = find_first (runs, other);
            runs[MAX (a, b)].piece = MIN (a, b);
          }
    }
}

void
lb_pieces_number (LbPieces *self)
{
  LbPieceRun *runs = self->runs;
  int height = self->extent.height;

  for (guint32 run = 0; run < self->n_runs; run++)
    runs[run].piece = run;
  for (guint32 run = 0; run < self->n_runs;)
    {
      int y = runs[run].y, z = runs[run].z;
      gsize row = (gsize) z * height + y;

      if (y > 0)
        join_rows (self, row, row - 1);
      for (int near = MAX (y - 1, 0); z > 0 && near < MIN (y + 2, height); near++)
        join_rows (self, row, (gsize) (z - 1) * height + near);
      run = self->rows[row + 1];
    }
  for (guint32 run = 0; run < self->n_runs; run++)
    runs[run].piece = runs[run].label == LB_LABEL_BACKGROUND ? LB_LABEL_BACKGROUND
                      : runs[run].piece == run               ? ++self->count
                                                             : runs[runs[run].piece].piece;
}

LbPieces
lb_pieces_find (const LbTileMap *labels)
{
  gsize n_rows = (gsize) labels->extent.height * labels->extent.depth, n_runs = 0;
  gsize n_strips = (gsize) labels->grid.height * labels->grid.depth;
  LbPieces self = { labels->extent, .rows = lb_try_new (guint32, n_rows + 1, NULL) };
  Work work = { &self, (LbTileMap *) labels };

  if (self.rows != NULL)
    {
      lb_parallel_for (n_strips, 1, scan_strips, &work);
      for (gsize row = 1; row <= n_rows; row++)
        self.rows[row] = (guint32) (n_runs += self.rows[row]);
      self.runs = n_runs < G_MAXUINT32 ? lb_try_new (LbPieceRun, n_runs, NULL) : NULL;
    }
  if (self.runs == NULL)
    {
      lb_memory_note_loss ();
      return self;
    }
  self.n_runs = (guint32) n_runs;
  lb_parallel_for (n_strips, 1, scan_strips, &work);
  lb_pieces_number (&self);
  return self;
}

void
lb_pieces_clear (LbPieces *self)
{
  g_clear_pointer (&self->runs, g_free);
  g_clear_pointer (&self->rows, g_free);
}

static void
draw_strips (gpointer data, gsize begin, gsize end)
{
  LbTileMap *map = ((Work *) data)->map;
  const LbPieces *self = ((Work *) data)->pieces;

  for (gsize strip = begin; strip < end; strip++)
    {
      LbBox box = lb_tile_map_tile_box (map, (int) strip * map->grid.width);
      const guint32 *rows = self->rows + (gsize) box.z * map->extent.height + box.y;

      for (guint32 i = rows[0]; i < rows[box.height]; i++)
        {
          LbPieceRun run = self->runs[i];
          lb_labels_fill_run (map, run.x, run.end, run.y, run.z, run.piece);
        }
    }
}

LbTileMap *
lb_pieces_draw (const LbPieces *self)
{
  LbTileMap *map = lb_tile_map_new_labels (self->extent);

  if (self->n_runs > 0)
    lb_parallel_for ((gsize) map->grid.height * map->grid.depth, 1, draw_strips,
                     &(Work){ (LbPieces *) self, map });
  return map;
}

void
lb_labels_fill_run (LbTileMap *map, int x, int end, int y, int z, LbLabel label)
{
  while (x < end)
    {
      LbCell *row = lb_tile_map_edit (map, lb_tile_map_index (map, x, y, z))
                    + y % LB_TILE_SIDE * LB_TILE_SIDE;
      int first = x % LB_TILE_SIDE, count = MIN (end - x, LB_TILE_SIDE - first);

      for (int i = first; i < first + count; i++)
        row[i].label = label;
      x += count;
    }
}

LbTileMap *
lb_labels_split (const LbTileMap *strokes)
{
  g_auto (LbPieces) pieces = lb_pieces_find (strokes);
  return lb_pieces_draw (&pieces);
}
