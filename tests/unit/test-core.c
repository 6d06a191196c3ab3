#include "core/image-region.h"
#include "core/labels.h"
#include "core/parallel.h"
#include "core/statistics.h"

static LbImage *
row_image (LbSampleType type, gconstpointer samples, int width)
{
  g_autoptr (GBytes) bytes = g_bytes_new (samples, width * lb_sample_size (type));
  return lb_image_new (width, 1, 1, 1, type, bytes, NULL);
}

static void
assert_row (const LbTileMap *map, const LbLabel *wanted)
{
  for (int x = 0; x < map->extent.width; x++)
    g_assert_cmpuint (lb_tile_map_get (map, x, 0, 0).label, ==, wanted[x]);
}

static LbBox
random_box (GRand *random, LbExtent within)
{
  LbBox box = { g_rand_int_range (random, 0, within.width),
                g_rand_int_range (random, 0, within.height),
                g_rand_int_range (random, 0, within.depth) };
  box.width = g_rand_int_range (random, 0, within.width - box.x) + 1;
  box.height = g_rand_int_range (random, 0, within.height - box.y) + 1;
  box.depth = g_rand_int_range (random, 0, within.depth - box.z) + 1;
  return box;
}

static void
test_map_follows_an_array (void)
{
  enum
  {
    WIDTH = 150,
    HEIGHT = 131,
    DEPTH = 2,
    COUNT = WIDTH * HEIGHT * DEPTH
  };
  static LbLabel array[DEPTH][HEIGHT][WIDTH], before[COUNT], packed[COUNT];
  LbExtent extent = { WIDTH, HEIGHT, DEPTH };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (LbTileMap) map = lb_tile_map_new_labels (extent);
  for (int round = 0; round < 60; round++)
    {
      g_autoptr (LbTileMap) snapshot = lb_tile_map_copy (map);
      memcpy (before, array, sizeof array);
      LbBox box = random_box (random, extent);
      LbLabel *next = packed;
      for (int z = box.z; z < box.z + box.depth; z++)
        for (int y = box.y; y < box.y + box.height; y++)
          for (int x = box.x; x < box.x + box.width; x++)
            array[z][y][x] = *next++ = round % 2 ? 0 : g_rand_int (random) % 3;
      lb_tile_map_write (map, box, packed);

      lb_tile_map_read (map, lb_box_whole (extent), packed);
      g_assert_cmpmem (packed, sizeof packed, array, sizeof array);
      lb_tile_map_read (snapshot, lb_box_whole (extent), packed);
      g_assert_cmpmem (packed, sizeof packed, before, sizeof before);
    }
}

static void
test_map_shares_and_drops_tiles (void)
{
  g_autoptr (LbTileMap) map = lb_tile_map_new_labels ((LbExtent){ 200, 100, 1 });
  lb_tile_map_set (map, 3, 70, 0, (LbCell){ 5 });
  lb_tile_map_set (map, 199, 2, 0, (LbCell){ 6 });
  LbBox bounds = lb_tile_map_bounds (map), wanted = { 3, 2, 0, 197, 69, 1 };
  g_assert_cmpmem (&bounds, sizeof bounds, &wanted, sizeof wanted);

  g_autoptr (LbTileMap) copy = lb_tile_map_copy (map);
  lb_tile_map_write (copy, (LbBox){ 3, 70, 0, 1, 1, 1 }, &(LbLabel){ 5 });
  lb_tile_map_write (copy, (LbBox){ 199, 2, 0, 1, 1, 1 }, &(LbLabel){ 0 });
  g_assert_true (copy->tiles[4] == map->tiles[4]);
  g_assert_null (copy->tiles[3]);
  g_assert_nonnull (map->tiles[3]);
}

static void
test_seed_conventions (void)
{
  g_autoptr (LbImage) mask = row_image (LB_SAMPLE_UINT8, (guint8[]){ 0, 255, 255 }, 3);
  g_autoptr (LbTileMap) plain = lb_strokes_from_image (mask, TRUE, NULL);
  g_autoptr (LbTileMap) indexed = lb_strokes_from_image (mask, FALSE, NULL);
  assert_row (plain, (LbLabel[]){ 0, 1, 1 });
  assert_row (indexed, (LbLabel[]){ 0, LB_LABEL_BACKGROUND, LB_LABEL_BACKGROUND });

  g_autoptr (LbImage) wide = row_image (LB_SAMPLE_UINT16, (guint16[]){ 255, 0, 255, 65535 }, 4);
  g_autoptr (LbTileMap) strokes = lb_strokes_from_image (wide, TRUE, NULL);
  g_autoptr (LbTileMap) split = lb_labels_split (strokes);
  assert_row (strokes, (LbLabel[]){ 255, 0, 255, LB_LABEL_BACKGROUND });
  assert_row (split, (LbLabel[]){ 1, 0, 2, LB_LABEL_BACKGROUND });

  g_autoptr (LbImage) back = lb_labels_to_image (strokes, NULL, NULL);
  g_assert_true (g_bytes_equal (back->bytes, wide->bytes));

  g_autoptr (GError) error = NULL;
  g_autoptr (LbImage) fractional = row_image (LB_SAMPLE_FLOAT32, (float[]){ 0, 0.5f }, 2);
  g_assert_null (lb_labels_from_image (fractional, &error));
  g_assert_error (error, LB_ERROR, LB_ERROR_INVALID);
}

static void
test_selection_agrees_with_sorting (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  double values[40], sorted[40];

  for (gsize count = 1; count <= G_N_ELEMENTS (values); count++)
    for (gsize rank = 0; rank < count; rank++)
      {
        for (gsize i = 0; i < count; i++)
          values[i] = sorted[i] = g_rand_int_range (random, 0, rank % 2 ? 3 : 1000);
        lb_sort_doubles (sorted, count);
        g_assert_cmpfloat (lb_select_double (values, count, rank), ==, sorted[rank]);
      }
}

static void
test_statistics_skip_non_finite (void)
{
  g_autoptr (LbImage) image = row_image (LB_SAMPLE_FLOAT32, (float[]){ NAN, 1, INFINITY, 8, 3 }, 5);
  LbStatistics all = lb_image_statistics (image, LB_ALL_CHANNELS);
  double median;
  lb_image_quantiles (image, 0, (double[]){ 0.5 }, 1, &median);
  g_assert_cmpfloat (all.min, ==, 1);
  g_assert_cmpfloat (all.max, ==, 8);
  g_assert_cmpfloat (all.mean, ==, 4);
  g_assert_cmpfloat (median, ==, 3);
}

static void
test_limits (void)
{
  g_autoptr (GError) error = NULL;
  LbImageInfo info = lb_image_info ((LbExtent){ 40000, 40000, 1 }, 1, LB_SAMPLE_UINT8);
  g_assert_true (lb_image_info_check (&info, NULL));
  info.n_time_points = G_MAXINT;
  g_assert_false (lb_image_info_check (&info, &error));
  g_assert_error (error, LB_ERROR, LB_ERROR_TOO_LARGE);
}

static void
count_visits (gpointer data, gsize begin, gsize end)
{
  for (gsize i = begin; i < end; i++)
    ((int *) data)[i]++;
}

static gpointer
run_loops (gpointer unused)
{
  for (gsize count = 0; count < 300; count++)
    {
      int visits[301] = { 0 };
      lb_parallel_for (count, 1 + count % 7, count_visits, visits);
      for (gsize i = 0; i < G_N_ELEMENTS (visits); i++)
        g_assert_cmpint (visits[i], ==, i < count);
    }
  return NULL;
}

static void
test_parallel_visits_each_once (void)
{
  lb_parallel_set_threads (5);
  GThread *rival = g_thread_new ("rival", run_loops, NULL);
  run_loops (NULL);
  g_thread_join (rival);
}

static void
count_rows (gpointer data, gsize begin, gsize end)
{
  int (*visits)[40] = data;

  for (gsize row = begin; row < end; row++)
    lb_parallel_for (40, 1 + row % 5, count_visits, visits[row]);
}

static void
count_planes (gpointer data, gsize begin, gsize end)
{
  int (*visits)[30][40] = data;

  for (gsize plane = begin; plane < end; plane++)
    lb_parallel_for (30, 1, count_rows, visits[plane]);
}

static void
test_loops_within_loops (void)
{
  int visits[20 * 30 * 40] = { 0 };

  lb_parallel_set_threads (5);
  for (int round = 0; round < 10; round++)
    lb_parallel_for (20, 1, count_planes, visits);
  for (gsize i = 0; i < G_N_ELEMENTS (visits); i++)
    g_assert_cmpint (visits[i], ==, 10);
}

static int is_served, is_busy;

/* Without the urgent loop's end, the ordinary one would keep the worker for two minutes. */
static void
dawdle (gpointer data, gsize begin, gsize end)
{
  if (g_thread_self () != data)
    g_atomic_int_set (&is_busy, TRUE);
  if (!g_atomic_int_get (&is_served))
    g_usleep (1000);
}

static gpointer
run_long_loop (gpointer data)
{
  lb_parallel_for (240000, 1, dawdle, g_thread_self ());
  return NULL;
}

static void
await_help (gpointer caller, gsize begin, gsize end)
{
  if (g_thread_self () != caller)
    g_atomic_int_set (&is_served, TRUE);
  else if (!g_atomic_int_get (&is_served))
    g_usleep (1000);
}

static void
test_urgent_loop_takes_workers (void)
{
  lb_parallel_set_threads (2);
  GThread *background = g_thread_new ("background", run_long_loop, NULL);
  while (!g_atomic_int_get (&is_busy))
    g_usleep (1000);

  lb_parallel_set_urgent (TRUE);
  lb_parallel_for (20000, 1, await_help, g_thread_self ());
  g_assert_true (g_atomic_int_get (&is_served));
  g_thread_join (background);

  GThread *rival = g_thread_new ("rival", run_loops, NULL);
  run_loops (NULL);
  g_thread_join (rival);
  lb_parallel_set_urgent (FALSE);
}

static void
test_regions (void)
{
  LbImageInfo info = lb_image_info ((LbExtent){ 9, 7, 4 }, 2, LB_SAMPLE_INT16);
  info.n_time_points = 2;
  info.geometry.origin[1] = -5;
  lb_geometry_set_step (&info.geometry, 0, (double[]){ 0, 0.5, 0 });
  lb_geometry_set_step (&info.geometry, 1, (double[]){ -2, 0, 0 });
  lb_geometry_set_slice_heights (&info.geometry, (double[]){ 0, 1, 2, 6 }, 4);
  gint16 *samples;
  g_autoptr (LbImage) film = lb_image_alloc (&info, (gpointer *) &samples, NULL);
  for (int i = 0; i < 2 * 4 * 7 * 9 * 2; i++)
    samples[i] = (gint16) (4 * (i * i % 1009) - 2000);

  g_autoptr (LbImage) whole = lb_image_select_time_point (film, 1);
  LbBox box = { 2, 1, 1, 5, 4, 3 };
  for (int level = 0, side = 1; level < 2; level++, side *= 2)
    {
      g_autoptr (LbImage) parts = lb_image_read_region (film, box, level, NULL);
      g_autoptr (LbImage) part = lb_image_select_time_point (parts, 1);
      LbExtent extent = part->info.extent;
      g_assert_true (lb_extent_equal (extent, (LbExtent){ LB_CEIL_DIV (5, side), 4 / side, 3 }));
      for (int i = 0; i < (int) lb_extent_count (extent); i++)
        {
          int x = i % extent.width, y = i / extent.width % extent.height,
              z = i / extent.width / extent.height;
          int left = box.x + x * side, top = box.y + y * side,
              width = MIN (side, box.x + box.width - left);
          double sum = 0, here[3], there[3], half = (side - 1) / 2.0;
          for (int j = 0; j < width * side; j++)
            sum += lb_image_value (whole, left + j % width, top + j / width, box.z + z, 1);
          g_assert_cmpfloat (lb_image_value (part, x, y, z, 1), ==, sum / (width * side));

          lb_geometry_to_patient (&part->info.geometry, (double[]){ x, y, z }, here);
          lb_geometry_to_patient (&info.geometry, (double[]){ left + half, top + half, box.z + z },
                                  there);
          for (int axis = 0; axis < 3; axis++)
            g_assert_cmpfloat_with_epsilon (here[axis], there[axis], 1e-9);
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/core/map-follows-an-array", test_map_follows_an_array);
  g_test_add_func ("/core/map-shares-and-drops-tiles", test_map_shares_and_drops_tiles);
  g_test_add_func ("/core/seed-conventions", test_seed_conventions);
  g_test_add_func ("/core/selection-agrees-with-sorting", test_selection_agrees_with_sorting);
  g_test_add_func ("/core/statistics-skip-non-finite", test_statistics_skip_non_finite);
  g_test_add_func ("/core/limits", test_limits);
  g_test_add_func ("/core/parallel-visits-each-once", test_parallel_visits_each_once);
  g_test_add_func ("/core/loops-within-loops", test_loops_within_loops);
  g_test_add_func ("/core/urgent-loop-takes-workers", test_urgent_loop_takes_workers);
  g_test_add_func ("/core/regions", test_regions);
  return g_test_run ();
}
