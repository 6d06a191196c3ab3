#include "ops/auto/volume/field.h"

#include "core/floats.h"
#include "core/statistics.h"
#include "ops/auto/raster.h"

/* Stands for the depth of a shape without an outline. */
#define FAR 1e4F

LbAutoGrid
lb_auto_grid_new (const LbImage *image, LbBox box, int side)
{
  LbAutoGrid grid;

  lb_auto_pixel_pitch (image, grid.pitch);
  lb_auto_box_corners (box, grid.origin, grid.end);
  for (int axis = 0; axis < 3; axis++)
    {
      grid.factor[axis] = MAX ((int) lroundf ((float) side / grid.pitch[axis]), 1);
      grid.size[axis] = LB_CEIL_DIV (grid.end[axis] - grid.origin[axis], grid.factor[axis]);
      grid.pitch[axis] *= (float) grid.factor[axis] / (float) side;
    }
  return grid;
}

LbAutoGrid
lb_auto_grid_coarsen (const LbImage *image, LbBox box, gsize most_cells, int *side)
{
  LbAutoGrid grid = lb_auto_grid_new (image, box, *side);

  while (lb_auto_grid_count (&grid) > most_cells)
    grid = lb_auto_grid_new (image, box, ++*side);
  return grid;
}

LbBox
lb_auto_box_surround (const LbImage *image, LbBox box, double distance, LbBox bounds)
{
  int low[3], high[3];
  float pitch[3];

  lb_auto_pixel_pitch (image, pitch);
  lb_auto_box_corners (box, low, high);
  for (int axis = 0; axis < 3; axis++)
    {
      int margin = (int) MIN (ceil (distance / pitch[axis]), LB_MAX_SIDE);
      low[axis] -= margin;
      high[axis] += margin;
    }
  return lb_box_intersect (lb_auto_box (low, high), bounds);
}

LbBox
lb_auto_box_slab (LbBox box, int axis, int first, int count)
{
  int low[3], high[3];

  lb_auto_box_corners (box, low, high);
  low[axis] = first;
  high[axis] = first + count;
  return lb_auto_box (low, high);
}

float
lb_auto_box_length (const LbImage *image, LbBox box, int axis)
{
  float pitch[3];

  lb_auto_pixel_pitch (image, pitch);
  pitch[axis] = 0;
  return hypotf (hypotf (box.width * pitch[0], box.height * pitch[1]), box.depth * pitch[2]);
}

LbAutoField
lb_auto_field_new (const LbAutoGrid *grid, float value)
{
  LbAutoField self = { *grid, (int) lb_auto_grid_count (grid) };

  self.values = g_new (float, self.count);
  LB_AUTO_FOR_CELLS (&self, cell)
  self.values[cell] = value;
  return self;
}

LbAutoField
lb_auto_field_copy (const LbAutoField *self)
{
  return (LbAutoField){ self->grid, self->count,
                        g_memdup2 (self->values, self->count * sizeof (float)) };
}

void
lb_auto_field_clear (LbAutoField *self)
{
  g_clear_pointer (&self->values, g_free);
  self->count = 0;
}

void
lb_auto_field_take (LbAutoField *self, LbAutoField *other)
{
  lb_auto_field_clear (self);
  *self = *other;
  *other = (LbAutoField){ 0 };
}

float
lb_auto_field_at (const LbAutoField *self, int x, int y, int z)
{
  const LbAutoGrid *grid = &self->grid;
  const int pixel[3] = { x, y, z };
  const float *first = self->values;
  int next[3];
  float part[3], sum = 0;

  for (int axis = 0, stride = 1; axis < 3; stride *= grid->size[axis++])
    {
      float place = (pixel[axis] - grid->origin[axis] + 0.5F) / grid->factor[axis] - 0.5F;
      int before = (int) CLAMP (place, 0, grid->size[axis] - 1);

      part[axis] = before + 1 < grid->size[axis] ? MAX (place - before, 0) : 0;
      next[axis] = stride;
      first += before * stride;
    }
  for (int w = 0; w <= (part[2] > 0); w++)
    for (int v = 0; v <= (part[1] > 0); v++)
      {
        const float *row = first + w * next[2] + v * next[1];
        sum += (w ? part[2] : 1 - part[2]) * (v ? part[1] : 1 - part[1])
               * (part[0] > 0 ? row[0] + part[0] * (row[1] - row[0]) : row[0]);
      }
  return sum;
}

/* Along @axis, the cell of @from that holds the middle of the cell @index of @to, or -1. */
static inline int
match_cell (const LbAutoGrid *from, const LbAutoGrid *to, int axis, int index)
{
  int at = lb_auto_grid_middle (to, axis, index);

  return at >= from->origin[axis] && at < from->end[axis]
             ? (at - from->origin[axis]) / from->factor[axis]
             : -1;
}

LbAutoField
lb_auto_field_move (const LbAutoField *self, int axis, const LbAutoGrid *grid, float outside)
{
  LbAutoField moved = lb_auto_field_new (grid, outside);
  g_autofree int *columns = g_new (int, grid->size[0]);

  for (int u = 0; u < grid->size[0]; u++)
    columns[u] = axis == 0 ? 0 : match_cell (&self->grid, grid, 0, u);
  for (int w = 0; w < grid->size[2]; w++)
    for (int v = 0; v < grid->size[1]; v++)
      {
        int y = axis == 1 ? 0 : match_cell (&self->grid, grid, 1, v);
        int z = axis == 2 ? 0 : match_cell (&self->grid, grid, 2, w);
        float *row = moved.values + lb_auto_grid_index (grid, 0, v, w);

        for (int u = 0; y >= 0 && z >= 0 && u < grid->size[0]; u++)
          if (columns[u] >= 0)
            row[u] = self->values[lb_auto_grid_index (&self->grid, columns[u], y, z)];
      }
  return moved;
}

int
lb_auto_field_area (const LbAutoField *self)
{
  return lb_auto_field_common_area (self, self);
}

int
lb_auto_field_common_area (const LbAutoField *self, const LbAutoField *other)
{
  int area = 0;

  LB_AUTO_FOR_CELLS (self, cell)
  area += (self->values[cell] > 0) & (other->values[cell] > 0);
  return area;
}

double
lb_auto_field_dice (const LbAutoField *self, const LbAutoField *other)
{
  return 2.0 * lb_auto_field_common_area (self, other)
         / MAX (lb_auto_field_area (self) + lb_auto_field_area (other), 1);
}

LbBox
lb_auto_field_bounds (const LbAutoField *self)
{
  const LbAutoGrid *grid = &self->grid;
  LbBox cells = { 0 };
  int low[3], high[3];

  for (int w = 0; w < grid->size[2]; w++)
    for (int v = 0; v < grid->size[1]; v++)
      {
        const float *row = self->values + lb_auto_grid_index (grid, 0, v, w);
        int first = 0, end = grid->size[0];

        while (first < end && row[first] <= 0)
          first++;
        while (first < end && row[end - 1] <= 0)
          end--;
        if (first < end)
          cells = lb_box_union (cells, (LbBox){ first, v, w, end - first, 1, 1 });
      }
  lb_auto_box_corners (cells, low, high);
  return lb_auto_grid_pixels (grid, low, high);
}

void
lb_auto_field_keep_anchored (LbAutoField *self, const LbAutoField *anchor)
{
  g_autofree guint8 *is_loose = g_new (guint8, self->count);
  g_autofree int *queue = g_new (int, self->count);
  int count = 0;

  /* The search starts from the loose cells, which as a rule are few. */
  LB_AUTO_FOR_CELLS (self, cell)
  is_loose[cell] = (self->values[cell] > 0) & (anchor->values[cell] <= 0);
  LB_AUTO_FOR_CELLS (self, cell)
  {
    int neighbours[6], at[3];
    int i = is_loose[cell] ? lb_auto_grid_neighbours (&self->grid, cell, neighbours, at) : 0;

    while (i-- > 0 && is_loose[cell])
      if (self->values[neighbours[i]] > 0 && anchor->values[neighbours[i]] > 0)
        is_loose[queue[count++] = cell] = FALSE;
  }
  for (int next = 0; next < count; next++)
    {
      int neighbours[6], at[3];
      for (int i = lb_auto_grid_neighbours (&self->grid, queue[next], neighbours, at); i-- > 0;)
        if (is_loose[neighbours[i]])
          is_loose[queue[count++] = neighbours[i]] = FALSE;
    }
  LB_AUTO_FOR_CELLS (self, cell)
  self->values[cell] = is_loose[cell] ? -1 : self->values[cell];
}

LbAutoField
lb_auto_field_depth (const LbAutoField *self)
{
  const float *pitch = self->grid.pitch;
  const double steps[3] = { pitch[0], pitch[1], pitch[2] };
  LbAutoField depth = lb_auto_field_new (&self->grid, 0);
  g_auto (LbAutoField) gap = lb_auto_field_new (&self->grid, 0);

  LB_AUTO_FOR_CELLS (self, cell)
  {
    depth.values[cell] = self->values[cell] > 0 ? INFINITY : 0;
    gap.values[cell] = self->values[cell] > 0 ? 0 : INFINITY;
  }
  lb_floats_distance (depth.values, lb_auto_grid_extent (&self->grid), steps);
  lb_floats_distance (gap.values, lb_auto_grid_extent (&self->grid), steps);
  /* The outline runs between the cells. */
  float half = MIN (MIN (pitch[0], pitch[1]), pitch[2]) / 2;
  LB_AUTO_FOR_CELLS (self, cell)
  depth.values[cell] = self->values[cell] > 0 ? MIN (depth.values[cell] - half, FAR)
                                              : MAX (half - gap.values[cell], -FAR);
  return depth;
}

LbAutoField
lb_auto_field_band (const LbAutoField *self, float low, float high)
{
  LbAutoField band = { self->grid, self->count, g_new (float, self->count) };

  LB_AUTO_FOR_CELLS (self, cell)
  band.values[cell] = MIN (self->values[cell] - low, high - self->values[cell]);
  return band;
}

void
lb_auto_field_blur (LbAutoField *self, double sigma)
{
  const float *pitch = self->grid.pitch;

  lb_floats_blur (self->values, lb_auto_grid_extent (&self->grid), sigma,
                  (double[]){ pitch[0], pitch[1], pitch[2] });
}

float
lb_auto_field_quantile (const LbAutoField *self, const LbAutoField *where, double share)
{
  g_autofree double *values = g_new0 (double, self->count + 1);
  int count = 0;

  LB_AUTO_FOR_CELLS (self, cell)
  if (where->values[cell] > 0)
    values[count++] = self->values[cell];
  return (float) lb_select_double (values, MAX (count, 1), lround (share * MAX (count - 1, 0)));
}

typedef struct
{
  const LbAutoField *field;
  int axis;
  float *slopes;
} Sloping;

static void
slope_row (gpointer data, int v, int w)
{
  const Sloping *sloping = data;
  const LbAutoGrid *grid = &sloping->field->grid;
  int first = lb_auto_grid_index (grid, 0, v, w);

  for (int u = 0; u < grid->size[0]; u++)
    {
      const int at[3] = { u, v, w };
      const float *value = sloping->field->values + first + u;
      float squares = 0;

      for (int a = 0, stride = 1; a < 3; stride *= grid->size[a++])
        if (a != sloping->axis)
          squares += lb_auto_square (
              (value[(at[a] + 1 < grid->size[a]) * stride] - value[-(at[a] > 0) * stride])
              / (2 * grid->pitch[a]));
      sloping->slopes[first + u] = sqrtf (squares);
    }
}

LbAutoField
lb_auto_field_slope (const LbAutoField *self, int axis)
{
  LbAutoField slope = lb_auto_field_new (&self->grid, 0);

  lb_auto_grid_for_rows (&self->grid, slope_row, &(Sloping){ self, axis, slope.values });
  return slope;
}
