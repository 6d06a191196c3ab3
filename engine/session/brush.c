#include "session/brush.h"

#include "analysis/maps.h"

static const int plane_axes[3][2] = { { 1, 2 }, { 0, 2 }, { 0, 1 } };

LbBox
lb_slice_box (LbSlice slice, LbExtent extent)
{
  int first[3] = { 0 }, size[3] = { extent.width, extent.height, extent.depth };
  if (slice.index < 0 || slice.index >= size[slice.axis])
    return (LbBox){ 0 };

  first[slice.axis] = slice.index;
  size[slice.axis] = 1;
  return (LbBox){ first[0], first[1], first[2], size[0], size[1], size[2] };
}

void
lb_slice_locate (LbSlice slice, LbSlicePoint point, double position[3])
{
  position[slice.axis] = slice.index + 0.5;
  position[plane_axes[slice.axis][0]] = point.u;
  position[plane_axes[slice.axis][1]] = point.v;
}

/* Along u (0) or v (1); 0 where the slice lies outside the map. */
static int
plane_size (const LbBrush *self, int direction)
{
  LbBox box = lb_slice_box (self->slice, self->map->extent);
  return (int[]){ box.width, box.height, box.depth }[plane_axes[self->slice.axis][direction]];
}

typedef struct
{
  int begin, end;
} Range;

/* The pixels whose centres lie from @low up to @high; none if either is NaN. */
static Range
cover (double low, double high, int size)
{
  if (!(low <= high))
    return (Range){ 0 };
  return (Range){ (int) CLAMP (ceil (low - 0.5), 0, size),
                  (int) CLAMP (ceil (high - 0.5), 0, size) };
}

static gboolean
is_in_range (const LbBrush *self, const int corner[3], int cell)
{
  return self->image == NULL
         || lb_range_holds (self->range,
                            lb_image_value (self->image, corner[0] + cell % LB_TILE_SIDE,
                                            corner[1] + cell / LB_TILE_SIDE, corner[2],
                                            self->channel));
}

/* Paints @count cells, @stride apart, within one tile. */
static gboolean
paint_in_tile (LbBrush *self, const int at[3], int count, int stride)
{
  int index = lb_tile_map_index (self->map, at[0], at[1], at[2]);
  int cell = at[1] % LB_TILE_SIDE * LB_TILE_SIDE + at[0] % LB_TILE_SIDE;
  const int corner[] = { at[0] - at[0] % LB_TILE_SIDE, at[1] - at[1] % LB_TILE_SIDE, at[2] };
  LbCell *cells = NULL, *phi = NULL;
  for (; count > 0; count--, cell += stride)
    {
      LbLabel old = self->map->tiles[index] ? self->map->tiles[index][cell].label : 0;
      if (old == self->value || (old != 0 && lb_labels_contain (self->spared, old))
          || !is_in_range (self, corner, cell))
        continue;
      if (cells == NULL)
        {
          cells = lb_tile_map_edit (self->map, index);
          phi = self->phi ? lb_tile_map_edit (self->phi, index) : NULL;
        }
      cells[cell].label = self->value;
      if (phi != NULL)
        phi[cell].value = self->value != 0 ? LB_PLAIN_PHI : -LB_PLAIN_PHI;
    }
  return cells != NULL;
}

static void
paint_span (LbBrush *self, int v, double low, double high)
{
  const int *axes = plane_axes[self->slice.axis];
  Range range = cover (low, high, plane_size (self, 0));
  int at[3], size[3] = { 1, 1, 1 };
  at[self->slice.axis] = self->slice.index;
  at[axes[1]] = v;
  for (int u = range.begin; u < range.end; u += size[axes[0]])
    {
      at[axes[0]] = u;
      size[axes[0]] = MIN (range.end - u, LB_TILE_SIDE - u % LB_TILE_SIDE);
      if (paint_in_tile (self, at, size[axes[0]], axes[0] == 0 ? 1 : LB_TILE_SIDE))
        self->changed =
            lb_box_union (self->changed, (LbBox){ at[0], at[1], at[2], size[0], size[1], size[2] });
    }
}

typedef struct
{
  double low, high;
} Interval;

#define EMPTY_INTERVAL ((Interval){ INFINITY, -INFINITY })

static void
widen (Interval *interval, double low, double high)
{
  interval->low = MIN (interval->low, low);
  interval->high = MAX (interval->high, high);
}

static void
cross_ellipse (Interval *row, double v, LbSlicePoint centre, double radius_u, double radius_v)
{
  double offset = (v - centre.v) / radius_v;
  if (fabs (offset) < 1)
    {
      double half = radius_u * sqrt (1 - offset * offset);
      widen (row, centre.u - half, centre.u + half);
    }
}

static gboolean
cross_edge (double v, LbSlicePoint a, LbSlicePoint b, double *u)
{
  if ((a.v <= v) == (b.v <= v))
    return FALSE;
  *u = a.u + (b.u - a.u) * (v - a.v) / (b.v - a.v);
  return isfinite (*u);
}

/* Every pixel that the line passes through, however small the tip is. */
static void
paint_thread (LbBrush *self, LbSlicePoint from, LbSlicePoint to)
{
  double top = MIN (from.v, to.v), bottom = MAX (from.v, to.v);
  Range rows = cover (floor (top), floor (bottom) + 1, plane_size (self, 1));
  for (int v = rows.begin; v < rows.end; v++)
    {
      double enter = from.u, leave = to.u;
      if (top < bottom)
        {
          double slope = (to.u - from.u) / (to.v - from.v);
          enter = from.u + slope * (MAX (top, v) - from.v);
          leave = from.u + slope * (MIN (bottom, v + 1) - from.v);
        }
      paint_span (self, v, floor (MIN (enter, leave)), floor (MAX (enter, leave)) + 1);
    }
}

/* Returns FALSE where the line is nowhere. */
static gboolean
sweep_tip (LbBrush *self, LbSlicePoint from, double from_radius, LbSlicePoint to, double to_radius)
{
  const int *axes = plane_axes[self->slice.axis];
  double aspect = self->spacing ? self->spacing[axes[0]] / self->spacing[axes[1]] : 1;
  double du = to.u - from.u, dv = (to.v - from.v) / aspect, length = hypot (du, dv);
  if (!isfinite (length + from_radius + to_radius))
    return FALSE;

  /* The shape is convex, so each row is one span: the hull of two tips and their two tangents. */
  gboolean has_sides = length > fabs (from_radius - to_radius);
  double along = has_sides ? (from_radius - to_radius) / length : 0;
  double across = sqrt (1 - along * along);
  double reach = MAX (from_radius, to_radius) * aspect;
  Range rows = cover (MIN (from.v, to.v) - reach, MAX (from.v, to.v) + reach, plane_size (self, 1));
  for (int v = rows.begin; v < rows.end; v++)
    {
      Interval row = EMPTY_INTERVAL;
      cross_ellipse (&row, v + 0.5, from, from_radius, from_radius * aspect);
      cross_ellipse (&row, v + 0.5, to, to_radius, to_radius * aspect);
      for (int side = -1; has_sides && side <= 1; side += 2)
        {
          double nu = (along * du - side * across * dv) / length;
          double nv = (along * dv + side * across * du) / length * aspect, u;
          if (cross_edge (v + 0.5,
                          (LbSlicePoint){ from.u + nu * from_radius, from.v + nv * from_radius },
                          (LbSlicePoint){ to.u + nu * to_radius, to.v + nv * to_radius }, &u))
            widen (&row, u, u);
        }
      paint_span (self, v, row.low, row.high);
    }
  return TRUE;
}

void
lb_brush_line (LbBrush *self, LbSlicePoint from, double from_radius, LbSlicePoint to,
               double to_radius)
{
  if (sweep_tip (self, from, from_radius, to, to_radius))
    paint_thread (self, from, to);
}

static double
cross_section (double radius, double height)
{
  return sqrt (fmax (radius * radius - height * height, 0));
}

void
lb_brush_ball_line (LbBrush *self, const LbGeometry *geometry, LbSlicePoint from,
                    double from_radius, LbSlicePoint to, double to_radius)
{
  lb_brush_line (self, from, from_radius, to, to_radius);

  LbSlice middle = self->slice;
  const LbSlicePlaces *uneven = middle.axis == LB_AXIS_Z ? geometry->uneven : NULL;
  double step = geometry->spacing[middle.axis] / geometry->spacing[plane_axes[middle.axis][0]];
  for (int side = -1; side <= 1; side += 2)
    for (self->slice.index = middle.index + side; plane_size (self, 0) > 0;
         self->slice.index += side)
      {
        double height = step
                        * fabs (lb_slices_depth (uneven, self->slice.index + 0.5)
                                - lb_slices_depth (uneven, middle.index + 0.5));
        if (!(height < MAX (from_radius, to_radius)))
          break;
        sweep_tip (self, from, cross_section (from_radius, height), to,
                   cross_section (to_radius, height));
      }
  self->slice = middle;
}

void
lb_brush_rectangle (LbBrush *self, LbSlicePoint a, LbSlicePoint b)
{
  Range rows = cover (MIN (a.v, b.v), MAX (a.v, b.v), plane_size (self, 1));
  for (int v = rows.begin; v < rows.end; v++)
    paint_span (self, v, MIN (a.u, b.u), MAX (a.u, b.u));
}

void
lb_brush_ellipse (LbBrush *self, LbSlicePoint a, LbSlicePoint b)
{
  LbSlicePoint centre = { (a.u + b.u) / 2, (a.v + b.v) / 2 };
  Range rows = cover (MIN (a.v, b.v), MAX (a.v, b.v), plane_size (self, 1));
  for (int v = rows.begin; v < rows.end; v++)
    {
      Interval row = EMPTY_INTERVAL;
      cross_ellipse (&row, v + 0.5, centre, fabs (a.u - b.u) / 2, fabs (a.v - b.v) / 2);
      paint_span (self, v, row.low, row.high);
    }
}

typedef struct
{
  double u;
  int turn;
} Crossing;

static int
compare_crossings (gconstpointer a, gconstpointer b)
{
  double first = ((const Crossing *) a)->u, second = ((const Crossing *) b)->u;
  return (first > second) - (first < second);
}

void
lb_brush_polygon (LbBrush *self, const LbSlicePoint *points, int count)
{
  Interval height = EMPTY_INTERVAL;
  for (int i = 0; i < count; i++)
    widen (&height, points[i].v, points[i].v);

  g_autofree Crossing *crossings = g_new (Crossing, MAX (count, 1));
  Range rows = cover (height.low, height.high, plane_size (self, 1));
  for (int v = rows.begin; v < rows.end; v++)
    {
      int found = 0, winding = 0;
      for (int i = 0; i < count; i++)
        {
          LbSlicePoint a = points[i], b = points[(i + 1) % count];
          crossings[found].turn = a.v < b.v ? 1 : -1;
          found += cross_edge (v + 0.5, a, b, &crossings[found].u);
        }
      qsort (crossings, found, sizeof *crossings, compare_crossings);
      for (int i = 0; i + 1 < found; i++)
        {
          winding += crossings[i].turn;
          if (winding != 0)
            paint_span (self, v, crossings[i].u, crossings[i + 1].u);
        }
    }
}
