#include "ops/auto/volume/cut.h"

#include "core/parallel.h"
#include "core/vectors.h"

#define CUT_ROUNDS 50
#define COST_ON_EDGE 0.15F
#define CELLS_IN_PIECE 2048
#define GEODESIC_SWEEPS 4
#define UNREACHED 1e9F

/* Each cell has a link to the next along each axis, whose cost bounds the flow in it. Links that
 * leave the grid cost nothing, and the arrays have zeros beyond their ends, so no loop minds a
 * border.
 */
typedef struct
{
  const LbAutoField *force, *tones;
  LbAutoOutlineCost cost;
  int n_axes; /* a slice has two */
  int axes[3], strides[3];
  float *links[3], *flows[3];
  float *shape, *ahead; /* from 0 to 1; and where that is heading */
  float rate;
} Cut;

static void
start_row (gpointer data, int v, int w)
{
  const Cut *self = data;
  const LbAutoGrid *grid = &self->tones->grid;
  int first = lb_auto_grid_index (grid, 0, v, w);

  for (int i = 0; i < self->n_axes; i++)
    {
      int axis = self->axes[i];
      float pitch = grid->pitch[axis], sharpness = 1 / (self->cost.edge * self->cost.edge * pitch);
      int count = axis == 0                                    ? grid->size[0] - 1
                  : (axis == 1 ? v : w) + 1 < grid->size[axis] ? grid->size[0]
                                                               : 0;

      for (int cell = first; cell < first + count; cell++)
        {
          float rise = self->tones->values[cell + self->strides[i]] - self->tones->values[cell];
          self->links[i][cell] =
              self->cost.stiffness / pitch * (COST_ON_EDGE + expf (-sharpness * rise * rise));
        }
    }
  for (int cell = first; cell < first + grid->size[0]; cell++)
    self->ahead[cell] = self->shape[cell] = self->force->values[cell] > 0;
}

LB_VECTORIZED static void
push_flows (gpointer data, gsize begin, gsize end)
{
  const Cut *self = data;
  /* The product of the two rates must stay within 1/12. */
  float rate = 1 / (12 * self->rate);

  for (int i = 0; i < self->n_axes; i++)
    {
      const float *restrict here = self->ahead, *restrict next = self->ahead + self->strides[i];
      const float *restrict links = self->links[i];
      float *restrict flow = self->flows[i];

      for (gsize cell = begin; cell < end; cell++)
        flow[cell] =
            MAX (MIN (flow[cell] + rate * (next[cell] - here[cell]), links[cell]), -links[cell]);
    }
}

G_ALWAYS_INLINE static inline void
move_cells (const Cut *self, int n_axes, float *restrict shape, float *restrict ahead, int begin,
            int end)
{
  for (int cell = begin; cell < end; cell++)
    {
      float pull = self->force->values[cell];

      for (int i = 0; i < n_axes; i++)
        pull = pull + self->flows[i][cell] - self->flows[i][cell - self->strides[i]];

      float next = MAX (MIN (shape[cell] + self->rate * pull, 1), 0);
      ahead[cell] = 2 * next - shape[cell];
      shape[cell] = next;
    }
}

LB_VECTORIZED static void
move_shape (gpointer data, gsize begin, gsize end)
{
  const Cut *self = data;

  /* With a constant count of axes, the loop is vectorised. */
  if (self->n_axes == 2)
    move_cells (self, 2, self->shape, self->ahead, (int) begin, (int) end);
  else
    move_cells (self, 3, self->shape, self->ahead, (int) begin, (int) end);
}

/* A level set in its convex form, by the primal-dual method of Chambolle and Pock (2011). */
LbAutoField
lb_auto_cut (const LbAutoField *force, const LbAutoField *tones, LbAutoOutlineCost cost)
{
  const int *size = force->grid.size;
  LbAutoField shape = lb_auto_field_new (&force->grid, 0);
  /* Flows scale with the stiffness. */
  Cut self = { force, tones, cost, .shape = shape.values,
               .rate = 0.5F / MAX (cost.stiffness, 0.5F) };
  gsize padding = 0;

  for (int axis = 0, stride = 1; axis < 3; stride *= size[axis++])
    if (size[axis] > 1 || self.n_axes < axis)
      {
        self.axes[self.n_axes] = axis;
        padding = self.strides[self.n_axes++] = stride;
      }

  gsize span = force->count + padding;
  g_autofree float *room = g_new0 (float, (2 * self.n_axes + 1) * span);
  self.ahead = room;
  for (int i = 0; i < self.n_axes; i++)
    {
      self.links[i] = room + (2 * i + 1) * span;
      self.flows[i] = self.links[i] + span + padding;
    }
  lb_auto_grid_for_rows (&force->grid, start_row, &self);

  gsize grain =
      force->count < LB_AUTO_FEWEST_SHARED_CELLS ? LB_AUTO_FEWEST_SHARED_CELLS : CELLS_IN_PIECE;
  for (int round = 0; round < CUT_ROUNDS; round++)
    {
      lb_parallel_for (force->count, grain, push_flows, &self);
      lb_parallel_for (force->count, grain, move_shape, &self);
    }
  LB_AUTO_FOR_CELLS (force, cell)
  shape.values[cell] = 2 * shape.values[cell] - 1;
  return shape;
}

/* Shortens the paths to the cells of a row, by a step from those that lie @by from them. */
static void
relax_row (LbAutoField *distance, const LbAutoField *tones, float climb, int y, int z,
           const int by[3])
{
  const LbAutoGrid *grid = &distance->grid;
  if (y + by[1] < 0 || y + by[1] >= grid->size[1] || z + by[2] < 0 || z + by[2] >= grid->size[2])
    return;

  int row = lb_auto_grid_index (grid, 0, y, z), count = grid->size[0] - ABS (by[0]);
  int apart = lb_auto_grid_index (grid, by[0], by[1], by[2]), way = by[0] > 0 ? -1 : 1;
  float length = 0;
  for (int axis = 0; axis < 3; axis++)
    length += ABS (by[axis]) * grid->pitch[axis] * grid->pitch[axis];
  for (int cell = row + (by[0] > 0 ? count - 1 : -by[0]); count-- > 0; cell += way)
    {
      float rise = climb * (tones->values[cell] - tones->values[cell + apart]);
      float path = distance->values[cell + apart] + sqrtf (length + rise * rise);
      distance->values[cell] = MIN (distance->values[cell], path);
    }
}

/* Sweeps to and fro. That finds paths of a few bends, which is enough near a stroke. */
LbAutoField
lb_auto_geodesic (const LbAutoField *source, const LbAutoField *tones, float climb)
{
  const int *size = source->grid.size;
  LbAutoField distance = lb_auto_field_new (&source->grid, 0);

  LB_AUTO_FOR_CELLS (source, cell)
  distance.values[cell] = source->values[cell] > 0 ? 0 : UNREACHED;
  for (int sweep = 0, way = 1; sweep < GEODESIC_SWEEPS; sweep++, way = -way)
    for (int i = 0; i < size[1] * size[2]; i++)
      {
        int row = way > 0 ? i : size[1] * size[2] - 1 - i;

        /* The 13 neighbours that come before a cell, the one in its own row last. */
        for (int k = 0; k < 13; k++)
          relax_row (&distance, tones, climb, row % size[1], row / size[1],
                     (int[]){ way * (k % 3 - 1), way * (k / 3 % 3 - 1), way * (k / 9 - 1) });
      }
  return distance;
}
