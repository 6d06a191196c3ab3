#include "ops/auto/volume/solid.h"

#include "core/parallel.h"

#define OUTSIDE (-1.0F)
/* Phi goes from 0 to 1 over this many pixels. */
#define RAMP 1.5F
/* The blur, in pixels, for each unit of smoothness above the usual. */
#define BLUR_PER_SMOOTHNESS 0.6

LbTileMap *
lb_auto_solid_new (LbExtent extent)
{
  return lb_tile_map_new (extent, (LbCell){ .value = OUTSIDE });
}

LbTileMap *
lb_auto_solid_from_result (const LbAutoResult *result, LbLabel label)
{
  LbTileMap *self = lb_auto_solid_new (result->phi->extent);

  for (int index = 0; index < self->n_tiles; index++)
    {
      const LbCell *labels = result->labels->tiles[index];
      gboolean has_own = FALSE;

      for (int i = 0; labels != NULL && i < LB_TILE_CELLS && !has_own; i++)
        has_own = labels[i].label == label;
      if (!has_own)
        continue;
      lb_tile_map_take_tile (self, result->phi, index);
      for (int i = 0; i < LB_TILE_CELLS; i++)
        if (labels[i].label != 0 && labels[i].label != label)
          lb_tile_map_edit (self, index)[i].value = OUTSIDE;
    }
  return self;
}

LbAutoField
lb_auto_solid_sample (const LbTileMap *self, const LbAutoGrid *grid)
{
  LbAutoField shape = lb_auto_field_new (grid, 0);

  LB_AUTO_FOR_CELLS (&shape, cell)
  {
    int at[3];
    lb_auto_field_locate (&shape, cell, at);
    shape.values[cell] = lb_tile_map_get (self, at[0], at[1], at[2]).value;
  }
  return shape;
}

static inline float
value_in (const LbCell *tile, int x, int y)
{
  return tile != NULL ? tile[y % LB_TILE_SIDE * LB_TILE_SIDE + x % LB_TILE_SIDE].value : OUTSIDE;
}

LbBox
lb_auto_solid_bounds (const LbTileMap *self, LbBox within)
{
  int low[3] = { G_MAXINT, G_MAXINT, G_MAXINT }, high[3] = { 0 };

  for (int index = 0; index < self->n_tiles; index++)
    {
      if (self->tiles[index] == NULL)
        continue;

      LbBox part = lb_box_intersect (lb_tile_map_tile_box (self, index), within);
      LB_AUTO_FOR_BOX (part, x, y, z)
        for (int axis = 0; axis < 3 && value_in (self->tiles[index], x, y) > 0; axis++)
          {
            int at = axis == 0 ? x : axis == 1 ? y : z;
            low[axis] = MIN (low[axis], at);
            high[axis] = MAX (high[axis], at + 1);
          }
    }
  return high[0] > 0 ? lb_auto_box (low, high) : (LbBox){ 0 };
}

typedef struct
{
  LbTileMap *solid;
  int axis;
  const LbAutoSection *from, *to;
  float deepest; /* of @from, in pixels */
  LbBox box;
} Loft;

/* Beyond its grid, an outline's depth goes on falling. */
static float
depth_at (const LbAutoSection *section, int axis, int x, int y, int z)
{
  const LbAutoGrid *grid = &section->depth.grid;
  const int at[3] = { x, y, z };
  int beyond = 0;

  for (int a = 0; a < 3; a++)
    if (a != axis)
      beyond += MAX (MAX (grid->origin[a] - at[a], at[a] + 1 - grid->end[a]), 0);

  float depth = section->scale * lb_auto_field_at (&section->depth, x, y, z);
  return beyond > 0 ? MIN (depth, 0) - (float) beyond : depth;
}

static void
loft_layers (gpointer data, gsize begin, gsize end)
{
  const Loft *loft = data;
  const LbAutoSection *from = loft->from, *to = loft->to;
  LbBox box = lb_auto_box_slab (loft->box, 2, loft->box.z + (int) begin, (int) (end - begin));

  LB_AUTO_FOR_BOX (box, x, y, z)
    {
      int place = loft->axis == 0 ? x : loft->axis == 1 ? y : z;
      float share = (float) (place - from->place) / (float) (to->place - from->place);
      float depth = share < 1 ? MIN (depth_at (from, loft->axis, x, y, z), loft->deepest) : 0;

      /* An object that has ended is rounded off. */
      if (to->depth.count == 0)
        depth -= share * share * (loft->deepest + 2 * RAMP);
      else
        depth += share * (depth_at (to, loft->axis, x, y, z) - depth);

      float phi = CLAMP (depth / RAMP, OUTSIDE, 1);
      lb_tile_map_set (loft->solid, x, y, z, (LbCell){ .value = phi });
    }
}

void
lb_auto_solid_loft (LbTileMap *self, int axis, const LbAutoSection *from, const LbAutoSection *to)
{
  Loft loft = { self, axis, from, to, .box = lb_auto_grid_box (&from->depth.grid) };
  int count = ABS (to->place - from->place);

  LB_AUTO_FOR_CELLS (&from->depth, cell)
  loft.deepest = MAX (loft.deepest, from->scale * from->depth.values[cell]);
  if (to->depth.count > 0)
    loft.box = lb_box_union (loft.box, lb_auto_grid_box (&to->depth.grid));
  else
    count--;
  loft.box = lb_auto_box_slab (
      loft.box, axis, to->place > from->place ? from->place + 1 : from->place - count, count);
  if (!lb_box_is_empty (loft.box))
    lb_parallel_for (loft.box.depth, 1, loft_layers, &loft);
}

void
lb_auto_solid_draw (LbTileMap *self, int axis, const LbAutoSection *section)
{
  LbAutoSection before = *section;

  before.place--;
  lb_auto_solid_loft (self, axis, &before, section);
}

LbAutoOverlap
lb_auto_solids_overlap (const LbTileMap *first, const LbTileMap *second, LbBox box)
{
  gsize in_first = 0, in_second = 0, in_both = 0;

  for (int index = 0; index < first->n_tiles; index++)
    {
      if (first->tiles[index] == NULL && second->tiles[index] == NULL)
        continue;

      LbBox part = lb_box_intersect (lb_tile_map_tile_box (first, index), box);
      LB_AUTO_FOR_BOX (part, x, y, z)
        {
          gboolean one = value_in (first->tiles[index], x, y) > 0,
                   other = value_in (second->tiles[index], x, y) > 0;
          in_first += one;
          in_second += other;
          in_both += one && other;
        }
    }
  return (LbAutoOverlap){ (double) in_first, (double) in_second, (double) in_both };
}

gboolean
lb_auto_solid_restyle (LbTileMap *self, const LbImage *image, LbAutoOutlineStyle style,
                       LbBox bounds, GError **error)
{
  double blur = BLUR_PER_SMOOTHNESS * (style.smooth - 1);
  if (blur <= 0 && style.grow == 0)
    return TRUE;

  LbBox box = lb_auto_solid_bounds (self, bounds);
  if (lb_box_is_empty (box))
    return TRUE;

  box = lb_auto_box_surround (image, box, MAX (style.grow, 0) + 2 * MAX (blur, 1), bounds);
  LbAutoGrid grid = lb_auto_grid_fit (image, box, G_MAXINT / 4);
  if (!lb_memory_check (3.0 * sizeof (float) * (double) lb_auto_grid_count (&grid), error))
    return FALSE;

  g_auto (LbAutoField) shape = lb_auto_solid_sample (self, &grid);
  if (blur > 0)
    lb_auto_field_blur (&shape, blur);

  g_auto (LbAutoField) depth = lb_auto_field_depth (&shape);
  LB_AUTO_FOR_BOX (box, x, y, z)
    {
      float phi = (depth.values[lb_auto_grid_locate (&grid, x, y, z)] + (float) style.grow) / RAMP;
      phi = CLAMP (phi, OUTSIDE, 1);
      lb_tile_map_set (self, x, y, z, (LbCell){ .value = phi });
    }
  return TRUE;
}

void
lb_auto_solid_merge_tile (const LbTileMap *self, int index, LbLabel label, LbLabel yielding,
                          LbAutoResult *result)
{
  const LbCell *own = self->tiles[index];
  if (own == NULL)
    return;

  LbCell *phi = lb_tile_map_edit (result->phi, index);
  LbCell *labels = lb_tile_map_edit (result->labels, index);
  for (int i = 0; i < LB_TILE_CELLS; i++)
    if (labels[i].label == 0 || labels[i].label == label || labels[i].label == yielding)
      {
        phi[i].value = MAX (phi[i].value, own[i].value);
        labels[i].label = own[i].value > 0 ? label : labels[i].label;
      }
}
