#include "analysis/region.h"
#include "session/brush.h"

static const LbExtent size = { 150, 130, 70 };

static guint64
count_cells (const LbTileMap *map, guint *pieces)
{
  g_autoptr (GPtrArray) regions = lb_regions_from_labels (map);
  if (regions->len == 0)
    return 0;
  g_autoptr (GPtrArray) parts = lb_region_split (regions->pdata[0], LB_TOUCH_CORNERS);
  if (pieces != NULL)
    *pieces = parts->len;
  return ((LbRegion *) regions->pdata[0])->pixels;
}

static LbSlicePoint
random_point (GRand *random, double margin)
{
  return (LbSlicePoint){ g_rand_double_range (random, -margin, 130 + margin),
                         g_rand_double_range (random, -margin, 70 + margin) };
}

/* How far a point lies outside the nearest of the tips along the line. */
static double
distance_to_stroke (LbSlicePoint at, const LbSlicePoint ends[2], const double radii[2],
                    double aspect)
{
  double least = INFINITY;
  for (int i = 0; i <= 200; i++)
    {
      double t = i / 200.0;
      double du = at.u - ends[0].u - t * (ends[1].u - ends[0].u);
      double dv = at.v - ends[0].v - t * (ends[1].v - ends[0].v);
      least = MIN (least, hypot (du, dv / aspect) - radii[0] - t * (radii[1] - radii[0]));
    }
  return least;
}

static void
test_line_is_the_swept_tip (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  const double spacing[3] = { 1, 1.5, 2 };
  const double aspects[3] = { 0.75, 0.5, 1 / 1.5 };
  for (int round = 0; round < 12; round++)
    {
      g_autoptr (LbTileMap) map = lb_tile_map_new_labels (size);
      LbBrush brush = { map, { round % 3, 66 }, 5, spacing };
      LbSlicePoint ends[2] = { random_point (random, 20), random_point (random, 20) };
      double radii[2] = { g_rand_double_range (random, 3, 40),
                          g_rand_double_range (random, 3, 40) };
      lb_brush_line (&brush, ends[0], radii[0], ends[1], radii[1]);

      LbBox bounds = lb_tile_map_bounds (map), slice = lb_slice_box (brush.slice, size);
      LbBox both = lb_box_union (lb_box_union (bounds, brush.changed), slice);
      g_assert_cmpmem (&both, sizeof both, &slice, sizeof slice);
      g_assert_cmpmem (&bounds, sizeof bounds, &brush.changed, sizeof bounds);
      for (int v = 0; v < 70; v++)
        for (int u = 0; u < 130; u++)
          {
            LbSlicePoint centre = { u + 0.5, v + 0.5 };
            double at[3], distance = distance_to_stroke (centre, ends, radii, aspects[round % 3]);
            lb_slice_locate (brush.slice, centre, at);
            if (fabs (distance) > 0.1)
              g_assert_cmpuint (lb_tile_map_get (map, at[0], at[1], at[2]).label, ==,
                                distance < 0 ? 5 : 0);
          }
    }
}

static void
test_thin_line_has_no_gaps (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (4);
  for (int round = 0; round < 100; round++)
    {
      g_autoptr (LbTileMap) map = lb_tile_map_new_labels ((LbExtent){ 130, 70, 1 });
      LbSlicePoint from = random_point (random, 0),
                   to = round > 0 ? random_point (random, 0) : from;
      guint pieces = 0;
      lb_brush_line (&(LbBrush){ map, { LB_AXIS_Z }, 1 }, from, 0.01, to, 0.01);
      count_cells (map, &pieces);
      g_assert_cmpuint (pieces, ==, 1);
      g_assert_cmpuint (lb_tile_map_get (map, from.u, from.v, 0).label, ==, 1);
      g_assert_cmpuint (lb_tile_map_get (map, to.u, to.v, 0).label, ==, 1);
    }
}

static void
test_shapes (void)
{
  const LbSlicePoint twice_round[] = { { 10, 10 }, { 90, 10 }, { 90, 50 }, { 10, 50 },
                                       { 10, 10 }, { 90, 10 }, { 90, 50 }, { 10, 50 } };
  g_autoptr (LbTileMap) box = lb_tile_map_new_labels (size);
  g_autoptr (LbTileMap) ellipse = lb_tile_map_new_labels (size);
  g_autoptr (LbTileMap) lasso = lb_tile_map_new_labels (size);
  lb_brush_rectangle (&(LbBrush){ box, { LB_AXIS_X, 3 }, 1 }, twice_round[2], twice_round[0]);
  lb_brush_ellipse (&(LbBrush){ ellipse, { LB_AXIS_Y, 3 }, 1 }, twice_round[1], twice_round[3]);
  lb_brush_polygon (&(LbBrush){ lasso, { LB_AXIS_Z, 3 }, 1 }, twice_round, 8);
  g_assert_cmpuint (count_cells (box, NULL), ==, 3200);
  g_assert_cmpfloat_with_epsilon (count_cells (ellipse, NULL), 800 * G_PI, 15);
  g_assert_cmpuint (count_cells (lasso, NULL), ==, 3200);
}

static void
test_wild_points (void)
{
  g_autoptr (LbTileMap) map = lb_tile_map_new_labels (size);
  LbBrush brush = { map, { LB_AXIS_Z, 0 }, 1 }, beyond = { map, { LB_AXIS_Z, 70 }, 1 };
  lb_brush_line (&brush, (LbSlicePoint){ NAN, 3 }, 2, (LbSlicePoint){ 5, INFINITY }, 2);
  lb_brush_line (&beyond, (LbSlicePoint){ 3, 3 }, 2, (LbSlicePoint){ 5, 5 }, 2);
  g_assert_cmpuint (count_cells (map, NULL), ==, 0);
  lb_brush_line (&brush, (LbSlicePoint){ -1e12, 5 }, 1, (LbSlicePoint){ 1e12, 5 }, 1);
  g_assert_cmpuint (count_cells (map, NULL), ==, 300);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/brush/line-is-the-swept-tip", test_line_is_the_swept_tip);
  g_test_add_func ("/brush/thin-line-has-no-gaps", test_thin_line_has_no_gaps);
  g_test_add_func ("/brush/shapes", test_shapes);
  g_test_add_func ("/brush/wild-points", test_wild_points);
  return g_test_run ();
}
