#include "ops/auto/volume/carry.h"

#include "ops/auto/volume/cut.h"
#include "ops/auto/volume/loft.h"

/* Cells along the radius of the first outline. The lengths below are in cells. */
#define CELLS_IN_RADIUS 14
#define BLUR 0.7
#define STIFFNESS 2
/* The background is learnt within this share of the radius. */
#define RING_SHARE 0.7F

/* The forces beside that of a cell's tone, which is at most 1. The last outline holds each side,
 * the more the further from it. What looked like the object there and was left out is another
 * thing. And what the object has left, it seldom comes back to. */
#define HOLD 0.7F
#define MOST_HOLD_OUTSIDE 5
#define LOOK_ALIKE_COST 0.7F
#define RETURN_COST 0.5F

/* What narrows to this share of its widest slice and then widens by this much is the next object.
 */
#define NECK 0.5
#define WIDENING 1.3

#define BYTES_PER_CELL 100

typedef struct
{
  int way;
  LbAutoSection last;    /* without cells once it has ended */
  LbAutoField left;      /* the shape of all earlier outlines, on the same grid */
  int widest, narrowest; /* areas: the second is since the first */
} Front;

struct _LbAutoCarry
{
  const LbAutoMark *mark;
  const LbAutoContrast *contrast;
  LbTileMap *solid;
  const LbTileMap *taken;
  LbLabel yielding;
  int side;      /* of a cell, in pixels of the finest axis */
  int thickness; /* of a cell, in slices */
  float stride;  /* how far an outline may well move from one slice to the next */
  float edge;    /* the slope of the tones across the first outline */
  LbAutoLikeness likeness;
  Front fronts[2];
  gboolean has_joined;
};

/* The slice at @place round @box. All such grids share their cells' borders. */
static LbAutoGrid
lay_grid (const LbAutoCarry *self, LbBox box, float margin, int place)
{
  const LbImage *image = self->contrast->image;
  LbBox bounds = self->mark->task->bounds;
  LbAutoGrid all = lb_auto_grid_new (image, bounds, self->side);
  int low[3], high[3], axis = self->mark->axis;

  lb_auto_grid_cells (&all, lb_auto_box_surround (image, box, margin * self->side, bounds), low,
                      high);
  box = lb_auto_box_slab (lb_auto_grid_pixels (&all, low, high), axis, place - all.factor[axis] / 2,
                          all.factor[axis]);
  return lb_auto_grid_new (image, lb_box_intersect (box, bounds), self->side);
}

static gboolean
check_room (const LbAutoGrid *grid, GError **error)
{
  return lb_memory_check ((double) lb_auto_grid_count (grid) * BYTES_PER_CELL, error);
}

static LbAutoField
read_tones (const LbAutoCarry *self, const LbAutoGrid *grid)
{
  LbAutoField tones = lb_auto_read_tones (self->contrast, grid);

  lb_auto_field_blur (&tones, BLUR);
  return tones;
}

/* The shape of the cells whose @depth lies between @low and @high. */
static LbAutoField
select_band (const LbAutoField *depth, float low, float high)
{
  LbAutoField band = lb_auto_field_copy (depth);

  LB_AUTO_FOR_CELLS (depth, cell)
  band.values[cell] = MIN (depth->values[cell] - low, high - depth->values[cell]);
  return band;
}

static void
learn (LbAutoCarry *self, const LbAutoField *depth, float ring_width)
{
  /* Cells on the outline are blends, but a thin object has no others. */
  const float rim = 0.6F;
  g_auto (LbAutoField) tones = read_tones (self, &depth->grid);
  g_auto (LbAutoField) core = select_band (depth, rim, INFINITY);
  g_auto (LbAutoField) ring = select_band (depth, -ring_width, -rim);
  g_auto (LbAutoField) outline = select_band (depth, 0, rim);
  g_auto (LbAutoField) slope = lb_auto_field_slope (&tones, self->mark->axis);

  lb_auto_likeness_init (&self->likeness, &tones, lb_auto_field_area (&core) > 8 ? &core : depth,
                         &ring, 0);
  self->edge = lb_auto_field_quantile (&slope, &outline, 0.5) + 1e-4F;
}

LbAutoCarry *
lb_auto_carry_new (const LbAutoMark *mark, const LbAutoContrast *contrast, LbTileMap *solid,
                   const LbTileMap *taken, LbLabel yielding, GError **error)
{
  g_autofree LbAutoCarry *self = g_new (LbAutoCarry, 1);
  LbBox slice = lb_auto_box_slab (mark->task->bounds, mark->axis, mark->place, 1);
  LbBox box = lb_auto_solid_bounds (solid, slice);
  float pitch[3];

  *self = (LbAutoCarry){ mark, contrast, solid, taken, yielding };
  if (lb_box_is_empty (box))
    return g_steal_pointer (&self);

  lb_auto_pixel_pitch (contrast->image, pitch);
  double area = lb_auto_solids_overlap (solid, solid, slice).common * pitch[0] * pitch[1] * pitch[2]
                / pitch[mark->axis];
  float radius = (float) sqrt (area / G_PI);
  self->side = MAX ((int) lroundf (radius / CELLS_IN_RADIUS), 1);

  float ring_width = MAX (RING_SHARE * radius / (float) self->side, 3);
  LbAutoGrid grid = lay_grid (self, box, ring_width + 2, mark->place);
  if (!check_room (&grid, error))
    return NULL;
  self->thickness = grid.factor[mark->axis];
  self->stride = powf (MAX (grid.pitch[mark->axis], 1), 0.7F);
  grid.end[mark->axis] = (grid.origin[mark->axis] = mark->place) + 1;

  g_auto (LbAutoField) shape = lb_auto_solid_sample (solid, &grid);
  g_auto (LbAutoField) depth = lb_auto_field_depth (&shape);
  int cells = lb_auto_field_area (&shape);
  learn (self, &depth, ring_width);
  for (int i = 0; i < 2 && cells > 0; i++)
    self->fronts[i] = (Front){ i == 0 ? 1 : -1,
                               { mark->place, lb_auto_field_copy (&depth), (float) self->side },
                               lb_auto_field_copy (&shape),
                               cells,
                               cells };
  return g_steal_pointer (&self);
}

static void
end_front (Front *front)
{
  lb_auto_field_clear (&front->last.depth);
  lb_auto_field_clear (&front->left);
}

void
lb_auto_carry_free (LbAutoCarry *self)
{
  end_front (&self->fronts[0]);
  end_front (&self->fronts[1]);
  g_free (self);
}

/* Returns the outline on the slice of @last's grid. @last and @left have been moved there. */
static LbAutoField
find_outline (LbAutoCarry *self, const Front *front, const LbAutoField *last,
              const LbAutoField *left)
{
  const LbAutoMark *mark = self->mark;
  LbAutoGrid behind = last->grid;
  behind.origin[mark->axis] = front->last.depth.grid.origin[mark->axis];
  behind.end[mark->axis] = front->last.depth.grid.end[mark->axis];

  g_auto (LbAutoField) tones = read_tones (self, &last->grid);
  g_auto (LbAutoField) last_tones = read_tones (self, &behind);
  g_auto (LbAutoField) strokes =
      lb_auto_draw_strokes (mark->task->problem->strokes, mark->label, &last->grid);
  g_auto (LbAutoField) force = lb_auto_field_depth (last);
  g_autofree LbLabel *taken = lb_auto_grid_sample (&last->grid, self->taken);
  int joined = 0;

  LB_AUTO_FOR_CELLS (&force, cell)
  {
    float hold = force.values[cell] / self->stride;
    float sum = lb_auto_likeness_of (&self->likeness, tones.values[cell])
                + HOLD * CLAMP (hold, -MOST_HOLD_OUTSIDE, 1);

    if (hold < 0)
      sum -=
          LOOK_ALIKE_COST * MAX (lb_auto_likeness_of (&self->likeness, last_tones.values[cell]), 0)
          + (left->values[cell] > 0 ? RETURN_COST : 0);
    if (taken[cell] != 0 && taken[cell] != mark->label && taken[cell] != self->yielding)
      sum = -LB_AUTO_BINDING;
    joined += hold > 0 && taken[cell] == mark->label;
    force.values[cell] = sum + LB_AUTO_BINDING * strokes.values[cell];
  }
  if (2 * joined > lb_auto_field_area (last))
    {
      self->has_joined = TRUE;
      return lb_auto_field_new (&last->grid, -1);
    }

  LbAutoField shape = lb_auto_cut (&force, &tones, (LbAutoOutlineCost){ STIFFNESS, self->edge });
  lb_auto_field_keep_anchored (&shape, last);
  return shape;
}

static gboolean
advance_front (LbAutoCarry *self, Front *front, GError **error)
{
  int axis = self->mark->axis, first[3], end[3];

  lb_auto_box_corners (self->mark->task->bounds, first, end);
  int place = CLAMP (front->last.place + front->way * self->thickness, first[axis], end[axis] - 1);
  if (place == front->last.place)
    {
      end_front (front);
      return TRUE;
    }

  LbAutoGrid grid =
      lay_grid (self, lb_auto_field_bounds (&front->last.depth), 3 * self->stride + 3, place);
  if (!check_room (&grid, error))
    return FALSE;

  g_auto (LbAutoField) last = lb_auto_field_move (&front->last.depth, axis, &grid, -1);
  g_auto (LbAutoField) left = lb_auto_field_move (&front->left, axis, &grid, -1);
  g_auto (LbAutoField) shape = find_outline (self, front, &last, &left);
  LbAutoSection next = { place, .scale = front->last.scale };
  int area = lb_auto_field_area (&shape);
  gboolean is_past_neck =
      front->narrowest < NECK * front->widest && area > WIDENING * front->narrowest + 4;

  if (area > 0 && !is_past_neck)
    next.depth = lb_auto_field_depth (&shape);
  lb_auto_solid_loft (self->solid, axis, &front->last, &next);
  end_front (front);
  front->last = next;
  front->narrowest = area >= front->widest ? area : MIN (front->narrowest, area);
  front->widest = MAX (front->widest, area);
  LB_AUTO_FOR_CELLS (&left, cell)
  left.values[cell] = MAX (left.values[cell], shape.values[cell]);
  lb_auto_field_take (&front->left, &left);
  return TRUE;
}

gboolean
lb_auto_carry_advance (LbAutoCarry *self, GError **error)
{
  for (int i = 0; i < 2; i++)
    if (self->fronts[i].last.depth.count > 0 && !advance_front (self, &self->fronts[i], error))
      return FALSE;
  return TRUE;
}

gboolean
lb_auto_carry_is_done (const LbAutoCarry *self)
{
  return self->fronts[0].last.depth.count == 0 && self->fronts[1].last.depth.count == 0;
}

gboolean
lb_auto_carry_has_joined (const LbAutoCarry *self)
{
  return self->has_joined;
}
