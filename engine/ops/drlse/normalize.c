#include "ops/drlse/normalize.h"

#include "core/labels.h"
#include "core/statistics.h"
#include "ops/drlse/growth.h"
#include "ops/filters/fill-value.h"

/* What the image's range of values becomes, unless its usual slope would then exceed the most. */
#define CONTRAST 160.0
#define MOST_USUAL_SLOPE 0.6

#define RIM_STEP 1024
#define PROBES_ACROSS 4
#define PROBE_SIDE 48
#define PROBE_SIDE_3D 16

/* A dab spreads only where the edge map is above this. */
#define OPEN_GROUND 0.15f

/* The median slope of the blurred image, over an even spread of small boxes. Unlike a measure of
 * pixel noise, it also sees grain and texture, which stop a contour just as well. Pixels that hold
 * @fill are left out. */
static gboolean
measure_usual_slope (LbJob *job, LbEdgeSource source, double fill, double *slope, GError **error)
{
  LbExtent extent = source.image->info.extent;
  int side = extent.depth > 1 ? PROBE_SIDE_3D : PROBE_SIDE;
  LbBox box = {
    0, 0, 0, MIN (side, extent.width), MIN (side, extent.height), MIN (side, extent.depth)
  };
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));
  for (int i = 0; i < PROBES_ACROSS * PROBES_ACROSS; i++)
    {
      int column = i % PROBES_ACROSS, row = i / PROBES_ACROSS,
          layer = (column + row) % PROBES_ACROSS;
      box.x = (extent.width - box.width) * (2 * column + 1) / (2 * PROBES_ACROSS);
      box.y = (extent.height - box.height) * (2 * row + 1) / (2 * PROBES_ACROSS);
      box.z = (extent.depth - box.depth) * (2 * layer + 1) / (2 * PROBES_ACROSS);
      g_autofree float *edges = lb_edge_map_of_box (job, source, box, error);
      if (edges == NULL)
        return FALSE;
      for (gsize at = i % 5; at < lb_extent_count (lb_box_extent (box)); at += 5)
        if (lb_image_value (source.image, box.x + (int) (at % box.width),
                            box.y + (int) (at / box.width % box.height),
                            box.z + (int) (at / box.width / box.height), 0)
            != fill)
          g_array_append_vals (values, &(double){ edges[at] }, 1);
    }

  double median = values->len > 0
                      ? lb_select_double ((double *) values->data, values->len, values->len / 2)
                      : 1;
  *slope = sqrt (1 / MAX (median, 1e-20) - 1);
  return TRUE;
}

/* The first channel's fill, with the range of the data in all. Its value is NaN unless all have
 * one. */
static LbFill
find_common_fill (const LbImage *image)
{
  LbFill common = { NAN, INFINITY, -INFINITY }, fill;

  for (int c = image->info.channels; c-- > 0;)
    {
      if (!lb_find_fill (image, c, &fill))
        return (LbFill){ NAN };
      common = (LbFill){ fill.value, MIN (common.low, fill.low), MAX (common.high, fill.high) };
    }
  return common;
}

gboolean
lb_drlse_choose_scale (LbJob *job, LbEdgeSource *source, GError **error)
{
  double values[3];
  lb_image_quantiles (source->image, LB_ALL_CHANNELS, (double[]){ 0.001, 0.5, 0.999 }, 3, values);
  LbFill fill = find_common_fill (source->image);
  double range = isnan (fill.value) ? values[2] - values[0] : fill.high - fill.low;
  if (range <= 0)
    {
      LbStatistics all = lb_image_statistics (source->image, LB_ALL_CHANNELS);
      range = all.max - all.min;
    }
  source->scale = (LbGreyScale){ values[1], range > 0 ? CONTRAST / range : 1 };

  double slope;
  if (!measure_usual_slope (job, *source, fill.value, &slope, error))
    return FALSE;
  if (slope > MOST_USUAL_SLOPE)
    source->scale.gain *= MOST_USUAL_SLOPE / slope;
  return TRUE;
}

typedef struct
{
  int x, y, z;
} Point;

static const Point sides[] = { { -1, 0, 0 }, { 1, 0, 0 },  { 0, -1, 0 },
                               { 0, 1, 0 },  { 0, 0, -1 }, { 0, 0, 1 } };

typedef struct
{
  gsize pixels, faces;
  GArray *rim; /* of Point */
} Dab;

static void
clear_dab (gpointer data)
{
  g_clear_pointer (&((Dab *) data)->rim, g_array_unref);
}

static gboolean
holds (LbBox box, Point at)
{
  return at.x >= box.x && at.x < box.x + box.width && at.y >= box.y && at.y < box.y + box.height
         && at.z >= box.z && at.z < box.z + box.depth;
}

static Point
beside (Point at, gsize side)
{
  return (Point){ at.x + sides[side].x, at.y + sides[side].y, at.z + sides[side].z };
}

static gboolean
add_to_dab (Dab *dab, const LbTileMap *strokes, Point at, GError **error)
{
  gsize faces = 0;
  for (gsize side = 0; side < G_N_ELEMENTS (sides); side++)
    {
      Point next = beside (at, side);
      faces += holds (lb_box_whole (strokes->extent), next)
               && lb_tile_map_get (strokes, next.x, next.y, next.z).label == 0;
    }
  dab->pixels++;
  dab->faces += faces;
  if (faces == 0)
    return TRUE;
  if (dab->rim == NULL)
    dab->rim = g_array_new (FALSE, FALSE, sizeof (Point));
  /* Many small rims add up. */
  return (dab->rim->len % RIM_STEP != 0 || lb_memory_check (0, error))
         && lb_try_append (dab->rim, &at, error);
}

static GArray *
find_dabs (const LbTileMap *strokes, GError **error)
{
  g_autoptr (LbTileMap) numbered = lb_labels_split (strokes);
  LbLabel count = lb_labels_max (numbered);
  if (!lb_memory_check (2.0 * count * sizeof (Dab), error))
    return NULL;

  g_autoptr (GArray) dabs = g_array_new (FALSE, TRUE, sizeof (Dab));
  g_array_set_clear_func (dabs, clear_dab);
  g_array_set_size (dabs, count);
  for (int i = 0; i < numbered->n_tiles; i++)
    {
      LbBox box = lb_tile_map_tile_box (numbered, i);
      for (int c = 0; numbered->tiles[i] != NULL && c < LB_TILE_CELLS; c++)
        if (numbered->tiles[i][c].label != 0
            && !add_to_dab (&g_array_index (dabs, Dab, numbered->tiles[i][c].label - 1), strokes,
                            (Point){ box.x + c % LB_TILE_SIDE, box.y + c / LB_TILE_SIDE, box.z },
                            error))
          return NULL;
    }
  return g_steal_pointer (&dabs);
}

typedef struct
{
  Point at, origin;
} Reach;

static gboolean
widen (LbJob *job, LbEdgeSource source, LbTileMap *strokes, const LbTileMap *obstacles, GArray *rim,
       double margin, GError **error)
{
  g_autoptr (GArray) queue = g_array_new (FALSE, FALSE, sizeof (Reach));
  LbBox box = { 0 };
  for (guint i = 0; i < rim->len; i++)
    {
      Point at = g_array_index (rim, Point, i);
      if (!lb_try_append (queue, &(Reach){ at, at }, error))
        return FALSE;
      box = lb_box_union (box, (LbBox){ at.x, at.y, at.z, 1, 1, 1 });
    }
  box = lb_box_grow (box, (int) margin, strokes->extent);
  g_autofree float *edges = lb_edge_map_of_box (job, source, box, error);
  if (edges == NULL)
    return FALSE;

  for (guint i = 0; i < queue->len; i++)
    for (gsize side = 0; side < G_N_ELEMENTS (sides); side++)
      {
        Reach from = g_array_index (queue, Reach, i);
        Point at = beside (from.at, side), origin = from.origin;
        int dx = at.x - origin.x, dy = at.y - origin.y, dz = at.z - origin.z;
        if (dx * dx + dy * dy + dz * dz > margin * margin || !holds (box, at)
            || lb_tile_map_get (strokes, at.x, at.y, at.z).label != 0
            || lb_tile_map_get (obstacles, at.x, at.y, at.z).label != 0
            || edges[((gsize) (at.z - box.z) * box.height + at.y - box.y) * box.width + at.x
                     - box.x]
                   < OPEN_GROUND)
          continue;
        lb_tile_map_set (strokes, at.x, at.y, at.z,
                         lb_tile_map_get (strokes, origin.x, origin.y, origin.z));
        if (!lb_try_append (queue, &(Reach){ at, origin }, error))
          return FALSE;
      }
  return TRUE;
}

gboolean
lb_drlse_widen_dabs (LbJob *job, LbEdgeSource source, LbTileMap *strokes,
                     const LbTileMap *obstacles, double radius, GError **error)
{
  /* A disc's radius, or a ball's, over its ratio of pixels to outer faces. */
  double roundness = strokes->extent.depth > 1 ? 4.5 : 8 / G_PI;
  g_autoptr (GArray) dabs = find_dabs (strokes, error);
  if (dabs == NULL)
    return FALSE;
  for (guint i = 0; i < dabs->len; i++)
    {
      Dab *dab = &g_array_index (dabs, Dab, i);
      double margin =
          dab->faces ? radius - roundness * (double) dab->pixels / (double) dab->faces : 0;
      if (margin >= 1 && !widen (job, source, strokes, obstacles, dab->rim, margin, error))
        return FALSE;
    }
  return TRUE;
}
