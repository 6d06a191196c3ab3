/* A box of the image, cut into cells of whole pixels. */
#pragma once

#include "core/tile-map.h"

typedef struct
{
  int origin[3], end[3]; /* in pixels */
  int factor[3];         /* pixels to a cell */
  int size[3];           /* in cells */
  float pitch[3];        /* a cell's sides, the shortest being 1 */
} LbAutoGrid;

/* A pixel's sides, the shortest being 1. */
void lb_auto_pixel_pitch (const LbImage *image, float pitch[3]);

/* The finest grid with at most @most_cells, of cells as near to cubes as they can be. */
LbAutoGrid lb_auto_grid_fit (const LbImage *image, LbBox box, gsize most_cells);

/* The pixels of the cells from @low up to but without @high. */
LbBox lb_auto_grid_pixels (const LbAutoGrid *grid, const int low[3], const int high[3]);
/* The cells that hold any pixel of @box. FALSE where there are none. */
gboolean lb_auto_grid_cells (const LbAutoGrid *grid, LbBox box, int low[3], int high[3]);

/* A pass over fewer cells is done before other threads could join in. */
#define LB_AUTO_FEWEST_SHARED_CELLS 16384

/* Calls @func on each row of cells, from several threads at once. */
typedef void (*LbAutoRowFunc) (gpointer data, int v, int w);
void lb_auto_grid_for_rows (const LbAutoGrid *grid, LbAutoRowFunc func, gpointer data);
/* Along @axis, the pixel in the middle of the cell with that @index. */
static inline int
lb_auto_grid_middle (const LbAutoGrid *grid, int axis, int index)
{
  return MIN (grid->origin[axis] + index * grid->factor[axis] + grid->factor[axis] / 2,
              grid->end[axis] - 1);
}

/* Fills @cells, of 32 bits each, with what @map holds in the middle of each cell. */
void lb_auto_grid_read (const LbAutoGrid *grid, const LbTileMap *map, gpointer cells);
/* The same for labels, in a new array. */
LbLabel *lb_auto_grid_sample (const LbAutoGrid *grid, const LbTileMap *map);

static inline LbBox
lb_auto_box (const int low[3], const int high[3])
{
  return (LbBox){ low[0], low[1], low[2], high[0] - low[0], high[1] - low[1], high[2] - low[2] };
}

static inline void
lb_auto_box_corners (LbBox box, int low[3], int high[3])
{
  memcpy (low, (int[3]){ box.x, box.y, box.z }, sizeof (int[3]));
  memcpy (high, (int[3]){ box.x + box.width, box.y + box.height, box.z + box.depth },
          sizeof (int[3]));
}

static inline LbBox
lb_auto_grid_box (const LbAutoGrid *grid)
{
  return lb_auto_box (grid->origin, grid->end);
}

static inline LbExtent
lb_auto_grid_extent (const LbAutoGrid *grid)
{
  return (LbExtent){ grid->size[0], grid->size[1], grid->size[2] };
}

static inline gsize
lb_auto_grid_count (const LbAutoGrid *grid)
{
  return lb_extent_count (lb_auto_grid_extent (grid));
}

static inline gboolean
lb_auto_grid_is_coarse (const LbAutoGrid *grid)
{
  return grid->factor[0] > 1 || grid->factor[1] > 1 || grid->factor[2] > 1;
}

static inline int
lb_auto_grid_index (const LbAutoGrid *grid, int x, int y, int z)
{
  return (z * grid->size[1] + y) * grid->size[0] + x;
}

/* The cell that holds a pixel. */
static inline int
lb_auto_grid_locate (const LbAutoGrid *grid, int x, int y, int z)
{
  return lb_auto_grid_index (grid, (x - grid->origin[0]) / grid->factor[0],
                             (y - grid->origin[1]) / grid->factor[1],
                             (z - grid->origin[2]) / grid->factor[2]);
}

/* Lists the cells beside @cell, and returns their count. @at gets its own place. */
static inline int
lb_auto_grid_neighbours (const LbAutoGrid *grid, int cell, int neighbours[6], int at[3])
{
  const int width = grid->size[0], height = grid->size[1], depth = grid->size[2];
  const int strides[3] = { 1, width, width * height }, sizes[3] = { width, height, depth };
  int count = 0, row = cell / width;

  at[0] = cell - row * width;
  at[2] = depth > 1 ? row / height : 0;
  at[1] = row - at[2] * height;
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; axis++)
    {
      if (at[axis] > 0)
        neighbours[count++] = cell - strides[axis];
      if (at[axis] + 1 < sizes[axis])
        neighbours[count++] = cell + strides[axis];
    }
  return count;
}

#define LB_AUTO_FOR_BOX(box, u, v, w)                                                              \
  for (int w = (box).z; w < (box).z + (box).depth; w++)                                            \
    for (int v = (box).y; v < (box).y + (box).height; v++)                                         \
      for (int u = (box).x; u < (box).x + (box).width; u++)
