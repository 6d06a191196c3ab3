#include "segmentation/motion.h"

#include "analysis/region.h"
#include "core/parallel.h"
#include "ops/filters/fill-value.h"

#define PROBES 512 /* about so many pixels of an object's box are compared */
#define RIM 2      /* pixels around the object that count too, since they show its edge */
#define LEAST_REACH 4
#define FAR_PENALTY 0.5 /* a match at full reach must be this much better than staying put */

typedef struct
{
  int at[3];
} Point;

typedef struct
{
  Point place;
  double value;
} Probe;

typedef struct
{
  const LbTileMap *labels;
  const LbImage *before, *after;
  GPtrArray *regions;
  Point *shifts;
} Motion;

typedef struct
{
  const LbImage *after;
  GArray *probes;
  int reach[3];
  Point best;
  double least_cost;
} Search;

static Point
clamp_to (LbExtent extent, int x, int y, int z)
{
  return (Point){ { CLAMP (x, 0, extent.width - 1), CLAMP (y, 0, extent.height - 1),
                    CLAMP (z, 0, extent.depth - 1) } };
}

static double
brightness (const LbImage *image, Point point)
{
  double sum = 0;
  for (int channel = 0; channel < image->info.channels; channel++)
    sum += lb_image_value (image, point.at[0], point.at[1], point.at[2], channel);
  return sum;
}

static gboolean
is_near (const LbTileMap *labels, LbLabel label, Point point)
{
  for (int axis = 0; axis < 3; axis++)
    for (int offset = -RIM; offset <= RIM; offset += RIM)
      {
        Point near = point;
        near.at[axis] += offset;
        near = clamp_to (labels->extent, near.at[0], near.at[1], near.at[2]);
        if (lb_tile_map_get (labels, near.at[0], near.at[1], near.at[2]).label == label)
          return TRUE;
      }
  return FALSE;
}

/* Scattered, not on a grid, which would miss an edge that runs along it. */
static GArray *
place_probes (const Motion *motion, const LbRegion *region)
{

  LbBox box = lb_box_grow (region->box, RIM, motion->labels->extent);

  GArray *probes = g_array_new (FALSE, FALSE, sizeof (Probe));
  for (gsize i = 0; i < MIN (lb_extent_count (lb_box_extent (box)), PROBES); i++)
    {
      Probe probe;
      lb_place_probe (box, (int) i, probe.place.at);
      probe.value = brightness (motion->before, probe.place);
      if (is_near (motion->labels, region->label, probe.place))
        g_array_append_val (probes, probe);
    }
  return probes;
}

/* The variance of the differences, so that bleaching and flicker do not count. */
static void
try_shift (Search *search, Point shift)
{
  double sum = 0, squares = 0, count = 0, distance = 0;
  for (int axis = 0; axis < 3; axis++)
    distance = MAX (distance, fabs ((double) shift.at[axis]) / MAX (search->reach[axis], 1));
  for (guint i = 0; i < search->probes->len; i++)
    {
      const Probe *probe = &g_array_index (search->probes, Probe, i);
      const int *at = probe->place.at;
      Point moved = clamp_to (search->after->info.extent, at[0] + shift.at[0], at[1] + shift.at[1],
                              at[2] + shift.at[2]);
      double difference = brightness (search->after, moved) - probe->value;
      if (isfinite (difference))
        {
          sum += difference;
          squares += difference * difference;
          count++;
        }
    }

  double cost = (squares - sum * sum / count) / count * (1 + FAR_PENALTY * distance);
  if (cost < search->least_cost)
    {
      search->least_cost = cost;
      search->best = shift;
    }
}

/* Tries the shifts up to @count steps from @centre along each axis that has room. */
static void
try_around (Search *search, Point centre, int count, const int steps[3])
{
  int depth = search->reach[2] > 0 ? MIN (count, 2) : 0;
  for (int z = -depth; z <= depth; z++)
    for (int y = -count; y <= count; y++)
      for (int x = -count; x <= count; x++)
        try_shift (search, (Point){ { centre.at[0] + x * steps[0], centre.at[1] + y * steps[1],
                                      centre.at[2] + z * steps[2] } });
}

static Point
find_shift (const Motion *motion, const LbRegion *region)
{
  g_autoptr (GArray) probes = place_probes (motion, region);
  Search search = { motion->after, probes, .least_cost = INFINITY };
  search.reach[0] = search.reach[1] =
      MAX (LEAST_REACH, MIN (region->box.width, region->box.height) / 2);
  search.reach[2] = motion->labels->extent.depth > 1 ? MAX (2, region->box.depth / 2) : 0;

  /* Fine texture has a narrow best fit, which only the search pixel by pixel finds. */
  int steps[3] = { LB_CEIL_DIV (search.reach[0], 4), LB_CEIL_DIV (search.reach[1], 4),
                   LB_CEIL_DIV (search.reach[2], 2) };
  try_shift (&search, search.best);
  try_around (&search, (Point){ 0 }, 4, (int[]){ 1, 1, 1 });
  if (steps[0] > 1 || steps[2] > 1)
    try_around (&search, (Point){ 0 }, 4, steps);
  while (steps[0] > 1 || steps[2] > 1)
    {
      for (int axis = 0; axis < 3; axis++)
        steps[axis] = LB_CEIL_DIV (steps[axis], 2);
      try_around (&search, search.best, 1, steps);
    }
  return search.best;
}

static void
find_shifts (gpointer data, gsize begin, gsize end)
{
  Motion *motion = data;
  for (gsize i = begin; i < end; i++)
    motion->shifts[i] = find_shift (motion, motion->regions->pdata[i]);
}

static void
paint_shifted (const LbRegion *region, Point shift, LbTileMap *labels)
{
  g_autoptr (LbRegion) moved = lb_region_new (region->label);
  for (guint i = 0; i < region->runs->len; i++)
    {
      LbRun run = lb_region_runs (region)[i];
      LbBox box = {
        run.x + shift.at[0], run.y + shift.at[1], run.z + shift.at[2], run.length, 1, 1
      };
      box = lb_box_intersect (box, lb_box_whole (labels->extent));
      if (!lb_box_is_empty (box))
        lb_region_add (moved, (LbRun){ box.x, box.y, box.z, box.width });
    }
  lb_region_paint (moved, labels, region->label);
}

LbTileMap *
lb_labels_follow (const LbTileMap *labels, const LbImage *before, const LbImage *after)
{
  g_autoptr (GPtrArray) regions = lb_regions_from_labels (labels);
  g_autofree Point *shifts = g_new0 (Point, regions->len + 1);
  lb_parallel_for (regions->len, 1, find_shifts,
                   &(Motion){ labels, before, after, regions, shifts });

  LbTileMap *moved = lb_tile_map_new_labels (labels->extent);
  for (guint i = 0; i < regions->len; i++)
    paint_shifted (regions->pdata[i], shifts[i], moved);
  return moved;
}
