/* A number for each cell of a grid. One that stands for a shape is positive inside it.
 *
 * A slice is a grid with one cell along some axis, so everything here serves slices of any view and
 * blocks alike. Fields are allocated with g_new(): check for their memory first. */
#pragma once

#include "ops/auto/grid.h"

typedef struct
{
  LbAutoGrid grid;
  int count;
  float *values;
} LbAutoField;

/* Cells of about @side pixels of the finest axis, which is then the unit of the grid's pitch. */
LbAutoGrid lb_auto_grid_new (const LbImage *image, LbBox box, int side);
/* The same, after raising @side until there are at most @most_cells. */
LbAutoGrid lb_auto_grid_coarsen (const LbImage *image, LbBox box, gsize most_cells, int *side);
/* @box and all within @distance of it, in pixels of the finest axis, cut to @bounds. */
LbBox lb_auto_box_surround (const LbImage *image, LbBox box, double distance, LbBox bounds);
/* @box with the part from @first to @first + @count in place of its own along @axis. */
LbBox lb_auto_box_slab (LbBox box, int axis, int first, int count);
/* The diagonal, in pixels of the finest axis, leaving out @axis. */
float lb_auto_box_length (const LbImage *image, LbBox box, int axis);

LbAutoField lb_auto_field_new (const LbAutoGrid *grid, float value);
LbAutoField lb_auto_field_copy (const LbAutoField *self);
void lb_auto_field_clear (LbAutoField *self);
/* Clears @self, and moves @other into it. */
void lb_auto_field_take (LbAutoField *self, LbAutoField *other);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbAutoField, lb_auto_field_clear)

#define LB_AUTO_FOR_CELLS(field, cell) for (int cell = 0; cell < (field)->count; cell++)

/* Between the cells, at a pixel. Beyond the grid the border repeats. */
float lb_auto_field_at (const LbAutoField *self, int x, int y, int z);
/* The slice @self, moved along @axis onto @grid; @outside where it does not reach. */
LbAutoField lb_auto_field_move (const LbAutoField *self, int axis, const LbAutoGrid *grid,
                                float outside);

/* The rest is for shapes. */
int lb_auto_field_area (const LbAutoField *self);
int lb_auto_field_common_area (const LbAutoField *self, const LbAutoField *other);
double lb_auto_field_dice (const LbAutoField *self, const LbAutoField *other);
LbBox lb_auto_field_bounds (const LbAutoField *self);
/* Keeps the pieces that have a cell in @anchor. The others' cells become -1. */
void lb_auto_field_keep_anchored (LbAutoField *self, const LbAutoField *anchor);
/* The distance from the outline in units of the pitch, positive inside. */
LbAutoField lb_auto_field_depth (const LbAutoField *self);

/* The shape of the cells whose values lie between @low and @high. */
LbAutoField lb_auto_field_band (const LbAutoField *self, float low, float high);

void lb_auto_field_blur (LbAutoField *self, double sigma);
/* The value that @share of the cells in the shape @where lie under; 0 if there are none. */
float lb_auto_field_quantile (const LbAutoField *self, const LbAutoField *where, double share);
/* How steep it is along the axes other than @axis, which may be -1. */
LbAutoField lb_auto_field_slope (const LbAutoField *self, int axis);
