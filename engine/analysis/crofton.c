#include "analysis/crofton.h"

#include <stdlib.h>

/* In pixels, of 2 × area / perimeter. Four directions can be 2 % off on a disc, and sixteen under
 * 1 %; but their longer steps jump over the parts of an object much thinner than this. */
#define THICK_RADIUS 19

typedef struct
{
  int n_directions;
  int steps[16][3];
  double weights[16]; /* what each entry of a line into the region adds */
} LineSet;

struct _LbCrofton
{
  LineSet far; /* more directions, for flat objects of at least min_radius */
  double min_radius, pixel_area;
  /* Short steps, which miss no thin part. Uneven slices have a set for each gap between two. */
  int n_gaps;
  LineSet near[];
};

/* Returns the step's length. */
static double
find_direction (const int step[3], const LbAffine *cell, double direction[3])
{
  lb_affine_apply (cell, (double[]){ step[0], step[1], step[2] }, direction);
  double length = sqrt (lb_dot (direction, direction));
  for (int a = 0; a < 3; a++)
    direction[a] /= length;
  return length;
}

/* Each direction stands for the share of all directions that is nearest to it. */
static void
share_circle (const LineSet *lines, const LbAffine *cell, double *shares)
{
  int count = lines->n_directions;
  double angle = 0;
  for (int d = 0; d < count; d++)
    {
      double direction[3];
      find_direction (lines->steps[(d + 1) % count], cell, direction);
      double next = d + 1 < count ? atan2 (direction[1], direction[0]) : G_PI;
      shares[d] += (next - angle) / (2 * G_PI);
      shares[(d + 1) % count] += (next - angle) / (2 * G_PI);
      angle = next;
    }
}

/* On the sphere the shares are counted, over a Fibonacci lattice on its upper half. */
static void
share_sphere (const LineSet *lines, const LbAffine *cell, double shares[13])
{
  double units[13][3];
  for (int d = 0; d < 13; d++)
    find_direction (lines->steps[d], cell, units[d]);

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
static LineSet
choose_lines (int reach, gboolean is_volume, const LbAffine *cell)
{
  static const int by_angle[16][3] = { { 1, 0 },  { 3, 1 },  { 2, 1 },  { 3, 2 },
                                       { 1, 1 },  { 2, 3 },  { 1, 2 },  { 1, 3 },
                                       { 0, 1 },  { -1, 3 }, { -1, 2 }, { -2, 3 },
                                       { -1, 1 }, { -3, 2 }, { -2, 1 }, { -3, 1 } };
  LineSet self = { 0 };
  for (int i = 0; i < 16; i++)
    if (abs (by_angle[i][0]) <= reach && by_angle[i][1] <= reach)
      memcpy (self.steps[self.n_directions++], by_angle[i], sizeof by_angle[i]);
  for (int i = 0; is_volume && i < 9; i++)
    memcpy (self.steps[self.n_directions++], (int[]){ i % 3 - 1, i / 3 - 1, 1 },
            sizeof by_angle[0]);

  if (is_volume)
    share_sphere (&self, cell, self.weights);
  else
    share_circle (&self, cell, self.weights);

  double size = cell->steps[0][0] * cell->steps[1][1] * (is_volume ? cell->steps[2][2] : 1);
  for (int d = 0; d < self.n_directions; d++)
    self.weights[d] *=
        (is_volume ? 4 : G_PI) * size / find_direction (self.steps[d], cell, (double[3]){ 0 });
  return self;
}

LbCrofton *
lb_crofton_new (const LbGeometry *upright, int depth, GError **error)
{
  int n_gaps = depth > 1 && upright->uneven != NULL ? depth - 1 : 1;
  LbCrofton *self = lb_try_alloc (1, sizeof *self + n_gaps * sizeof (LineSet), error);
  if (self == NULL)
    return NULL;

  LbAffine mean = lb_geometry_affine (upright);
  memset (mean.origin, 0, sizeof mean.origin);
  *self = (LbCrofton){ .min_radius = INFINITY, .n_gaps = n_gaps };
  if (depth == 1)
    {
      /* Oblong pixels crowd the diagonals towards one axis, so knight's moves fill the gaps. */
      const double *spacing = upright->spacing;
      gboolean is_oblong = fabs (spacing[0] / spacing[1] - 1) > 0.1;
      self->near[0] = choose_lines (is_oblong ? 2 : 1, FALSE, &mean);
      self->far = choose_lines (3, FALSE, &mean);
      self->min_radius = THICK_RADIUS * MAX (spacing[0], spacing[1]);
      self->pixel_area = mean.steps[0][0] * mean.steps[1][1];
      return self;
    }

  double latest = 0;
  for (int z = 0; z < n_gaps; z++)
    {
      double gap = lb_geometry_slice_place (upright, z + 1) - lb_geometry_slice_place (upright, z);
      LbAffine cell = mean;
      for (int a = 0; a < 3; a++)
        cell.steps[2][a] *= gap;
      self->near[z] =
          fabs (gap - latest) < 1e-6 * gap ? self->near[z - 1] : choose_lines (1, TRUE, &cell);
      latest = gap;
    }
  return self;
}

static guint64
count_entries (const LbRun *runs, guint count, guint64 pixels, const int step[3])
{
  return pixels - lb_runs_overlap (runs, count, step[0], step[1], step[2]);
}

static double
count_crossings (const LbRegion *region, const LineSet *lines)
{
  double total = 0;
  for (int d = 0; d < lines->n_directions; d++)
    total += lines->weights[d]
             * (double) count_entries (lb_region_runs (region), region->runs->len, region->pixels,
                                       lines->steps[d]);
  return total;
}

/* A line that leaves a slice counts half, by the weights of the gap on that side. */
static double
count_uneven_crossings (const LbRegion *region, const LbCrofton *crofton)
{
  const LbRun *runs = lb_region_runs (region);
  guint count = region->runs->len;
  double total = 0;
  for (guint before = 0, first = 0, end = 0; first < count; before = first, first = end)
    {
      int z = runs[first].z;
      guint64 pixels = 0;
      for (; end < count && runs[end].z == z; end++)
        pixels += runs[end].length;

      const LineSet *below = &crofton->near[MAX (z - 1, 0)];
      const LineSet *above = &crofton->near[MIN (z, crofton->n_gaps - 1)];
      for (int d = 0; d < below->n_directions; d++)
        {
          const int *step = below->steps[d];
          double weight = (below->weights[d] + above->weights[d]) / 2;
          if (step[2] == 0)
            total += weight * (double) count_entries (runs + first, end - first, pixels, step);
          else
            total +=
                weight * (double) pixels
                - below->weights[d]
                      * (double) lb_runs_overlap (runs + before, end - before, step[0], step[1], 1);
        }
    }
  return total;
}

double
lb_region_boundary (const LbRegion *region, const LbCrofton *crofton)
{
  if (crofton->n_gaps > 1)
    return count_uneven_crossings (region, crofton);

  double boundary = count_crossings (region, &crofton->near[0]);
  double radius = 2 * crofton->pixel_area * (double) region->pixels / boundary;
  return radius < crofton->min_radius ? boundary : count_crossings (region, &crofton->far);
}
