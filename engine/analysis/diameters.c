#include "analysis/diameters.h"

#include <stdlib.h>

/* The perpendicular is tried at this many places for each pixel of the longest diameter. */
#define TRIES_PER_PIXEL 4
/* Lengths that differ by less than this share are the same but for rounding. */
#define SAME_LENGTH 1e-9

/* In a slice, in the geometry's unit and on right angles. */
typedef struct
{
  double x, y;
} Point;

/* The slices across one axis. Their pixels count along u and v, the other two axes in order. */
typedef struct
{
  int axis, u, v;
  double width;        /* of a pixel along u */
  double shear, pitch; /* a mean step along v, along u and across it */
  const LbSlicePlaces *uneven;
} Plane;

int
lb_axial_axis (const LbGeometry *geometry, LbExtent extent)
{
  int axis = 2;
  for (int a = 0; a < 2 && geometry->has_orientation && extent.depth > 1; a++)
    if (fabs (geometry->direction[a][2]) > fabs (geometry->direction[axis][2]))
      axis = a;
  return axis;
}

static Plane
describe_plane (const LbGeometry *geometry, int axis)
{
  int u = axis == 0 ? 1 : 0, v = axis == 2 ? 1 : 2;
  double cosine = lb_dot (geometry->direction[u], geometry->direction[v]);
  return (Plane){ axis,
                  u,
                  v,
                  geometry->spacing[u],
                  geometry->spacing[v] * cosine,
                  geometry->spacing[v] * sqrt (1 - cosine * cosine),
                  v == 2 ? geometry->uneven : NULL };
}

static Point
to_point (const Plane *plane, double u, double v)
{
  double steps = lb_slices_depth (plane->uneven, v);
  return (Point){ u * plane->width + steps * plane->shear, steps * plane->pitch };
}

static double
distance (Point a, Point b)
{
  return hypot (a.x - b.x, a.y - b.y);
}

static LbDiameter
to_diameter (const Plane *plane, int slice, const Point ends[2])
{
  LbDiameter diameter = { distance (ends[0], ends[1]) };
  for (int i = 0; i < 2; i++)
    {
      double steps = ends[i].y / plane->pitch;
      diameter.ends[i][plane->axis] = slice + 0.5;
      diameter.ends[i][plane->u] = (ends[i].x - steps * plane->shear) / plane->width;
      diameter.ends[i][plane->v] = lb_slices_at_depth (plane->uneven, steps);
    }
  return diameter;
}

/* A flat region for each slice of the box, with u as x and v as y, and the slice as z. */
static GPtrArray *
cut_into_slices (const LbRegion *region, int axis)
{
  LbBox box = region->box;
  int count = ((int[]){ box.width, box.height, box.depth })[axis];
  GPtrArray *slices = g_ptr_array_new_full (count, (GDestroyNotify) lb_region_free);
  for (int i = 0; i < count; i++)
    g_ptr_array_add (slices, lb_region_new (region->label));

  for (guint i = 0; i < region->runs->len; i++)
    {
      LbRun run = lb_region_runs (region)[i];
      if (axis == 2)
        lb_region_add (slices->pdata[run.z - box.z], run);
      else if (axis == 1)
        lb_region_add (slices->pdata[run.y - box.y], (LbRun){ run.x, run.z, run.y, run.length });
      else
        for (int x = run.x; x < run.x + run.length; x++)
          lb_region_add (slices->pdata[x - box.x], (LbRun){ run.y, run.z, x, 1 });
    }
  return slices;
}

/* No diameter in @box is longer. */
static double
measure_diagonal (const Plane *plane, LbBox box)
{
  int right = box.x + box.width, bottom = box.y + box.height;
  return MAX (distance (to_point (plane, box.x, box.y), to_point (plane, right, bottom)),
              distance (to_point (plane, right, box.y), to_point (plane, box.x, bottom)));
}

static int
compare_points (const void *first, const void *second)
{
  const Point *a = first, *b = second;
  return a->y != b->y ? (a->y > b->y) - (a->y < b->y) : (a->x > b->x) - (a->x < b->x);
}

/* Andrew's monotone chain over sorted points. Returns the number of corners. */
static gsize
find_hull (const Point *points, gsize count, Point *hull)
{
  gsize length = 0;
  for (int half = 0; half < 2; half++, length--)
    for (gsize i = 0, first = length; i < count; i++)
      {
        Point c = points[half == 0 ? i : count - 1 - i];
        for (; length >= first + 2; length--)
          {
            Point a = hull[length - 2], b = hull[length - 1];
            if ((b.y - a.y) * (c.x - a.x) > (b.x - a.x) * (c.y - a.y))
              break;
          }
        hull[length++] = c;
      }
  return length;
}

static gboolean
find_longest (const Plane *plane, const LbRegion *piece, Point ends[2], GError **error)
{
  gsize room = 6 * (gsize) piece->runs->len, count = 0;
  g_autofree Point *points = lb_try_new (Point, 3 * room, error);
  if (points == NULL)
    return FALSE;
  for (guint i = 0; i < piece->runs->len; i++)
    for (int end = 0; end < 2; end++)
      {
        LbRun run = lb_region_runs (piece)[i];
        double middle = run.x + 0.5 + end * (run.length - 1);
        points[count++] = to_point (plane, run.x + end * run.length, run.y + 0.5);
        points[count++] = to_point (plane, middle, run.y);
        points[count++] = to_point (plane, middle, run.y + 1);
      }

  Point *hull = points + room;
  qsort (points, count, sizeof *points, compare_points);
  count = find_hull (points, count, hull);
  double widest = -1;
  for (const Point *p = hull; p < hull + count; p++)
    for (const Point *q = p; q < hull + count; q++)
      {
        double squared = (p->x - q->x) * (p->x - q->x) + (p->y - q->y) * (p->y - q->y);
        if (squared > widest)
          widest = squared, ends[0] = *p, ends[1] = *q;
      }
  return TRUE;
}

/* Lines at right angles to the longest diameter, and how far the outline reaches on each. */
typedef struct
{
  Point origin, along; /* the diameter's first end, and its unit vector */
  double gap;
  int count;
  struct
  {
    double low, high;
  } * reach;
} Comb;

static void
comb_segment (Comb *comb, Point from, Point to)
{
  const Point ends[] = { from, to };
  double t[2], s[2];
  for (int i = 0; i < 2; i++)
    {
      double dx = ends[i].x - comb->origin.x, dy = ends[i].y - comb->origin.y;
      t[i] = (dx * comb->along.x + dy * comb->along.y) / comb->gap;
      s[i] = dy * comb->along.x - dx * comb->along.y;
    }
  int last = (int) fmin (floor (MAX (t[0], t[1])), comb->count - 1);
  for (int line = (int) fmax (ceil (MIN (t[0], t[1])), 0); t[0] != t[1] && line <= last; line++)
    {
      double crossing = s[0] + (s[1] - s[0]) * (line - t[0]) / (t[1] - t[0]);
      comb->reach[line].low = MIN (comb->reach[line].low, crossing);
      comb->reach[line].high = MAX (comb->reach[line].high, crossing);
    }
}

/* Marching squares between the rows @y - 1 and @y, whose first pixels lie at @left. Where pixels
 * meet at a corner, the segments that pass between them lie inside the others, and do no harm. */
static void
comb_row (Comb *comb, const Plane *plane, const guint8 *above, const guint8 *below, int width,
          int left, int y)
{
  for (int i = 1; i < width; i++)
    {
      double x = left + i;
      Point found[4];
      int count = 0;
      if (above[i - 1] != above[i])
        found[count++] = to_point (plane, x, y - 0.5);
      if (above[i] != below[i])
        found[count++] = to_point (plane, x + 0.5, y);
      if (below[i - 1] != below[i])
        found[count++] = to_point (plane, x, y + 0.5);
      if (above[i - 1] != below[i - 1])
        found[count++] = to_point (plane, x - 0.5, y);
      for (int s = 0; s < count; s++)
        comb_segment (comb, found[s], found[(s + 1) % count]);
    }
}

static gboolean
comb_outline (Comb *comb, const Plane *plane, const LbRegion *piece, GError **error)
{
  LbBox box = piece->box;
  gsize width = box.width + 2;
  g_autofree guint8 *rows = lb_try_new (guint8, 2 * width, error);
  const LbRun *run = lb_region_runs (piece), *end = run + piece->runs->len;
  for (int y = box.y; rows != NULL && y <= box.y + box.height; y++)
    {
      guint8 *below = memset (rows + y % 2 * width, 0, width);
      for (; run < end && run->y == y; run++)
        memset (below + 1 + run->x - box.x, 1, run->length);
      comb_row (comb, plane, rows + (y + 1) % 2 * width, below, (int) width, box.x - 1, y);
    }
  return rows != NULL;
}

static gboolean
find_perpendicular (const Plane *plane, const LbRegion *piece, const Point longest[2],
                    Point ends[2], GError **error)
{
  double length = distance (longest[0], longest[1]);
  Point along = { (longest[1].x - longest[0].x) / length, (longest[1].y - longest[0].y) / length };
  int gaps = TRIES_PER_PIXEL * (piece->box.width + piece->box.height);
  Comb comb = { longest[0], along, length / gaps, gaps + 1 };
  g_autofree gpointer room = comb.reach = lb_try_alloc (comb.count, sizeof *comb.reach, error);
  for (int i = 0; room != NULL && i < comb.count; i++)
    comb.reach[i].low = INFINITY, comb.reach[i].high = -INFINITY;
  if (room == NULL || !comb_outline (&comb, plane, piece, error))
    return FALSE;

  int best = gaps / 2;
  for (int i = 0; i < comb.count; i++)
    if (comb.reach[i].high - comb.reach[i].low
        > (comb.reach[best].high - comb.reach[best].low) * (1 + SAME_LENGTH))
      best = i;
  for (int i = 0; i < 2; i++)
    {
      double t = best * comb.gap, s = i == 0 ? comb.reach[best].low : comb.reach[best].high;
      ends[i] = (Point){ longest[0].x + t * along.x - s * along.y,
                         longest[0].y + t * along.y + s * along.x };
    }
  return TRUE;
}

typedef struct
{
  LbRegion *piece;
  Point ends[2];
  double length;
} Winner;

/* Of two that are as long, such as the slices round a ball's middle, the larger wins. */
static gboolean
try_slice (const Plane *plane, const LbRegion *slice, Winner *winner, GError **error)
{
  double needed = winner->length * (1 - SAME_LENGTH);
  if (slice->pixels == 0 || measure_diagonal (plane, slice->box) < needed)
    return TRUE;

  g_autoptr (GPtrArray) pieces = lb_region_try_split (slice, LB_TOUCH_CORNERS, error);
  for (guint i = pieces ? pieces->len : 0; i-- > 0;)
    {
      Winner rival = { pieces->pdata[i] };
      if (measure_diagonal (plane, rival.piece->box) < needed)
        continue;
      if (!find_longest (plane, rival.piece, rival.ends, error))
        return FALSE;
      rival.length = distance (rival.ends[0], rival.ends[1]);
      if (winner->piece == NULL || rival.length > winner->length * (1 + SAME_LENGTH)
          || (rival.length >= needed && rival.piece->pixels > winner->piece->pixels))
        {
          g_clear_pointer (&winner->piece, lb_region_free);
          *winner = rival;
          needed = winner->length * (1 - SAME_LENGTH);
          g_ptr_array_steal_index_fast (pieces, i);
        }
    }
  return pieces != NULL;
}

gboolean
lb_region_diameters (const LbRegion *region, const LbGeometry *geometry, int axis,
                     LbDiameters *diameters, GError **error)
{
  g_return_val_if_fail (region->pixels > 0 && axis >= 0 && axis < 3, FALSE);

  Plane plane = describe_plane (geometry, axis);
  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (GPtrArray) slices = cut_into_slices (region, axis);
  Winner winner = { 0 };
  gboolean is_found = lb_memory_check_since (mark, error);
  for (guint i = 0; is_found && i < slices->len; i++)
    is_found = try_slice (&plane, slices->pdata[i], &winner, error);

  g_autoptr (LbRegion) piece = winner.piece;
  Point across[2];
  if (!is_found || piece == NULL || !find_perpendicular (&plane, piece, winner.ends, across, error))
    return FALSE;
  *diameters = (LbDiameters){ axis, piece->box.z, to_diameter (&plane, piece->box.z, winner.ends),
                              to_diameter (&plane, piece->box.z, across) };
  return TRUE;
}
