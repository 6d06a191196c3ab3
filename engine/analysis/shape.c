#include "analysis/shape.h"

#include <stdlib.h>

/* In pixels, of 2 × area / perimeter. Four directions can be 2 % off on a disc, and sixteen under
 * 1 %; but their longer steps jump over the parts of an object much thinner than this. */
#define THICK_RADIUS 19

static double
step_length (const int step[3], const double spacing[3])
{
  return hypot (hypot (step[0] * spacing[0], step[1] * spacing[1]), step[2] * spacing[2]);
}

/* Each direction stands for the share of all directions that is nearest to it. */
static void
share_circle (const LbLineSet *lines, const double spacing[3], double *shares)
{
  int count = lines->n_directions;
  double angle = 0;
  for (int d = 0; d < count; d++)
    {
      const int *step = lines->steps[(d + 1) % count];
      double next = d + 1 < count ? atan2 (step[1] * spacing[1], step[0] * spacing[0]) : G_PI;
      shares[d] += (next - angle) / (2 * G_PI);
      shares[(d + 1) % count] += (next - angle) / (2 * G_PI);
      angle = next;
    }
}

/* On the sphere the shares are counted, over a Fibonacci lattice on its upper half. */
static void
share_sphere (const LbLineSet *lines, const double spacing[3], double shares[13])
{
  double units[13][3];
  for (int d = 0; d < 13; d++)
    for (int a = 0; a < 3; a++)
      units[d][a] = lines->steps[d][a] * spacing[a] / step_length (lines->steps[d], spacing);

  const int samples = 20000;
  for (int i = 0; i < samples; i++)
    {
      double z = (i + 0.5) / samples, radius = sqrt (1 - z * z), turn = i * G_PI * (3 - sqrt (5));
      double x = radius * cos (turn), y = radius * sin (turn), best = 0;
      int nearest = 0;
      for (int d = 0; d < 13; d++)
        {
          double cosine = fabs (x * units[d][0] + y * units[d][1] + z * units[d][2]);
          if (cosine > best)
            best = cosine, nearest = d;
        }
      shares[nearest] += 1.0 / samples;
    }
}

/* Takes the steps in the plane that are at most @reach pixels along either axis. */
static LbLineSet
choose_lines (int reach, gboolean is_volume, const double spacing[3])
{
  static const int by_angle[16][3] = { { 1, 0 },  { 3, 1 },  { 2, 1 },  { 3, 2 },
                                       { 1, 1 },  { 2, 3 },  { 1, 2 },  { 1, 3 },
                                       { 0, 1 },  { -1, 3 }, { -1, 2 }, { -2, 3 },
                                       { -1, 1 }, { -3, 2 }, { -2, 1 }, { -3, 1 } };
  LbLineSet self = { 0 };
  for (int i = 0; i < 16; i++)
    if (abs (by_angle[i][0]) <= reach && by_angle[i][1] <= reach)
      memcpy (self.steps[self.n_directions++], by_angle[i], sizeof by_angle[i]);
  for (int i = 0; is_volume && i < 9; i++)
    memcpy (self.steps[self.n_directions++], (int[]){ i % 3 - 1, i / 3 - 1, 1 },
            sizeof by_angle[0]);

  if (is_volume)
    share_sphere (&self, spacing, self.weights);
  else
    share_circle (&self, spacing, self.weights);

  double cell = spacing[0] * spacing[1] * (is_volume ? spacing[2] : 1);
  for (int d = 0; d < self.n_directions; d++)
    self.weights[d] *= (is_volume ? 4 : G_PI) * cell / step_length (self.steps[d], spacing);
  return self;
}

LbCrofton
lb_crofton_new (gboolean is_volume, const double spacing[3])
{
  if (is_volume)
    return (LbCrofton){ choose_lines (1, TRUE, spacing), .min_radius = INFINITY };

  /* Oblong pixels crowd the diagonals towards one axis, so knight's moves fill the gaps. */
  gboolean is_oblong = fabs (spacing[0] / spacing[1] - 1) > 0.1;
  return (LbCrofton){ choose_lines (is_oblong ? 2 : 1, FALSE, spacing),
                      choose_lines (3, FALSE, spacing), THICK_RADIUS * MAX (spacing[0], spacing[1]),
                      spacing[0] * spacing[1] };
}

static double
count_crossings (const LbRegion *region, const LbLineSet *lines)
{
  double total = 0;
  for (int d = 0; d < lines->n_directions; d++)
    {
      const int *step = lines->steps[d];
      guint64 entries = region->pixels - lb_region_overlap (region, step[0], step[1], step[2]);
      total += lines->weights[d] * (double) entries;
    }
  return total;
}

double
lb_region_boundary (const LbRegion *region, const LbCrofton *crofton)
{
  double boundary = count_crossings (region, &crofton->near);
  double radius = 2 * crofton->pixel_area * (double) region->pixels / boundary;
  return radius < crofton->min_radius ? boundary : count_crossings (region, &crofton->far);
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

void
lb_region_moments (const LbRegion *region, const double spacing[3], double centroid[3],
                   double variances[3])
{
  const LbRun *runs = lb_region_runs (region);
  double count = (double) region->pixels, centre[3] = { 0 };
  for (guint i = 0; i < region->runs->len; i++)
    {
      centre[0] += runs[i].length * (runs[i].x + runs[i].length / 2.0);
      centre[1] += runs[i].length * (runs[i].y + 0.5);
      centre[2] += runs[i].length * (runs[i].z + 0.5);
    }
  for (int a = 0; a < 3; a++)
    {
      centre[a] /= count;
      centroid[a] = centre[a] * spacing[a];
    }

  double covariance[3][3] = { { 0 } };
  for (guint i = 0; i < region->runs->len; i++)
    {
      double length = runs[i].length;
      double offset[3] = { runs[i].x + length / 2 - centre[0], runs[i].y + 0.5 - centre[1],
                           runs[i].z + 0.5 - centre[2] };
      for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++)
          covariance[a][b] += length * offset[a] * offset[b];
      covariance[0][0] += length * (length * length - 1) / 12;
    }
  for (int a = 0; a < 3; a++)
    for (int b = 0; b < 3; b++)
      covariance[a][b] *= spacing[a] * spacing[b] / count;
  find_eigenvalues (covariance, variances);
}

typedef struct
{
  int x, row, plane;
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
  return (gint64) (b.row - a.row) * (c.x - a.x) > (gint64) (b.x - a.x) * (c.row - a.row);
}

/* Andrew's monotone chain: half the hull of @count sorted points, walked in @direction. */
static void
append_half_hull (GArray *hull, const Point *points, int count, int direction)
{
  guint base = hull->len;
  for (int i = 0; i < count; i++)
    {
      Point point = points[direction > 0 ? i : count - 1 - i];
      while (hull->len >= base + 2
             && !turns_left (g_array_index (hull, Point, hull->len - 2),
                             g_array_index (hull, Point, hull->len - 1), point))
        g_array_set_size (hull, hull->len - 1);
      g_array_append_val (hull, point);
    }
  g_array_set_size (hull, hull->len - 1);
}

/* The corners of each plane's convex hull, with rows and planes swapped for the next pass. */
static GArray *
keep_hulls (GArray *points)
{
  g_array_sort (points, compare_points);
  GArray *hulls = g_array_new (FALSE, FALSE, sizeof (Point));
  const Point *all = &g_array_index (points, Point, 0);
  for (guint first = 0, end; first < points->len; first = end)
    {
      for (end = first + 1; end < points->len && all[end].plane == all[first].plane;)
        end++;
      if (end - first == 1)
        g_array_append_val (hulls, all[first]);
      append_half_hull (hulls, all + first, (int) (end - first), 1);
      append_half_hull (hulls, all + first, (int) (end - first), -1);
    }
  for (guint i = 0; i < hulls->len; i++)
    {
      Point *point = &g_array_index (hulls, Point, i);
      *point = (Point){ point->x, point->plane, point->row };
    }
  return hulls;
}

/* The square of the longest span between the sides of two pixels whose centres are @apart. */
static double
widest_span (const double apart[3], int n_axes, const double spacing[3])
{
  double widest = 0;
  for (int a = 0; a < n_axes; a++)
    for (int b = a; b < n_axes; b++)
      {
        double span[3] = { apart[0], apart[1], apart[2] };
        span[a] += spacing[a] / 2;
        span[b] += spacing[b] / 2;
        widest = MAX (widest, span[0] * span[0] + span[1] * span[1] + span[2] * span[2]);
      }
  return widest;
}

double
lb_region_feret (const LbRegion *region, gboolean is_volume, const double spacing[3])
{
  g_autoptr (GArray) ends = g_array_new (FALSE, FALSE, sizeof (Point));
  for (guint i = 0; i < region->runs->len; i++)
    {
      LbRun run = lb_region_runs (region)[i];
      Point both[] = { { run.x, run.y, run.z }, { run.x + run.length - 1, run.y, run.z } };
      g_array_append_vals (ends, both, run.length > 1 ? 2 : 1);
    }
  /* A corner of the whole hull is a corner of the hull of every plane through it. */
  g_autoptr (GArray) in_slices = keep_hulls (ends);
  g_autoptr (GArray) corners = keep_hulls (in_slices);

  const Point *points = &g_array_index (corners, Point, 0);
  double reach = MAX (MAX (spacing[0], spacing[1]), spacing[2]), widest = 0, needed = 0;
  for (guint i = 0; i < corners->len; i++)
    for (guint j = i; j < corners->len; j++)
      {
        double apart[3] = { abs (points[i].x - points[j].x) * spacing[0],
                            abs (points[i].row - points[j].row) * spacing[1],
                            abs (points[i].plane - points[j].plane) * spacing[2] };
        if (apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2] < needed)
          continue;
        widest = fmax (widest, widest_span (apart, is_volume ? 3 : 2, spacing));
        needed = pow (fmax (sqrt (widest) - reach, 0), 2);
      }
  return sqrt (widest);
}
