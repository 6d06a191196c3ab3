#include "ops/auto/volume/cut.h"

#define CUT_ROUNDS 50
#define COST_ON_EDGE 0.15F
#define GEODESIC_SWEEPS 4
#define UNREACHED 1e9F

/* The cost of parting each cell from the next along @axis; 0 where there is none. */
static void
weigh_links (const LbAutoField *tones, LbAutoOutlineCost cost, int axis, int stride, float *links)
{
  const LbAutoGrid *grid = &tones->grid;
  float pitch = grid->pitch[axis], sharpness = 1 / (cost.edge * cost.edge * pitch);

  for (int cell = 0; cell + stride < tones->count; cell++)
    if (cell / stride % grid->size[axis] + 1 < grid->size[axis])
      {
        float rise = tones->values[cell + stride] - tones->values[cell];
        links[cell] = cost.stiffness / pitch * (COST_ON_EDGE + expf (-sharpness * rise * rise));
      }
}

static void
push_flow (int count, int stride, float rate, const float *restrict links,
           const float *restrict ahead, float *restrict flow, float *restrict pull)
{
  for (int cell = 0; cell + stride < count; cell++)
    {
      float wanted = flow[cell] + rate * (ahead[cell + stride] - ahead[cell]);
      flow[cell] = MAX (MIN (wanted, links[cell]), -links[cell]);
      pull[cell] += flow[cell];
    }
  for (int cell = stride; cell < count; cell++)
    pull[cell] -= flow[cell - stride];
}

/* A level set in its convex form, by the primal-dual method of Chambolle and Pock (2011). */
LbAutoField
lb_auto_cut (const LbAutoField *force, const LbAutoField *tones, LbAutoOutlineCost cost)
{
  const int *size = force->grid.size, count = force->count;
  const int strides[3] = { 1, size[0], size[0] * size[1] };
  g_autofree float *room = g_new0 (float, 8 * (gsize) count);
  float *links = room, *flow = room + 3 * (gsize) count, *ahead = flow + 3 * (gsize) count,
        *pull = ahead + count;
  LbAutoField shape = lb_auto_field_new (&force->grid, 0);
  /* The product of the two rates must stay within 1/12, and flows scale with the stiffness. */
  float rate = 0.5F / MAX (cost.stiffness, 0.5F);

  for (int axis = 0; axis < 3; axis++)
    weigh_links (tones, cost, axis, strides[axis], links + axis * (gsize) count);
  LB_AUTO_FOR_CELLS (force, cell)
  ahead[cell] = shape.values[cell] = force->values[cell] > 0;
  for (int round = 0; round < CUT_ROUNDS; round++)
    {
      memcpy (pull, force->values, count * sizeof (float));
      for (int axis = 0; axis < 3; axis++)
        if (size[axis] > 1)
          push_flow (count, strides[axis], 1 / (12 * rate), links + axis * (gsize) count, ahead,
                     flow + axis * (gsize) count, pull);
      for (int cell = 0; cell < count; cell++)
        {
          float next = MAX (MIN (shape.values[cell] + rate * pull[cell], 1), 0);
          ahead[cell] = 2 * next - shape.values[cell];
          shape.values[cell] = next;
        }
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
