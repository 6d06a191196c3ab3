#include "ops/auto/volume/carry.h"

#include "core/parallel.h"
#include "ops/auto/volume/cut.h"
#include "ops/auto/volume/loft.h"

/* Cells along the radius of the first outline. The lengths below are in cells. */
#define CELLS_IN_RADIUS 14
/* The blur grows by the second with the grain. That is none where the slopes inside the painted
 * outline are this share of those on it, and whole at the next. */
#define LEAST_BLUR 0.45
#define GRAIN_BLUR 0.35
#define SMOOTH_SHARE 0.45F
#define GRAINY_SHARE 0.75F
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

/* For both fronts at once. */
#define BYTES_PER_CELL 200
/* A front goes on by itself for this many cells, which take some milliseconds. */
#define CELLS_IN_STRETCH 50000

typedef struct
{
  int way;
  GArray *sections; /* from the painted slice on; one without cells rounds the object off */
  /* Those that are not yet drawn hold just their shape, in place of the depth. */
  guint n_drawn; /* of the gaps between them */
  gboolean goes_on, has_joined;
  LbBox bounds;          /* of the last outline */
  LbBox reached;         /* of them all */
  LbAutoField left;      /* the shape of all earlier outlines, on the last one's grid */
  int widest, narrowest; /* areas: the second is since the first */
} Front;

struct _LbAutoCarry
{
  const LbAutoTarget *target;
  const LbAutoMark *mark;
  const LbAutoContrast *contrast;
  int side;      /* of a cell, in pixels of the finest axis */
  int thickness; /* of a cell, in slices */
  float stride;  /* how far an outline may well move from one slice to the next */
  float edge;    /* the slope of the tones across the first outline */
  float grain;
  LbAutoLikeness likeness;
  Front fronts[2];
};

static LbAutoSection *
get_section (const Front *front, guint index)
{
  return &g_array_index (front->sections, LbAutoSection, index);
}

static LbAutoSection *
get_last (const Front *front)
{
  return get_section (front, front->sections->len - 1);
}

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

static LbAutoField
read_tones (const LbAutoCarry *self, const LbAutoGrid *grid)
{
  LbAutoField tones = lb_auto_read_tones (self->contrast, grid);

  lb_auto_field_blur (&tones, LEAST_BLUR + GRAIN_BLUR * self->grain);
  return tones;
}

static float
measure_grain (const LbAutoCarry *self, const LbAutoField *core, const LbAutoField *outline)
{
  g_auto (LbAutoField) tones = lb_auto_read_tones (self->contrast, &core->grid);
  g_auto (LbAutoField) slope = lb_auto_field_slope (&tones, self->mark->axis);
  float share = lb_auto_field_quantile (&slope, core, 0.5)
                / (lb_auto_field_quantile (&slope, outline, 0.5) + 1e-4F);

  return CLAMP ((share - SMOOTH_SHARE) / (GRAINY_SHARE - SMOOTH_SHARE), 0, 1);
}

static void
learn (LbAutoCarry *self, const LbAutoField *depth, float ring_width)
{
  /* Cells on the outline are blends, but a thin object has no others. */
  const float rim = 0.6F;
  g_auto (LbAutoField) core = lb_auto_field_band (depth, rim, INFINITY);
  g_auto (LbAutoField) ring = lb_auto_field_band (depth, -ring_width, -rim);
  g_auto (LbAutoField) outline = lb_auto_field_band (depth, 0, rim);

  self->grain = measure_grain (self, &core, &outline);
  g_auto (LbAutoField) tones = read_tones (self, &depth->grid);
  g_auto (LbAutoField) slope = lb_auto_field_slope (&tones, self->mark->axis);

  lb_auto_likeness_init (&self->likeness, &tones, lb_auto_field_area (&core) > 8 ? &core : depth,
                         &ring, 0);
  self->edge = lb_auto_field_quantile (&slope, &outline, 0.5) + 1e-4F;
}

static void
clear_section (gpointer section)
{
  lb_auto_field_clear (&((LbAutoSection *) section)->depth);
}

static Front
start_front (const LbAutoCarry *self, int way, const LbAutoField *shape, const LbAutoField *depth)
{
  LbAutoSection first = { self->mark->place, lb_auto_field_copy (depth), (float) self->side };
  Front front = { way, g_array_new (FALSE, FALSE, sizeof first), .goes_on = TRUE };

  g_array_set_clear_func (front.sections, clear_section);
  g_array_append_val (front.sections, first);
  front.bounds = lb_auto_field_bounds (shape);
  front.reached =
      lb_box_intersect (lb_auto_box_slab (front.bounds, self->mark->axis,
                                          first.place - self->thickness / 2, self->thickness),
                        self->mark->task->bounds);
  front.left = lb_auto_field_copy (shape);
  front.widest = front.narrowest = lb_auto_field_area (shape);
  return front;
}

LbAutoCarry *
lb_auto_carry_new (const LbAutoTarget *target, const LbTileMap *outline, GError **error)
{
  const LbAutoMark *mark = target->mark;
  const LbAutoContrast *contrast = target->contrast;
  g_autofree LbAutoCarry *self = g_new (LbAutoCarry, 1);
  LbBox slice = lb_auto_mark_get_slice (mark);
  LbBox box = lb_auto_solid_bounds (outline, slice);
  float pitch[3];

  *self = (LbAutoCarry){ target, mark, contrast };
  if (lb_box_is_empty (box))
    return g_steal_pointer (&self);

  lb_auto_pixel_pitch (contrast->image, pitch);
  double area = lb_auto_solids_overlap (outline, outline, slice).common * pitch[0] * pitch[1]
                * pitch[2] / pitch[mark->axis];
  float radius = (float) sqrt (area / G_PI);
  self->side = MAX ((int) lroundf (radius / CELLS_IN_RADIUS), 1);

  float ring_width = MAX (RING_SHARE * radius / (float) self->side, 3);
  LbAutoGrid grid = lay_grid (self, box, ring_width + 2, mark->place);
  if (!lb_memory_check ((double) lb_auto_grid_count (&grid) * BYTES_PER_CELL, error))
    return NULL;
  self->thickness = grid.factor[mark->axis];
  self->stride = powf (MAX (grid.pitch[mark->axis], 1), 0.7F);
  grid.end[mark->axis] = (grid.origin[mark->axis] = mark->place) + 1;

  g_auto (LbAutoField) shape = lb_auto_solid_sample (outline, &grid);
  g_auto (LbAutoField) depth = lb_auto_field_depth (&shape);
  learn (self, &depth, ring_width);
  for (int i = 0; i < 2 && lb_auto_field_area (&shape) > 0; i++)
    self->fronts[i] = start_front (self, i == 0 ? 1 : -1, &shape, &depth);
  return g_steal_pointer (&self);
}

void
lb_auto_carry_free (LbAutoCarry *self)
{
  for (Front *front = self->fronts; front < self->fronts + 2; front++)
    {
      g_clear_pointer (&front->sections, g_array_unref);
      lb_auto_field_clear (&front->left);
    }
  g_free (self);
}

/* Returns the outline on the slice of @last's grid. @last and @left have been moved there. */
static LbAutoField
find_outline (const LbAutoCarry *self, Front *front, const LbAutoField *last,
              const LbAutoField *left)
{
  const LbAutoMark *mark = self->mark;
  LbAutoGrid behind = last->grid;
  behind.origin[mark->axis] = get_last (front)->depth.grid.origin[mark->axis];
  behind.end[mark->axis] = get_last (front)->depth.grid.end[mark->axis];

  g_auto (LbAutoField) tones = read_tones (self, &last->grid);
  g_auto (LbAutoField) last_tones = read_tones (self, &behind);
  g_auto (LbAutoField) strokes =
      lb_auto_draw_strokes (mark->task->problem->strokes, mark->label, &last->grid);
  g_auto (LbAutoField) force = lb_auto_field_depth (last);
  g_autofree LbLabel *taken = lb_auto_grid_sample (&last->grid, self->target->taken);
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
    if (lb_auto_target_is_barred_by (self->target, taken[cell]))
      sum = -LB_AUTO_BINDING;
    joined += hold > 0 && taken[cell] == mark->label;
    force.values[cell] = sum + LB_AUTO_BINDING * strokes.values[cell];
  }
  if (2 * joined > lb_auto_field_area (last))
    {
      front->has_joined = TRUE;
      return lb_auto_field_new (&last->grid, -1);
    }

  LbAutoField shape = lb_auto_cut (&force, &tones, (LbAutoOutlineCost){ STIFFNESS, self->edge });
  lb_auto_field_keep_anchored (&shape, last);
  return shape;
}

/* The last slice may lie nearer than the others. */
static int
get_next_place (const LbAutoCarry *self, const Front *front)
{
  int axis = self->mark->axis, first[3], end[3];

  lb_auto_box_corners (self->mark->task->bounds, first, end);
  return CLAMP (get_last (front)->place + front->way * self->thickness, first[axis], end[axis] - 1);
}

static void
advance_front (const LbAutoCarry *self, Front *front, int place, const LbAutoGrid *grid)
{
  int axis = self->mark->axis;
  g_auto (LbAutoField) last = lb_auto_field_move (&get_last (front)->depth, axis, grid, -1);
  g_auto (LbAutoField) left = lb_auto_field_move (&front->left, axis, grid, -1);
  g_auto (LbAutoField) shape = find_outline (self, front, &last, &left);
  LbAutoSection next = { place, .scale = (float) self->side };
  int area = lb_auto_field_area (&shape);
  gboolean is_past_neck =
      front->narrowest < NECK * front->widest && area > WIDENING * front->narrowest + 4;

  if ((front->goes_on = area > 0 && !is_past_neck))
    {
      next.depth = lb_auto_field_copy (&shape);
      front->bounds = lb_auto_field_bounds (&shape);
      front->reached = lb_box_union (front->reached, front->bounds);
    }
  g_array_append_val (front->sections, next);
  front->narrowest = area >= front->widest ? area : MIN (front->narrowest, area);
  front->widest = MAX (front->widest, area);
  LB_AUTO_FOR_CELLS (&left, cell)
  left.values[cell] = MAX (left.values[cell], shape.values[cell]);
  lb_auto_field_take (&front->left, &left);
}

typedef struct
{
  LbAutoCarry *carry;
  int most, counts[2];
  GError *errors[2];
} Stretch;

static void
advance_fronts (gpointer data, gsize index, gsize end)
{
  Stretch *stretch = data;
  const LbAutoCarry *self = stretch->carry;
  Front *front = &stretch->carry->fronts[index];

  for (gsize cells = 0;
       front->goes_on && stretch->counts[index] < stretch->most && cells < CELLS_IN_STRETCH;
       stretch->counts[index]++)
    {
      int place = get_next_place (self, front);
      LbAutoGrid grid = lay_grid (self, front->bounds, 3 * self->stride + 3, place);

      front->goes_on = place != get_last (front)->place
                       && lb_memory_check ((double) lb_auto_grid_count (&grid) * BYTES_PER_CELL,
                                           &stretch->errors[index]);
      if (front->goes_on)
        advance_front (self, front, place, &grid);
      cells += lb_auto_grid_count (&grid);
    }
}

int
lb_auto_carry_advance (LbAutoCarry *self, int most, GError **error)
{
  Stretch stretch = { self, most };

  lb_parallel_for (2, 1, advance_fronts, &stretch);
  if (!lb_propagate_first_error (error, stretch.errors, 2))
    return 0;
  return MAX (MAX (stretch.counts[0], stretch.counts[1]), 1);
}

gboolean
lb_auto_carry_is_done (const LbAutoCarry *self)
{
  return !self->fronts[0].goes_on && !self->fronts[1].goes_on;
}

gboolean
lb_auto_carry_has_joined (const LbAutoCarry *self)
{
  return self->fronts[0].has_joined || self->fronts[1].has_joined;
}

void
lb_auto_carry_draw (LbAutoCarry *self, LbTileMap *solid)
{
  for (Front *front = self->fronts; front < self->fronts + 2; front++)
    for (; front->sections != NULL && front->n_drawn + 1 < front->sections->len; front->n_drawn++)
      {
        LbAutoSection *next = get_section (front, front->n_drawn + 1);

        if (next->depth.count > 0)
          {
            LbAutoField depth = lb_auto_field_depth (&next->depth);
            lb_auto_field_take (&next->depth, &depth);
          }
        lb_auto_solid_loft (solid, self->mark->axis, next - 1, next);
      }
}

int
lb_auto_carry_get_side (const LbAutoCarry *self)
{
  return self->side;
}

float
lb_auto_carry_get_grain (const LbAutoCarry *self)
{
  return self->grain;
}

LbBox
lb_auto_carry_get_bounds (const LbAutoCarry *self)
{
  return lb_box_union (self->fronts[0].reached, self->fronts[1].reached);
}

typedef struct
{
  const LbAutoCarry *carry;
  LbAutoField shape;
} Sampling;

/* Gives each cell of some slices the depth in the nearest outline. */
static void
sample_slices (gpointer data, gsize begin, gsize end)
{
  const Sampling *sampling = data;
  const LbAutoCarry *self = sampling->carry;
  const LbAutoGrid *grid = &sampling->shape.grid;
  int axis = self->mark->axis;

  for (int index = (int) begin; index < (int) end; index++)
    {
      int apart = lb_auto_grid_middle (grid, axis, index) - self->mark->place;
      const Front *front = &self->fronts[apart < 0];
      guint nearest = (ABS (apart) + self->thickness / 2) / self->thickness;
      if (front->sections == NULL || nearest >= front->sections->len
          || get_section (front, nearest)->depth.count == 0)
        continue;

      LbAutoGrid flat = *grid;
      flat.size[axis] = 1;
      g_auto (LbAutoField) slice =
          lb_auto_field_move (&get_section (front, nearest)->depth, axis, &flat, -1);
      LbBox cells = lb_auto_box_slab (lb_box_whole (lb_auto_grid_extent (grid)), axis, index, 1);
      const float *next = slice.values;
      LB_AUTO_FOR_BOX (cells, u, v, w)
        sampling->shape.values[lb_auto_grid_index (grid, u, v, w)] = *next++;
    }
}

LbAutoField
lb_auto_carry_sample (const LbAutoCarry *self, const LbAutoGrid *grid)
{
  Sampling sampling = { self, lb_auto_field_new (grid, -1) };

  lb_parallel_for (grid->size[self->mark->axis], 2, sample_slices, &sampling);
  return sampling.shape;
}
