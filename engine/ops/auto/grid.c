#include "ops/auto/grid.h"

#include "core/parallel.h"

/* Slices further apart than this many pixels tell each other nothing more. */
#define MOST_PITCH 32

void
lb_auto_pixel_pitch (const LbImage *image, float pitch[3])
{
  const double *spacing = image->info.geometry.spacing;
  gboolean is_volume = image->info.extent.depth > 1;
  double finest = MIN (MIN (spacing[0], spacing[1]), is_volume ? spacing[2] : G_MAXDOUBLE);

  for (int axis = 0; axis < 3; axis++)
    pitch[axis] = axis < 2 || is_volume ? (float) MIN (spacing[axis] / finest, MOST_PITCH) : 1;
}

LbAutoGrid
lb_auto_grid_fit (const LbImage *image, LbBox box, gsize most_cells)
{
  LbAutoGrid grid;
  float pixel[3], finest = G_MAXFLOAT;
  int axes = image->info.extent.depth > 1 ? 3 : 2, side = 1;

  lb_auto_pixel_pitch (image, pixel);
  lb_auto_box_corners (box, grid.origin, grid.end);
  do
    {
      for (int axis = 0; axis < 3; axis++)
        {
          grid.factor[axis] = axis < axes ? MAX ((int) lroundf ((float) side / pixel[axis]), 1) : 1;
          grid.size[axis] = LB_CEIL_DIV (grid.end[axis] - grid.origin[axis], grid.factor[axis]);
        }
      side++;
    }
  while (lb_auto_grid_count (&grid) > most_cells);

  for (int axis = 0; axis < axes; axis++)
    finest = MIN (finest, pixel[axis] * (float) grid.factor[axis]);
  for (int axis = 0; axis < 3; axis++)
    grid.pitch[axis] = axis < axes ? pixel[axis] * (float) grid.factor[axis] / finest : 1;
  return grid;
}

LbBox
lb_auto_grid_pixels (const LbAutoGrid *grid, const int low[3], const int high[3])
{
  int from[3], to[3];

  for (int axis = 0; axis < 3; axis++)
    {
      from[axis] = grid->origin[axis] + MAX (low[axis], 0) * grid->factor[axis];
      to[axis] = MIN (grid->origin[axis] + high[axis] * grid->factor[axis], grid->end[axis]);
    }
  return lb_auto_box (from, to);
}

gboolean
lb_auto_grid_cells (const LbAutoGrid *grid, LbBox box, int low[3], int high[3])
{
  box = lb_box_intersect (box, lb_auto_grid_box (grid));
  if (lb_box_is_empty (box))
    return FALSE;
  lb_auto_box_corners (box, low, high);
  for (int axis = 0; axis < 3; axis++)
    {
      low[axis] = (low[axis] - grid->origin[axis]) / grid->factor[axis];
      high[axis] = LB_CEIL_DIV (high[axis] - grid->origin[axis], grid->factor[axis]);
    }
  return TRUE;
}

typedef struct
{
  const LbAutoGrid *grid;
  const LbTileMap *map;
  LbLabel *labels;
} Sampling;

static inline int
middle_of (const LbAutoGrid *grid, int axis, int cell)
{
  return MIN (grid->origin[axis] + cell * grid->factor[axis] + grid->factor[axis] / 2,
              grid->end[axis] - 1);
}

static void
sample_rows (gpointer data, gsize begin, gsize end)
{
  const Sampling *task = data;
  const LbAutoGrid grid = *task->grid;
  const LbTileMap map = *task->map;

  for (int row = (int) begin; row < (int) end; row++)
    {
      int y = middle_of (&grid, 1, row % grid.size[1]),
          z = middle_of (&grid, 2, row / grid.size[1]);
      LbLabel *labels = task->labels + (gsize) row * grid.size[0];

      for (int x = 0; x < grid.size[0]; x++)
        labels[x] = lb_tile_map_get (&map, middle_of (&grid, 0, x), y, z).label;
    }
}

LbLabel *
lb_auto_grid_sample (const LbAutoGrid *grid, const LbTileMap *map)
{
  LbLabel *labels = g_new (LbLabel, lb_auto_grid_count (grid));

  lb_parallel_for ((gsize) grid->size[1] * grid->size[2], 64, sample_rows,
                   &(Sampling){ grid, map, labels });
  return labels;
}
