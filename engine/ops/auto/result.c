#include "ops/auto/result.h"

#include "core/parallel.h"

#define INSIDE 1.0F
#define OUTSIDE (-1.0F)

/* Gives phi the sign that the labels have, where they were edited or came without one. */
static void
agree_with_labels (gpointer data, gsize begin, gsize end)
{
  LbAutoResult *self = data;

  for (int index = (int) begin; index < (int) end; index++)
    {
      const LbCell *labels = self->labels->tiles[index], *phi = self->phi->tiles[index];
      LbCell *edited = NULL;

      for (int i = 0; i < LB_TILE_CELLS && (labels != NULL || phi != NULL); i++)
        {
          gboolean inside = labels != NULL && labels[i].label != 0;
          if (inside != (phi != NULL && phi[i].value > 0))
            {
              phi = edited = edited ? edited : lb_tile_map_edit (self->phi, index);
              edited[i].value = inside ? INSIDE : OUTSIDE;
            }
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

/* Changes a pixel as far as @allowed says. */
static inline void
merge_pixel (const LbAutoResult *result, guint8 allowed, float phi, LbLabel label, float *old_phi,
             LbLabel *old_label)
{
  gboolean is_free = *old_label == 0 || (*old_label == label && phi > 0)
                     || (result->mutable
                         && g_hash_table_contains (result->mutable, GUINT_TO_POINTER (*old_label)));

  if (!is_free || (label == 0 && phi > 0))
    return;
  if (allowed & LB_AUTO_MAY_GAIN)
    {
      *old_phi = MAX (*old_phi, phi);
      *old_label = phi > 0 ? label : *old_label;
    }
  if (allowed & LB_AUTO_MAY_LOSE)
    {
      *old_phi = MIN (*old_phi, phi);
      *old_label = phi > 0 ? *old_label : 0;
    }
}

static void
write_tile (const Writing *writing, int index)
{
  const LbAutoLevelSet *level_set = writing->level_set;
  LbAutoResult *result = writing->result;
  LbBox part = lb_box_intersect (lb_tile_map_tile_box (result->phi, index), writing->box);
  float phi[LB_TILE_CELLS];
  LbLabel labels[LB_TILE_CELLS];
  int columns[LB_TILE_SIDE];

  for (int x = 0; x < part.width; x++)
    columns[x] = (part.x + x - level_set->grid.origin[0]) / level_set->grid.factor[0];
  lb_tile_map_read (result->phi, part, phi);
  lb_tile_map_read (result->labels, part, labels);
  for (int y = 0; y < part.height; y++)
    {
      int row =
          lb_auto_grid_locate (&level_set->grid, level_set->grid.origin[0], part.y + y, part.z);
      LbBox line = lb_box_intersect ((LbBox){ part.x, part.y + y, part.z, part.width, 1, 1 },
                                     writing->front);
      int from = line.x - part.x, to = lb_box_is_empty (line) ? from : from + line.width;
      int fine_row =
          from < to ? lb_auto_grid_locate (&writing->fine->grid, line.x, line.y, line.z) - from : 0;

      for (int x = 0, i = y * part.width; x < part.width; x++, i++)
        {
          gboolean is_fine = x >= from && x < to;
          const LbAutoLevelSet *source = is_fine ? writing->fine : level_set;
          int cell = row + columns[x], at = is_fine ? fine_row + x : cell;

          if (writing->changes->allowed[cell] != 0
              && writing->changes->arrival[cell] <= writing->until)
            merge_pixel (result, writing->changes->allowed[cell],
                         is_fine || writing->until < G_MAXINT ? source->phi[at]
                                                              : copysignf (1, source->phi[at]),
                         source->labels[at], &phi[i], &labels[i]);
        }
    }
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

void
lb_auto_result_enforce_strokes (LbAutoResult *self, const LbProblem *problem)
{
  lb_auto_visit (problem->strokes, lb_box_whole (self->labels->extent), enforce_pixel,
                 &(Enforcing){ self, problem });
}
