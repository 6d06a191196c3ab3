#include "ops/auto/grid.h"

#include "core/parallel.h"

/* Slices further apart than this many pixels tell each other nothing more. */
#define MOST_PITCH 32
#define CELLS_IN_PIECE 1024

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
  int height;
  LbAutoRowFunc func;
  gpointer data;
} Rows;

static void
visit_rows (gpointer data, gsize begin, gsize end)
{
  const Rows *rows = data;

  for (int row = (int) begin; row < (int) end; row++)
    rows->func (rows->data, row % rows->height, row / rows->height);
}

void
lb_auto_grid_for_rows (const LbAutoGrid *grid, LbAutoRowFunc func, gpointer data)
{
  gsize count = lb_auto_grid_count (grid);
  gsize grain = count < LB_AUTO_FEWEST_SHARED_CELLS ? count : CELLS_IN_PIECE;

  if (count > 0)
    lb_parallel_for (count / grid->size[0], LB_CEIL_DIV (grain, grid->size[0]), visit_rows,
                     &(Rows){ grid->size[1], func, data });
}

typedef struct
{
  const LbAutoGrid *grid;
  const LbTileMap *map;
  LbCell *cells;
} Reading;

static void
read_row (gpointer data, int v, int w)
{
  const Reading *reading = data;
  const LbAutoGrid grid = *reading->grid;
  const LbTileMap map = *reading->map;
  LbCell *row = reading->cells + lb_auto_grid_index (&grid, 0, v, w);
  int y = lb_auto_grid_middle (&grid, 1, v), z = lb_auto_grid_middle (&grid, 2, w);

  for (int u = 0; u < grid.size[0]; u++)
    row[u] = lb_tile_map_get (&map, lb_auto_grid_middle (&grid, 0, u), y, z);
}

void
lb_auto_grid_read (const LbAutoGrid *grid, const LbTileMap *map, gpointer cells)
{
  lb_auto_grid_for_rows (grid, read_row, &(Reading){ grid, map, cells });
}

LbLabel *
lb_auto_grid_sample (const LbAutoGrid *grid, const LbTileMap *map)
{
  LbLabel *labels = g_new (LbLabel, lb_auto_grid_count (grid));

  lb_auto_grid_read (grid, map, labels);
  return labels;
}
