#include "ops/drlse/rest.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

#define INFINITY_BITS 0x7f800000u
#define DOUBLING_BITS 0x00800000u

/* Progress is a change of this much in phi, on average along a square's contour, or roughly that
 * many pixels of motion; plus a little, so that a speck does not count. */
#define PROGRESS_ALONG_CONTOUR (DRLSE_AREA_UNIT / 16)
#define LEAST_PROGRESS (DRLSE_AREA_UNIT / 2)
/* From this many reversals on, each doubles what counts as progress. So every run ends. */
#define FREE_REVERSALS 2

typedef struct
{
  DrlseSummary latest;
  int area;      /* at its last progress */
  int direction; /* of that progress; 0 before the first */
  int reversals;
} Square;

/* The sums over the squares of DRLSE_SQUARE slices. */
typedef struct
{
  gint64 area, contour;
} Cube;

struct _LbRest
{
  LbExtent image, grid; /* in pixels, and in cubes */
  int count;
  Square *squares;
  Cube *cubes;
  guint32 peak, peak_at_progress;
};

LbRest *
lb_rest_new (LbExtent image, GError **error)
{
  LbRest *self = g_new0 (LbRest, 1);
  self->image = image;
  self->grid =
      (LbExtent){ LB_CEIL_DIV (image.width, DRLSE_SQUARE), LB_CEIL_DIV (image.height, DRLSE_SQUARE),
                  LB_CEIL_DIV (image.depth, DRLSE_SQUARE) };
  self->count = self->grid.width * self->grid.height * image.depth;
  if (!(self->squares = lb_try_new (Square, self->count, error))
      || !(self->cubes = lb_try_new (Cube, lb_extent_count (self->grid), error)))
    g_clear_pointer (&self, lb_rest_free);
  return self;
}

void
lb_rest_free (LbRest *self)
{
  g_free (self->squares);
  g_free (self->cubes);
  g_free (self);
}

gboolean
lb_rest_record (LbRest *self, const DrlseSummary *summaries)
{
  for (int i = 0; i < self->count; i++)
    if (summaries[i].is_fresh)
      {
        self->squares[i].latest = summaries[i];
        self->peak = MAX (self->peak, summaries[i].peak);
      }
  return self->peak < INFINITY_BITS;
}

static gboolean
has_progressed (Square *square)
{
  int change = square->latest.area - square->area, direction = change > 0 ? 1 : -1;
  gint64 enough = LEAST_PROGRESS + square->latest.contour * PROGRESS_ALONG_CONTOUR;
  if (abs (change) <= enough << MAX (square->reversals - FREE_REVERSALS, 0))
    return FALSE;

  square->reversals += direction == -square->direction;
  square->direction = direction;
  square->area = square->latest.area;
  return TRUE;
}

gboolean
lb_rest_find_progress (LbRest *self)
{
  /* An unstable run is no run at rest: let it go on until it fails. */
  gboolean found = self->peak > self->peak_at_progress + DOUBLING_BITS;
  if (found)
    self->peak_at_progress = self->peak;

  for (int i = 0; i < self->count; i++)
    found |= has_progressed (&self->squares[i]);
  return found;
}

static Cube *
cube_at (LbRest *self, int x, int y, int z)
{
  return &self->cubes[((gsize) z * self->grid.height + y) * self->grid.width + x];
}

/* The cubes around count too, or a sliver of a large object would pass for a small one. */
static double
find_thickness (LbRest *self, int x, int y, int z)
{
  LbBox box = lb_box_grow ((LbBox){ x, y, z, 1, 1, 1 }, 1, self->grid);
  Cube sum = { 0 };
  for (z = box.z; z < box.z + box.depth; z++)
    for (y = box.y; y < box.y + box.height; y++)
      for (x = box.x; x < box.x + box.width; x++)
        {
          sum.area += cube_at (self, x, y, z)->area;
          sum.contour += cube_at (self, x, y, z)->contour;
        }
  /* Phi rises by 2 from outside to inside, and is within ±1 for 2 pixels. */
  return (double) sum.area / DRLSE_AREA_UNIT / (double) sum.contour;
}

double
lb_rest_find_least_thickness (LbRest *self)
{
  memset (self->cubes, 0, lb_extent_count (self->grid) * sizeof *self->cubes);
  const Square *square = self->squares;
  for (int z = 0; z < self->image.depth; z++)
    for (int i = 0; i < self->grid.width * self->grid.height; i++, square++)
      {
        cube_at (self, i, 0, z / DRLSE_SQUARE)->area += square->latest.area;
        cube_at (self, i, 0, z / DRLSE_SQUARE)->contour += square->latest.contour;
      }

  double least = INFINITY;
  for (int z = 0; z < self->grid.depth; z++)
    for (int y = 0; y < self->grid.height; y++)
      for (int x = 0; x < self->grid.width; x++)
        if (cube_at (self, x, y, z)->contour > 0)
          least = fmin (least, find_thickness (self, x, y, z));
  return least;
}
