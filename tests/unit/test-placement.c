#include "core/placement.h"
#include "core/units.h"

static const double heights[] = { 0, 1, 2, 3, 8, 13, 18 };

/* Oblique, with a tilted gantry if @tilt is not 0. */
static LbImageInfo
scan (double tilt)
{
  LbImageInfo info = lb_image_info ((LbExtent){ 11, 9, 7 }, 1, LB_SAMPLE_UINT16);
  LbGeometry *geometry = &info.geometry;
  lb_geometry_set_step (geometry, 0, (double[]){ 0.56, 0.42, 0 });
  lb_geometry_set_step (geometry, 1, (double[]){ -0.54, 0.72, 0 });
  lb_geometry_set_step (geometry, 2, (double[]){ -0.6 * tilt, 0.8 * tilt, 3 });
  memcpy (geometry->origin, (double[]){ -120.5, 33.25, 910 }, sizeof geometry->origin);
  lb_geometry_set_unit (geometry, "mm");
  geometry->has_orientation = TRUE;
  return info;
}

/* Each voxel holds its own number, from 1. */
static LbImage *
numbered (LbImageInfo info)
{
  guint16 *samples;
  LbImage *image = lb_image_alloc (&info, (gpointer *) &samples, NULL);
  for (gsize i = 0; i < lb_image_info_bytes (&info) / sizeof *samples; i++)
    samples[i] = i + 1;
  return image;
}

static void
assert_by_index (LbImageInfo map_info, LbImageInfo image, gboolean warns)
{
  g_autoptr (LbImage) map = numbered (map_info);
  LbPlacement placement;
  g_autoptr (LbImage) placed = lb_place_map (map, &image, &placement, NULL);
  g_assert_true (placed != NULL && placed->data == map->data);
  g_assert_true (lb_image_info_same_size (&placed->info, &image));
  g_assert_cmpfloat (placed->info.geometry.origin[2], ==, image.geometry.origin[2]);
  g_autofree char *warning = lb_placement_describe (&placement, "map");
  g_assert_cmpint (warning != NULL, ==, warns);
}

/* Every voxel must hold the number of the map's voxel that lies at the same point. */
static LbPlacement
assert_by_position (LbImageInfo map_info, LbImageInfo image, double map_units)
{
  g_autoptr (LbImage) map = numbered (map_info);
  LbPlacement placement;
  g_autoptr (LbImage) placed = lb_place_map (map, &image, &placement, NULL);
  g_assert_nonnull (placed);
  LbExtent to = image.extent, from = map_info.extent;
  gsize count = lb_extent_count (to);
  for (gsize i = 0; i < count * map_info.n_time_points; i++)
    {
      gsize row = i / to.width, slice = row / to.height, time_point = i / count;
      double at[3] = { i % to.width, row % to.height, slice % to.depth };
      lb_geometry_to_patient (&image.geometry, at, at);
      for (int c = 0; c < 3; c++)
        at[c] *= map_units;
      g_assert_true (lb_geometry_to_voxel (&map_info.geometry, at, at));
      for (int c = 0; c < 3; c++)
        at[c] = floor (at[c] + 0.5001); /* ties go up */
      LbBox voxel = { (int) at[0], (int) at[1], (int) at[2], 1, 1, 1 };
      gsize wanted =
          ((time_point * from.depth + voxel.z) * from.height + voxel.y) * from.width + voxel.x + 1;
      gboolean is_outside = lb_box_is_empty (lb_box_intersect (voxel, lb_box_whole (from)));
      g_assert_cmpuint (((const guint16 *) placed->data)[i], ==, is_outside ? 0 : wanted);
    }
  return placement;
}

static void
test_turned_and_cropped (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (17);
  for (int trial = 0; trial < 300; trial++)
    {
      LbImageInfo image = scan (trial % 2), map = image;
      int limits[] = { 11, 9, 7 }, sides[3], inside = 1;
      int first = g_rand_int_range (random, 0, 3), turn = g_rand_int_range (random, 1, 3);
      double corner[3];
      for (int axis = 0; axis < 3; axis++)
        {
          int along = (first + axis * turn) % 3, sign = g_rand_boolean (random) ? 1 : -1;
          int low = g_rand_int_range (random, -2, 3);
          int high = limits[along] - 1 + g_rand_int_range (random, -2, 3);
          sides[axis] = high - low + 1;
          inside *= MIN (high, limits[along] - 1) - MAX (low, 0) + 1;
          corner[along] = sign > 0 ? low : high;
          map.geometry.spacing[axis] = image.geometry.spacing[along];
          for (int i = 0; i < 3; i++)
            map.geometry.direction[axis][i] = sign * image.geometry.direction[along][i];
        }
      map.extent = (LbExtent){ sides[0], sides[1], sides[2] };
      map.n_time_points = 2;
      lb_geometry_to_patient (&image.geometry, corner, map.geometry.origin);

      LbPlacement placement = assert_by_position (map, image, 1);
      g_assert_false (placement.is_resampled);
      g_assert_cmpuint (placement.n_outside, ==, 2 * (lb_extent_count (map.extent) - inside));
    }
}

static void
test_resampled (void)
{
  LbImageInfo image = scan (1), map = lb_image_info ((LbExtent){ 20, 20, 20 }, 1, LB_SAMPLE_UINT16);
  memcpy (map.geometry.spacing, (double[]){ 613, 587, 1130 }, sizeof map.geometry.spacing);
  memcpy (map.geometry.origin, (double[]){ -127013, 34007, 909041 }, sizeof map.geometry.origin);
  lb_geometry_set_unit (&map.geometry, "um");
  g_assert_true (assert_by_position (map, image, 1000).is_resampled);
  g_assert_true (lb_geometry_set_slice_heights (&image.geometry, heights, 7));
  g_assert_true (assert_by_position (map, image, 1000).is_resampled);
  g_assert_true (assert_by_position (image, map, 1e-3).is_resampled);
}

static void
test_uneven_slices (void)
{
  LbImageInfo image = scan (0), thick = image;
  g_assert_true (lb_geometry_set_slice_heights (&image.geometry, heights, 7));
  double point[3];
  lb_geometry_to_patient (&image.geometry, (double[]){ 0, 0, 4 }, point);
  g_assert_cmpfloat_with_epsilon (point[2], 918, 1e-6);
  g_assert_cmpfloat_with_epsilon (lb_geometry_slice_thickness (&image.geometry, 0), 1, 1e-6);
  g_assert_cmpfloat_with_epsilon (lb_geometry_slice_thickness (&image.geometry, 3), 3, 1e-6);
  g_assert_cmpfloat_with_epsilon (lb_geometry_slice_thickness (&image.geometry, 6), 5, 1e-6);

  thick.extent.depth = 3;
  thick.geometry.spacing[2] = 5;
  thick.geometry.origin[2] = 918;
  g_assert_false (assert_by_position (thick, image, 1).is_resampled);
  g_assert_false (lb_geometry_set_slice_heights (&image.geometry, (double[]){ 0, 1, 1, 2 }, 4));
}

static void
test_by_index (void)
{
  LbImageInfo image = scan (1), plain = lb_image_info (image.extent, 1, LB_SAMPLE_UINT16);
  assert_by_index (plain, image, FALSE);
  assert_by_index (image, plain, FALSE);

  LbImageInfo other = plain;
  other.geometry.has_orientation = TRUE;
  assert_by_index (other, image, FALSE);
  other.geometry.direction[0][0] = other.geometry.direction[1][1] = -1;
  assert_by_index (other, image, FALSE);

  other = image;
  other.geometry.spacing[0] = 2;
  assert_by_index (other, image, TRUE);

  /* As ITK reads a tilted series with uneven gaps. */
  other.geometry = lb_geometry_squared (&image.geometry);
  lb_geometry_set_slice_heights (&image.geometry, heights, 7);
  assert_by_index (other, image, FALSE);
  assert_by_index (image, image, FALSE);

  LbImageInfo film = lb_image_info ((LbExtent){ 11, 9, 1 }, 1, LB_SAMPLE_UINT16);
  film.n_time_points = 7;
  assert_by_index (plain, film, FALSE);
}

static void
test_refusals (void)
{
  LbImageInfo image = scan (0), far = image;
  far.geometry.origin[2] += 21;
  g_autoptr (LbImage) elsewhere = numbered (far);
  g_autoptr (GError) error = NULL;
  g_assert_null (lb_place_map (elsewhere, &image, NULL, &error));
  g_assert_nonnull (strstr (error->message, "do not overlap"));
  g_clear_error (&error);

  g_autoptr (LbImage) plain = numbered (lb_image_info ((LbExtent){ 9, 11, 7 }, 1, image.type));
  g_assert_null (lb_place_map (plain, &image, NULL, &error));
  g_assert_true (strstr (error->message, "9×11×7") && strstr (error->message, "11×9×7"));
}

static void
test_units (void)
{
  static const char *const spellings[][2] = {
    { "µm", "um" },         { "μM", "um" },       { " Microns ", "um" }, { "micrometres", "um" },
    { "\\u00B5m", "um" },   { "\xb5m", "um" },    { "um/pixel", "um" },  { "Millimeters", "mm" },
    { "mm.", "mm" },        { "Ångströms", "Å" }, { "\u212B", "Å" },     { "inches", "inch" },
    { "nanometres", "nm" }, { "Pixels", "px" },   { "", "px" },
  };
  LbGeometry geometry = LB_GEOMETRY_INIT;
  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    {
      g_assert_true (lb_geometry_set_unit (&geometry, spellings[i][0]));
      g_assert_cmpstr (geometry.unit, ==, spellings[i][1]);
    }

  g_autofree char *unnamed = lb_geometry_calibrate (&geometry, (double[]){ 0.5 }, 1, NULL);
  g_assert_nonnull (unnamed);
  g_assert_cmpstr (geometry.unit, ==, "unit");
  g_autofree char *unknown = lb_geometry_calibrate (&geometry, NULL, 0, "ms");
  g_assert_nonnull (strstr (unknown, "“ms”"));

  geometry = scan (0).geometry;
  g_assert_null (lb_geometry_calibrate (&geometry, (double[]){ 500, 600 }, 2, "microns"));
  g_assert_cmpfloat (geometry.spacing[1], ==, 600);
  g_assert_cmpfloat_with_epsilon (geometry.spacing[2], 3000, 1e-6);
  g_assert_cmpfloat_with_epsilon (geometry.origin[2], 910e3, 1e-6);
}

/* In a CT, 0 is water and not the lack of a value. */
static void
test_values_are_padded_with_the_lowest (void)
{
  LbImageInfo image = scan (0), part = image;
  part.extent.depth = 2;
  part.type = LB_SAMPLE_INT16;
  gint16 *samples;
  g_autoptr (LbImage) water = lb_image_alloc (&part, (gpointer *) &samples, NULL);
  samples[0] = 256;
  g_autoptr (LbImage) placed = lb_place_values (water, &image, NULL, NULL);
  g_assert_cmpfloat (lb_image_value (placed, 0, 0, 0, 0), ==, 256);
  g_assert_cmpfloat (lb_image_value (placed, 4, 4, 1, 0), ==, 0);
  g_assert_cmpfloat (lb_image_value (placed, 4, 4, 2, 0), ==, G_MININT16);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/placement/turned-and-cropped", test_turned_and_cropped);
  g_test_add_func ("/placement/resampled", test_resampled);
  g_test_add_func ("/placement/uneven-slices", test_uneven_slices);
  g_test_add_func ("/placement/by-index", test_by_index);
  g_test_add_func ("/placement/refusals", test_refusals);
  g_test_add_func ("/placement/units", test_units);
  g_test_add_func ("/placement/values", test_values_are_padded_with_the_lowest);
  return g_test_run ();
}
