#include "ops/auto/volume/loft.h"

#include "core/parallel.h"

typedef struct
{
  LbTileMap *solid;
  int axis;
  const LbAutoSection *from, *to;
  float deepest; /* of @from, in pixels */
  LbBox box;
  /* Threads may not share a tile, so each takes whole ones: on z, a column of them through the
   * slices, and in the other views the part of one z. */
  LbBox pieces;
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

/* Fills in @part, whose slices have at most a tile's pixels. */
static void
loft_part (const Loft *loft, LbBox part)
{
  const LbAutoSection *from = loft->from, *to = loft->to;
  float start[LB_TILE_CELLS], end[LB_TILE_CELLS], phi[LB_TILE_CELLS];
  LbBox slice = lb_auto_box_slab (part, loft->axis, 0, 1);
  gboolean needs_start = ABS (to->place - from->place) > 1;
  int count = 0, low[3], high[3];

  LB_AUTO_FOR_BOX (slice, x, y, z)
    {
      float depth = needs_start ? depth_at (from, loft->axis, x, y, z) : 0;

      start[count] = MIN (depth, loft->deepest);
      end[count++] = to->depth.count > 0 ? depth_at (to, loft->axis, x, y, z) : 0;
    }
  lb_auto_box_corners (part, low, high);
  for (int place = low[loft->axis]; place < high[loft->axis]; place++)
    {
      float share = (float) (place - from->place) / (float) (to->place - from->place);
      /* An object that has ended is rounded off. */
      float fall = share * share * (loft->deepest + 2 * LB_AUTO_RAMP);

      for (int i = 0; i < count; i++)
        {
          float depth = to->depth.count == 0 ? start[i] - fall
                        : share < 1          ? start[i] + share * (end[i] - start[i])
                                             : end[i];
          phi[i] = CLAMP (depth / LB_AUTO_RAMP, LB_AUTO_OUTSIDE, 1);
        }
      lb_tile_map_write (loft->solid, lb_auto_box_slab (part, loft->axis, place, 1), phi);
    }
}

static void
loft_pieces (gpointer data, gsize begin, gsize end)
{
  const Loft *loft = data;
  LbBox pieces = loft->pieces;

  for (int i = (int) begin; i < (int) end; i++)
    {
      LbBox piece = { (pieces.x + i % pieces.width) * LB_TILE_SIDE,
                      (pieces.y + i / pieces.width % pieces.height) * LB_TILE_SIDE,
                      pieces.z + i / pieces.width / pieces.height,
                      LB_TILE_SIDE,
                      LB_TILE_SIDE,
                      loft->axis == 2 ? loft->box.depth : 1 };
      loft_part (loft, lb_box_intersect (piece, loft->box));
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
  if (lb_box_is_empty (loft.box))
    return;

  loft.pieces = lb_auto_tiles_of (loft.box);
  if (axis == 2)
    loft.pieces.depth = 1;
  lb_parallel_for (lb_extent_count (lb_box_extent (loft.pieces)), axis == 2 ? 1 : 16, loft_pieces,
                   &loft);
}

void
lb_auto_solid_draw (LbTileMap *self, int axis, const LbAutoSection *section)
{
  LbAutoSection before = *section;

  before.place--;
  lb_auto_solid_loft (self, axis, &before, section);
}
