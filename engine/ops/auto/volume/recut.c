#include "ops/auto/volume/recut.h"

#include "ops/auto/volume/contrast.h"
#include "ops/auto/volume/cut.h"

/* Lengths are in cells. The object's tones are learnt this near to the painted slice, where the
 * carry has not yet strayed. */
#define TRUSTED 4
/* Cells on the surface are blends. */
#define RIM 0.6F
#define STIFFNESS 3

/* The forces beside that of a cell's tone, which is at most 1. The carried surface holds each side,
 * and more on the painted slice. The object is favoured there, and less with the distance. */
#define HOLD 0.3F
#define PAINTED_HOLD 1.0F
#define FAVOUR 0.3F
#define FAVOUR_REACH 20.0F

/* A leak has the object's tones, but stands out less from what is round it. Slices are in doubt
 * from this share of the painted one's distinctness down to the next, and from this many of its
 * radii away to one more. The force inwards is there held to this, divided by the radius, which
 * carries a surface only where it lies on an edge. */
#define DISTINCT_SHARE 0.85F
#define INDISTINCT_SHARE 0.6F
#define NEAR_RADII 0.5F
#define MOST_DOUBTFUL_FORCE 2.5F

typedef struct
{
  float remoteness; /* from the painted slice */
  float inner_likeness, n_inner, outer_likeness, n_outer;
  float favour, doubt;
} Slice;

/* Runs over the cells of @grid in their order, with the @slice that each lies on. */
#define FOR_CELLS_ON_SLICES(grid, axis, slices, slice, cell)                                       \
  for (int w = 0, cell = 0; w < (grid)->size[2]; w++)                                              \
    for (int v = 0; v < (grid)->size[1]; v++)                                                      \
      for (Slice *slice = (slices)                                                                 \
                          + ((axis) == 2   ? w                                                     \
                             : (axis) == 1 ? v                                                     \
                                           : 0);                                                   \
           cell < lb_auto_grid_index (grid, 0, v + 1, w); cell++, slice += (axis) == 0)

static float
measure_distinctness (const Slice *slice)
{
  return slice->inner_likeness / MAX (slice->n_inner, 1)
         - slice->outer_likeness / MAX (slice->n_outer, 1);
}

static void
judge_slices (Slice *slices, int count, const Slice *painted, float radius)
{
  float usual = MAX (measure_distinctness (painted), 1e-3F);

  for (Slice *slice = slices; slice < slices + count; slice++)
    {
      float lack = (DISTINCT_SHARE - measure_distinctness (slice) / usual)
                   / (DISTINCT_SHARE - INDISTINCT_SHARE);

      slice->doubt = CLAMP (lack, 0, 1) * CLAMP (slice->remoteness / radius - NEAR_RADII, 0, 1);
      slice->favour = FAVOUR * MAX (1 - slice->remoteness / FAVOUR_REACH, 0);
    }
}

/* @painted is the depth on the painted slice alone, which has the number @own. */
static LbAutoField
sum_forces (int axis, int own, const LbAutoField *depth, const LbAutoField *painted,
            const LbAutoField *tones)
{
  const LbAutoGrid *grid = &depth->grid;
  g_autofree Slice *slices = g_new0 (Slice, grid->size[axis]);
  g_auto (LbAutoField) core = lb_auto_field_band (depth, RIM, INFINITY);
  g_auto (LbAutoField) ring = lb_auto_field_band (depth, -LB_AUTO_RECUT_MARGIN, -RIM);
  LbAutoField force = lb_auto_field_new (grid, 0);
  LbAutoLikeness likeness;

  for (int i = 0; i < grid->size[axis]; i++)
    slices[i].remoteness = (float) ABS (i - own) * grid->pitch[axis];
  FOR_CELLS_ON_SLICES (grid, axis, slices, slice, cell)
  if (slice->remoteness > TRUSTED)
    core.values[cell] = -1;
  lb_auto_likeness_init (&likeness, tones, lb_auto_field_area (&core) > 8 ? &core : depth, &ring,
                         0);

  FOR_CELLS_ON_SLICES (grid, axis, slices, slice, cell)
  {
    float like = force.values[cell] = lb_auto_likeness_of (&likeness, tones->values[cell]);

    if (depth->values[cell] > 0)
      slice->inner_likeness += like, slice->n_inner++;
    else if (ring.values[cell] > 0)
      slice->outer_likeness += like, slice->n_outer++;
  }

  float area = MAX (slices[own].n_inner, 1) * grid->pitch[0] * grid->pitch[1] * grid->pitch[2]
               / grid->pitch[axis];
  float radius = sqrtf (area / (float) G_PI), most = MOST_DOUBTFUL_FORCE / radius;
  judge_slices (slices, grid->size[axis], &slices[own], radius);
  FOR_CELLS_ON_SLICES (grid, axis, slices, slice, cell)
  {
    float sum = force.values[cell] + HOLD * CLAMP (depth->values[cell], -LB_AUTO_RECUT_MARGIN, 1)
                + PAINTED_HOLD * CLAMP (painted->values[cell], -1, 1) + slice->favour;

    force.values[cell] = sum - slice->doubt * MAX (sum - most, 0);
  }
  return force;
}

LbAutoField
lb_auto_recut (const LbAutoMark *mark, const LbAutoField *depth, const LbAutoField *tones,
               const LbAutoField *barred)
{
  const LbAutoGrid *grid = &depth->grid;
  int axis = mark->axis, own = (mark->place - grid->origin[axis]) / grid->factor[axis];
  LbBox slice = lb_auto_box_slab (lb_box_whole (lb_auto_grid_extent (grid)), axis, own, 1);
  g_auto (LbAutoField) painted = lb_auto_field_new (grid, 0);

  LB_AUTO_FOR_BOX (slice, u, v, w)
    painted.values[lb_auto_grid_index (grid, u, v, w)] =
        depth->values[lb_auto_grid_index (grid, u, v, w)];

  g_auto (LbAutoField) force = sum_forces (axis, own, depth, &painted, tones);
  LB_AUTO_FOR_CELLS (depth, cell)
  if (barred->values[cell] > 0 || (barred->values[cell] < 0 && depth->values[cell] > 0))
    force.values[cell] = -LB_AUTO_BINDING * barred->values[cell];

  g_auto (LbAutoField) rim = lb_auto_field_band (depth, 0, RIM);
  g_auto (LbAutoField) slope = lb_auto_field_slope (tones, -1);
  LbAutoOutlineCost cost = { STIFFNESS, lb_auto_field_quantile (&slope, &rim, 0.5) + 1e-4F };
  LbAutoField shape = lb_auto_cut (&force, tones, cost);
  lb_auto_field_keep_anchored (&shape, &painted);
  return shape;
}
