#include "analysis/shape.h"

#include "analysis/crofton.h"

#include <stdlib.h>

struct _LbLattice
{
  int n_axes;
  LbAffine cell; /* with no origin; steps[a][i] is 0 for i > a, and positive for i == a */
  double reach;  /* the longest side of any voxel */
  LbCrofton *crofton;
  double floors[]; /* slice z reaches from floors[z] to floors[z + 1], counted in mean steps */
};

LbLattice *
lb_lattice_new (const LbGeometry *geometry, int depth, GError **error)
{
  LbGeometry upright = lb_geometry_upright (geometry);
  if (depth == 1)
    {
      upright.uneven = NULL;
      upright.spacing[2] = 1;
      memcpy (upright.direction[2], (double[]){ 0, 0, 1 }, sizeof upright.direction[2]);
    }
  memset (upright.origin, 0, sizeof upright.origin);

  g_autoptr (LbLattice) self =
      lb_try_alloc (1, sizeof *self + (depth + 1) * sizeof (double), error);
  if (self == NULL || (self->crofton = lb_crofton_new (&upright, depth, error)) == NULL)
    return NULL;
  self->n_axes = depth > 1 ? 3 : 2;
  self->cell = lb_geometry_affine (&upright);
  self->reach = MAX (upright.spacing[0], upright.spacing[1]);
  for (int z = 0; z < depth; z++)
    {
      self->floors[z + 1] = lb_slices_depth (upright.uneven, z + 1);
      if (depth > 1)
        self->reach =
            MAX (self->reach, (self->floors[z + 1] - self->floors[z]) * upright.spacing[2]);
    }
  return g_steal_pointer (&self);
}

void
lb_lattice_free (LbLattice *self)
{
  g_free (self->crofton);
  g_free (self);
}

static inline double
thickness (const LbLattice *lattice, int z)
{
  return lattice->floors[z + 1] - lattice->floors[z];
}

static inline double
middle (const LbLattice *lattice, int z)
{
  return (lattice->floors[z] + lattice->floors[z + 1]) / 2;
}

static int
compare_falling (const void *a, const void *b)
{
  double first = *(const double *) a, second = *(const double *) b;
  return (first < second) - (first > second);
}

/* Jacobi's rotations, which keep an exact zero exact, as a flat or straight object has them. */
static void
find_eigenvalues (double m[3][3], double values[3])
{
  for (int turn = 0; turn < 24; turn++)
    {
      int p = turn % 3, q = (turn + 1) % 3, r = (turn + 2) % 3;
      if (m[p][q] == 0)
        continue;
      double ratio = (m[q][q] - m[p][p]) / (2 * m[p][q]);
      double tangent = copysign (1, ratio) / (fabs (ratio) + hypot (ratio, 1));
      double cosine = 1 / hypot (tangent, 1), rp = m[r][p], rq = m[r][q];
      m[p][p] -= tangent * m[p][q];
      m[q][q] += tangent * m[p][q];
      m[p][q] = m[q][p] = 0;
      m[r][p] = m[p][r] = cosine * (rp - tangent * rq);
      m[r][q] = m[q][r] = cosine * (rq + tangent * rp);
    }
  for (int a = 0; a < 3; a++)
    values[a] = MAX (m[a][a], 0);
  qsort (values, 3, sizeof *values, compare_falling);
}

static void
find_moments (const LbRegion *region, const LbLattice *lattice, LbShape *shape)
{
  const LbRun *runs = lb_region_runs (region);
  const double (*steps)[3] = lattice->cell.steps;
  double total = 0, centre[3] = { 0 };
  for (guint i = 0; i < region->runs->len; i++)
    {
      double weight = runs[i].length * thickness (lattice, runs[i].z);
      total += weight;
      centre[0] += weight * (runs[i].x + runs[i].length / 2.0);
      centre[1] += weight * (runs[i].y + 0.5);
      centre[2] += weight * middle (lattice, runs[i].z);
    }
  for (int a = 0; a < 3; a++)
    centre[a] /= total;
  lb_affine_apply (&lattice->cell, centre, shape->centroid);
  shape->size = total * steps[0][0] * steps[1][1] * steps[2][2];

  double sums[3][3] = { { 0 } }, covariance[3][3] = { { 0 } };
  for (guint i = 0; i < region->runs->len; i++)
    {
      double length = runs[i].length, weight = length * thickness (lattice, runs[i].z);
      double offset[3] = { runs[i].x + length / 2 - centre[0], runs[i].y + 0.5 - centre[1],
                           middle (lattice, runs[i].z) - centre[2] };
      for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++)
          sums[a][b] += weight * offset[a] * offset[b];
      sums[0][0] += weight * (length * length - 1) / 12;
    }
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      for (int a = i; a < 3; a++)
        for (int b = j; b < 3; b++)
          covariance[i][j] += sums[a][b] * (steps[a][i] * steps[b][j] / total);
  find_eigenvalues (covariance, shape->variances);
}

/* Counting from the region's own box keeps the sides exact, however far out it lies. */
static void
find_bounds (const LbRegion *region, const LbLattice *lattice, LbShape *shape)
{
  double start[3] = { region->box.x, region->box.y, lattice->floors[region->box.z] }, base[3];
  lb_affine_apply (&lattice->cell, start, base);
  for (int i = 0; i < 3; i++)
    {
      double low = INFINITY, high = -INFINITY;
      for (guint r = 0; r < region->runs->len; r++)
        {
          LbRun run = lb_region_runs (region)[r];
          double from[] = { run.x, run.y, lattice->floors[run.z] };
          double to[] = { run.x + run.length, run.y + 1, lattice->floors[run.z + 1] };
          double least = 0, most = 0;
          for (int a = i; a < 3; a++)
            {
              double step = lattice->cell.steps[a][i];
              least += ((step > 0 ? from[a] : to[a]) - start[a]) * step;
              most += ((step > 0 ? to[a] : from[a]) - start[a]) * step;
            }
          low = MIN (low, least);
          high = MAX (high, most);
        }
      shape->corner[i] = base[i] + low;
      shape->sides[i] = high - low;
    }
}

typedef struct
{
  int x, row, plane;
  double height; /* of the row */
} Point;

static int
compare_points (gconstpointer first, gconstpointer second)
{
  const Point *a = first, *b = second;
  return a->plane != b->plane ? a->plane - b->plane
         : a->row != b->row   ? a->row - b->row
                              : a->x - b->x;
}

static gboolean
turns_left (Point a, Point b, Point c)
{
  return (b.height - a.height) * (c.x - a.x) > (b.x - a.x) * (c.height - a.height);
}

/* Andrew's monotone chain: half the hull of @count sorted points, walked in @direction. It returns
 * the number of corners, without the last. */
static gsize
find_half_hull (const Point *points, gsize count, int direction, Point *hull)
{
  gsize length = 0;
  for (gsize i = 0; i < count; i++)
    {
      Point point = points[direction > 0 ? i : count - 1 - i];
      while (length >= 2 && !turns_left (hull[length - 2], hull[length - 1], point))
        length--;
      hull[length++] = point;
    }
  return length - 1;
}

/* Keeps the corners of each plane's convex hull, and returns their number. @spare has room for
 * twice the points. */
static gsize
keep_hulls (Point *points, gsize count, Point *spare)
{
  qsort (points, count, sizeof *points, compare_points);
  gsize kept = 0;
  for (gsize first = 0, end; first < count; first = end)
    {
      for (end = first + 1; end < count && points[end].plane == points[first].plane;)
        end++;
      gsize length = find_half_hull (points + first, end - first, 1, spare);
      length += find_half_hull (points + first, end - first, -1, spare + length);

      /* Rounding could put a point of a straight line in both halves. */
      if (length == 0 || length > end - first)
        memcpy (spare, points + first, (length = end - first) * sizeof *points);
      memcpy (points + kept, spare, length * sizeof *points);
      kept += length;
    }
  return kept;
}

/* The square of the longest span between the sides of two voxels, in the slices @z_from and @z_to,
 * whose centres are @apart. */
static double
widest_span (const LbLattice *lattice, const double apart[3], int z_from, int z_to)
{
  double widest = 0;
  for (int a = 0; a < lattice->n_axes; a++)
    for (int b = 0; b < lattice->n_axes; b++)
      for (int signs = 0; signs < 4; signs++)
        {
          double from = (signs & 1 ? 0.5 : -0.5) * (a == 2 ? thickness (lattice, z_from) : 1);
          double to = (signs & 2 ? 0.5 : -0.5) * (b == 2 ? thickness (lattice, z_to) : 1), span[3];
          for (int i = 0; i < 3; i++)
            span[i] = apart[i] + from * lattice->cell.steps[a][i] + to * lattice->cell.steps[b][i];
          widest = MAX (widest, lb_dot (span, span));
        }
  return widest;
}

static gboolean
find_feret (const LbRegion *region, const LbLattice *lattice, double *feret, GError **error)
{
  gsize room = 2 * (gsize) region->runs->len, count = 0;
  g_autofree Point *points = lb_try_new (Point, 3 * room, error);
  if (points == NULL)
    return FALSE;
  for (guint i = 0; i < region->runs->len; i++)
    {
      LbRun run = lb_region_runs (region)[i];
      points[count++] = (Point){ run.x, run.y, run.z, run.y };
      if (run.length > 1)
        points[count++] = (Point){ run.x + run.length - 1, run.y, run.z, run.y };
    }

  /* A corner of the whole hull is a corner of the hull of every plane through it. From here on a
   * point's row is its slice, and its plane its y. */
  count = keep_hulls (points, count, points + room);
  for (Point *p = points; p < points + count; p++)
    *p = (Point){ p->x, p->plane, p->row, middle (lattice, p->plane) };
  count = keep_hulls (points, count, points + room);

  const double (*steps)[3] = lattice->cell.steps;
  double widest = 0, needed = 0;
  for (const Point *p = points; p < points + count; p++)
    for (const Point *q = p; q < points + count; q++)
      {
        double x = p->x - q->x, y = p->plane - q->plane, z = p->height - q->height;
        double apart[3] = { x * steps[0][0] + y * steps[1][0] + z * steps[2][0],
                            y * steps[1][1] + z * steps[2][1], z * steps[2][2] };
        if (lb_dot (apart, apart) < needed)
          continue;
        widest = fmax (widest, widest_span (lattice, apart, p->row, q->row));
        needed = pow (fmax (sqrt (widest) - lattice->reach, 0), 2);
      }
  *feret = sqrt (widest);
  return TRUE;
}

gboolean
lb_region_shape (const LbRegion *region, const LbLattice *lattice, LbShape *shape, GError **error)
{
  find_moments (region, lattice, shape);
  find_bounds (region, lattice, shape);
  shape->boundary = lb_region_boundary (region, lattice->crofton);
  return find_feret (region, lattice, &shape->feret, error);
}
