#include "ops/auto/volume/reading.h"

#include "ops/auto/volume/branches.h"
#include "ops/auto/volume/recut.h"
#include "ops/auto/volume/surface.h"

/* Cells are the carry's own unless there would be more than this. */
#define MOST_CELLS 600000
#define BYTES_PER_CELL 100
#define CONTRAST_MARGIN 0.1
/* In cells, where the grain is at its worst. */
#define GRAIN_BLUR 0.6
/* The overlap with the carried object from which the cut is taken. It wears thin objects away. */
#define AGREEMENT 0.8
/* The share of its volume that an object must keep in a wider box. */
#define LEAST_KEPT 0.9

typedef struct
{
  LbAutoField tones;
  LbAutoField barred; /* the shape of other objects, and of their and the background's strokes;
                         below 0 under the object's own */
  LbAutoField shape;  /* no cells where the carry is to stand */
  gboolean is_plain;
} Reading;

static void
clear_reading (Reading *self)
{
  lb_auto_field_clear (&self->tones);
  lb_auto_field_clear (&self->barred);
  lb_auto_field_clear (&self->shape);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reading, clear_reading)

static LbAutoField
find_barred (const LbAutoTarget *target, const LbAutoGrid *grid)
{
  const LbAutoMark *mark = target->mark;
  LbAutoField barred = lb_auto_draw_strokes (mark->task->problem->strokes, mark->label, grid);
  g_autofree LbLabel *taken = lb_auto_grid_sample (grid, target->taken);

  LB_AUTO_FOR_CELLS (&barred, cell)
  barred.values[cell] =
      lb_auto_target_is_barred_by (target, taken[cell]) ? 1 : -barred.values[cell];
  return barred;
}

static LbAutoField
recut (const Reading *self, const LbAutoMark *mark, const LbAutoField *depth, float grain)
{
  g_auto (LbAutoField) tones = lb_auto_field_copy (&self->tones);

  if (grain > 0)
    lb_auto_field_blur (&tones, GRAIN_BLUR * grain);
  return lb_auto_recut (mark, depth, &tones, &self->barred);
}

static gboolean
read_box (Reading *self, const LbAutoTarget *target, const LbAutoCarry *carry, LbBox box,
          GError **error)
{
  const LbImage *image = target->contrast->image;
  int side = lb_auto_carry_get_side (carry);
  LbAutoGrid grid = lb_auto_grid_coarsen (image, box, MOST_CELLS, &side);

  if (!lb_job_check (target->mark->task->job, error)
      || !lb_memory_check ((double) lb_auto_grid_count (&grid) * BYTES_PER_CELL, error))
    return FALSE;

  g_auto (LbAutoField) carried = lb_auto_carry_sample (carry, &grid);
  g_auto (LbAutoField) depth = lb_auto_field_depth (&carried);
  self->tones = lb_auto_read_tones (target->contrast, &grid);
  self->barred = find_barred (target, &grid);
  self->shape = recut (self, target->mark, &depth, lb_auto_carry_get_grain (carry));
  if (!lb_job_check (target->mark->task->job, error))
    return FALSE;

  gboolean agrees = lb_auto_field_dice (&carried, &self->shape) > AGREEMENT;
  for (int cell = 0; !agrees && cell < depth.count; cell++)
    self->shape.values[cell] = depth.values[cell] > 0 ? 1 : -1;
  self->is_plain =
      lb_auto_add_branches (&self->shape, &depth, &self->tones, &self->barred, target->mark->axis);
  if (!agrees && !self->is_plain)
    lb_auto_field_clear (&self->shape);
  return TRUE;
}

/* The pixels of @grid, with @room more along each axis on the sides where @reached touches its end.
 * It grows by whole cells, which so stay where they were. */
static LbBox
widen (const LbAutoGrid *grid, LbBox reached, float room, LbBox bounds)
{
  int low[3], high[3];

  lb_auto_box_corners (reached, low, high);
  for (int axis = 0; axis < 3; axis++)
    {
      int pixels = MAX ((int) ceilf (room / grid->pitch[axis]), 2) * grid->factor[axis];

      low[axis] = grid->origin[axis] - (low[axis] == grid->origin[axis] ? pixels : 0);
      high[axis] = grid->end[axis] + (high[axis] == grid->end[axis] ? pixels : 0);
    }
  return lb_box_intersect (lb_auto_box (low, high), bounds);
}

static double
count_pixels (const LbAutoField *shape)
{
  const int *factor = shape->grid.factor;

  return (double) lb_auto_field_area (shape) * factor[0] * factor[1] * factor[2];
}

/* Reads ever wider boxes, while a plain object runs out of the last. */
static gboolean
follow_branches (Reading *self, const LbAutoTarget *target, const LbAutoCarry *carry,
                 GError **error)
{
  while (self->is_plain)
    {
      const LbAutoGrid *grid = &self->shape.grid;
      float longest = 0;

      for (int axis = 0; axis < 3; axis++)
        longest = MAX (longest, (float) grid->size[axis] * grid->pitch[axis]);

      LbBox box =
          widen (grid, lb_auto_field_bounds (&self->shape), longest, target->mark->task->bounds);
      g_auto (Reading) wider = { 0 };
      if (lb_extent_equal (lb_box_extent (box), lb_box_extent (lb_auto_grid_box (grid))))
        break;
      if (!read_box (&wider, target, carry, box, error))
        return FALSE;
      /* Wider cells may be too coarse for the branches. */
      if (!wider.is_plain || count_pixels (&wider.shape) < LEAST_KEPT * count_pixels (&self->shape))
        break;

      Reading narrower = *self;
      *self = wider;
      wider = narrower;
    }
  return TRUE;
}

gboolean
lb_auto_read_in_3d (const LbAutoTarget *target, const LbAutoCarry *carry, LbTileMap **solid,
                    gboolean *is_plain, GError **error)
{
  LbAutoContrast contrast = lb_auto_contrast_widen (target->contrast, CONTRAST_MARGIN);
  LbAutoTarget widened = { target->mark, &contrast, target->taken, target->yielding };
  LbBox box = lb_auto_carry_get_bounds (carry);
  g_auto (Reading) reading = { 0 };

  *is_plain = FALSE;
  if (lb_box_is_empty (box))
    return TRUE;

  LbAutoGrid tight = lb_auto_grid_new (contrast.image, box, lb_auto_carry_get_side (carry));
  if (!read_box (&reading, &widened, carry,
                 widen (&tight, box, LB_AUTO_RECUT_MARGIN, target->mark->task->bounds), error)
      || !follow_branches (&reading, &widened, carry, error))
    return FALSE;
  if (reading.shape.count == 0)
    return TRUE;

  *is_plain = reading.is_plain;
  *solid =
      lb_auto_settle_surface (&widened, &reading.shape, &reading.tones, reading.is_plain, error);
  return *solid != NULL;
}
