#include "ops/auto/result.h"

#include "core/parallel.h"
#include "core/pieces.h"
#include "core/vectors.h"

#define INSIDE 1.0F
#define OUTSIDE (-1.0F)

/* Either tile may be NULL. */
LB_VECTORIZED static gboolean
is_in_agreement (const LbCell *labels, const LbCell *phi)
{
  static const LbCell zeros[LB_TILE_CELLS];
  guint32 differs = 0;

  labels = labels != NULL ? labels : zeros;
  phi = phi != NULL ? phi : zeros;
  for (int i = 0; i < LB_TILE_CELLS; i++)
    differs |= (labels[i].label != 0) != (phi[i].value > 0);
  return differs == 0;
}

/* Gives phi the sign that the labels have, where they were edited or came without one. */
static void
agree_with_labels (gpointer data, gsize begin, gsize end)
{
  LbAutoResult *self = data;

  for (int index = (int) begin; index < (int) end; index++)
    {
      const LbCell *labels = self->labels->tiles[index];
      if (labels == self->phi->tiles[index] || is_in_agreement (labels, self->phi->tiles[index]))
        continue;

      LbCell *phi = lb_tile_map_edit (self->phi, index);
      for (int i = 0; i < LB_TILE_CELLS; i++)
        {
          gboolean inside = labels != NULL && labels[i].label != 0;
          if (inside != (phi[i].value > 0))
            phi[i].value = inside ? INSIDE : OUTSIDE;
        }
    }
}

void
lb_auto_result_init (LbAutoResult *self, const LbProblem *problem, const LbAutoPrompts *prompts)
{
  LbExtent extent = problem->image->info.extent;
  gboolean has_phi =
      problem->accepted && problem->accepted_phi && problem->accepted_phi->fill.value < 0;

  self->labels =
      problem->accepted ? lb_tile_map_copy (problem->accepted) : lb_tile_map_new_labels (extent);
  self->phi = has_phi ? lb_tile_map_copy (problem->accepted_phi)
                      : lb_tile_map_new (extent, (LbCell){ .value = OUTSIDE });
  self->mutable = prompts->mutable;
  if (problem->accepted != NULL)
    lb_parallel_for (self->labels->n_tiles, 64, agree_with_labels, self);
}

LbAutoResult
lb_auto_result_copy (const LbAutoResult *self)
{
  return (LbAutoResult){ lb_tile_map_copy (self->phi), lb_tile_map_copy (self->labels),
                         self->mutable };
}

void
lb_auto_result_clear (LbAutoResult *self)
{
  g_clear_pointer (&self->phi, lb_tile_map_unref);
  g_clear_pointer (&self->labels, lb_tile_map_unref);
}

typedef struct
{
  LbAutoResult *result;
  const LbAutoLevelSet *level_set;
  const LbAutoLevelSet *fine;
  LbBox box, front, tiles;
  const LbAutoChangeMask *changes;
  int until;
} Writing;

/* A row of a tile, as the level set has it. */
typedef struct
{
  guint32 allowed[LB_TILE_SIDE];
  float phi[LB_TILE_SIDE];
  LbLabel labels[LB_TILE_SIDE];
} Row;

/* Reads the cells at @columns in the row that starts at @first. Returns whether any may change. */
static gboolean
read_cells (const Writing *writing, int first, const int *columns, int width, Row *row)
{
  const LbAutoChangeMask *changes = writing->changes;
  const LbAutoLevelSet *level_set = writing->level_set;
  guint32 any = 0;

  for (int x = 0; x < width; x++)
    {
      int cell = first + columns[x];

      any |= row->allowed[x] =
          changes->arrival[cell] <= writing->until ? changes->allowed[cell] : 0;
      row->phi[x] =
          writing->until < G_MAXINT ? level_set->phi[cell] : copysignf (1, level_set->phi[cell]);
      row->labels[x] = level_set->labels[cell];
    }
  return any != 0;
}

/* Notes where @labels are of objects that may lose pixels. */
static void
find_mutable (GHashTable *mutable, const LbLabel *labels, int width, guint32 *is_mutable)
{
  for (int x = 0; x < width;)
    {
      guint32 is = g_hash_table_contains (mutable, GUINT_TO_POINTER (labels[x]));
      for (int end = lb_cells_end_of_run ((const LbCell *) labels, x, width); x < end; x++)
        is_mutable[x] = is;
    }
}

/* Changes each pixel as far as it is allowed. */
LB_VECTORIZED static void
merge_row (const Row *row, const guint32 *is_mutable, int width, float *restrict old_phi,
           LbLabel *restrict old_labels)
{
  for (int x = 0; x < width; x++)
    {
      float phi = row->phi[x], was = old_phi[x];
      LbLabel label = row->labels[x], old = old_labels[x];
      guint32 inside = phi > 0, is_free = (old == 0) | ((old == label) & inside) | is_mutable[x];
      guint32 allowed = row->allowed[x] & -(is_free & ~((label == 0) & inside));
      guint32 gains = (allowed & LB_AUTO_MAY_GAIN) != 0, loses = (allowed & LB_AUTO_MAY_LOSE) != 0;

      old_phi[x] = (gains & (phi >= was)) | (loses & (phi <= was)) ? phi : was;
      old = gains & inside ? label : old;
      old_labels[x] = loses & ~inside ? 0 : old;
    }
}

static void
write_tile (const Writing *writing, int index)
{
  const LbAutoGrid *grid = &writing->level_set->grid;
  LbAutoResult *result = writing->result;
  LbBox part = lb_box_intersect (lb_tile_map_tile_box (result->phi, index), writing->box);
  LbBox front = lb_box_intersect (part, writing->front);
  float phi[LB_TILE_CELLS];
  LbLabel labels[LB_TILE_CELLS];
  guint32 is_mutable[LB_TILE_SIDE] = { 0 };
  int columns[LB_TILE_SIDE], last_cells = -1;
  gboolean may_change = FALSE, is_read = FALSE;
  Row cells;

  for (int x = 0; x < part.width; x++)
    columns[x] = (part.x + x - grid->origin[0]) / grid->factor[0];
  for (int y = part.y, i = 0; y < part.y + part.height; y++, i += part.width)
    {
      int first = lb_auto_grid_locate (grid, grid->origin[0], y, part.z);
      if (first != last_cells)
        may_change = read_cells (writing, last_cells = first, columns, part.width, &cells);
      if (!may_change)
        continue;
      if (!is_read)
        {
          lb_tile_map_read (result->phi, part, phi);
          lb_tile_map_read (result->labels, part, labels);
          is_read = TRUE;
        }

      Row row = cells;
      if (!lb_box_is_empty (front) && y >= front.y && y < front.y + front.height)
        {
          int at = lb_auto_grid_locate (&writing->fine->grid, front.x, y, front.z);
          memcpy (row.phi + front.x - part.x, writing->fine->phi + at,
                  front.width * sizeof (float));
          memcpy (row.labels + front.x - part.x, writing->fine->labels + at,
                  front.width * sizeof (LbLabel));
        }
      if (result->mutable != NULL)
        find_mutable (result->mutable, labels + i, part.width, is_mutable);
      merge_row (&row, is_mutable, part.width, phi + i, labels + i);
    }
  if (!is_read)
    return;
  lb_tile_map_write (result->phi, part, phi);
  lb_tile_map_write (result->labels, part, labels);
}

static void
write_tiles (gpointer data, gsize begin, gsize end)
{
  const Writing *writing = data;
  LbBox tiles = writing->tiles;

  for (int i = (int) begin; i < (int) end; i++)
    write_tile (writing,
                lb_tile_map_index (writing->result->phi, (tiles.x + i % tiles.width) * LB_TILE_SIDE,
                                   (tiles.y + i / tiles.width % tiles.height) * LB_TILE_SIDE,
                                   tiles.z + i / tiles.width / tiles.height));
}

void
lb_auto_result_write (LbAutoResult *self, const LbAutoLevelSet *level_set,
                      const LbAutoChangeMask *changes, LbBox box, int until,
                      const LbAutoLevelSet *fine, LbBox front)
{
  if (lb_box_is_empty (box))
    return;

  Writing writing = { self, level_set, fine, box, front, lb_auto_tiles_of (box), changes, until };
  lb_parallel_for (lb_extent_count (lb_box_extent (writing.tiles)), 2, write_tiles, &writing);
}

void
lb_auto_result_set (LbAutoResult *self, int x, int y, int z, LbLabel label)
{
  lb_tile_map_set (self->labels, x, y, z, (LbCell){ label });
  lb_tile_map_set (self->phi, x, y, z, (LbCell){ .value = label != 0 ? INSIDE : OUTSIDE });
}

typedef struct
{
  LbAutoResult *result;
  const LbProblem *problem;
} Enforcing;

static void
enforce_pixel (gpointer data, int x, int y, int z, LbLabel stroke)
{
  LbAutoResult *result = ((Enforcing *) data)->result;
  const LbProblem *problem = ((Enforcing *) data)->problem;
  LbLabel label = stroke == LB_LABEL_BACKGROUND ? 0 : stroke;

  if (problem->accepted && problem->solved_strokes
      && lb_tile_map_get (problem->solved_strokes, x, y, z).label == stroke
      && lb_tile_map_get (problem->accepted, x, y, z).label != label)
    return;
  if (lb_tile_map_get (result->labels, x, y, z).label != label)
    lb_auto_result_set (result, x, y, z, label);
}

static void
enforce_run (gpointer data, LbBox run, LbLabel stroke)
{
  const LbTileMap *labels = ((Enforcing *) data)->result->labels;
  const LbCell *tile = labels->tiles[lb_tile_map_index (labels, run.x, run.y, run.z)];
  int first = run.y % LB_TILE_SIDE * LB_TILE_SIDE + run.x % LB_TILE_SIDE, end = first + run.width;

  if (tile != NULL && tile[first].label == stroke && lb_cells_end_of_run (tile, first, end) == end)
    return;
  for (int x = run.x; x < run.x + run.width; x++)
    enforce_pixel (data, x, run.y, run.z, stroke);
}

static void
enforce_tiles (gpointer data, gsize begin, gsize end)
{
  const LbTileMap *strokes = ((Enforcing *) data)->problem->strokes;

  for (int index = (int) begin; index < (int) end; index++)
    if (strokes->tiles[index] != NULL)
      lb_auto_visit_runs (strokes, lb_tile_map_tile_box (strokes, index), enforce_run, data);
}

void
lb_auto_result_enforce_strokes (LbAutoResult *self, const LbProblem *problem)
{
  if (problem->strokes != NULL)
    lb_parallel_for (problem->strokes->n_tiles, 32, enforce_tiles, &(Enforcing){ self, problem });
}
