#include "analysis/edit.h"
#include "analysis/mesh.h"
#include "analysis/pixel-counts.h"

static void
fill_box (LbTileMap *labels, LbBox box, LbLabel label)
{
  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y; y < box.y + box.height; y++)
      for (int x = box.x; x < box.x + box.width; x++)
        lb_tile_map_set (labels, x, y, z, (LbCell){ .label = label });
}

static void
test_census_follows_edits (void)
{
  static const LbLabel numbers[] = { 0, 1, 2, 4000000000, LB_LABEL_BACKGROUND };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (LbTileMap) labels = lb_tile_map_new_labels ((LbExtent){ 150, 70, 2 });
  g_autoptr (LbPixelCounts) pixel_counts = lb_pixel_counts_new ();
  for (int edit = 0; edit < 100; edit++)
    {
      LbBox box = {
        g_rand_int_range (random, 0, 150), g_rand_int_range (random, 0, 70), edit % 2, 1, 1, 1
      };
      fill_box (labels, lb_box_grow (box, g_rand_int_range (random, 0, 90), labels->extent),
                numbers[g_rand_int_range (random, 0, G_N_ELEMENTS (numbers))]);
      lb_pixel_counts_update (pixel_counts, labels);

      g_autoptr (GPtrArray) regions = lb_regions_from_labels (labels);
      g_autoptr (GArray) counts = lb_pixel_counts_list (pixel_counts);
      g_assert_cmpuint (counts->len, ==, regions->len);
      for (guint i = 0; i < regions->len; i++)
        {
          const LbRegion *region = regions->pdata[i];
          g_assert_cmpuint (g_array_index (counts, LbCount, i).label, ==, region->label);
          g_assert_cmpuint (lb_pixel_counts_get (pixel_counts, region->label), ==, region->pixels);
        }
    }

  g_autoptr (LbTileMap) other = lb_tile_map_new_labels ((LbExtent){ 3, 3, 1 });
  fill_box (other, (LbBox){ 0, 0, 0, 2, 3, 1 }, 1);
  lb_pixel_counts_update (pixel_counts, other);
  g_assert_cmpuint (lb_pixel_counts_get (pixel_counts, 1), ==, 6);
  lb_pixel_counts_update (pixel_counts, NULL);
  g_assert_cmpuint (lb_pixel_counts_get (pixel_counts, 1), ==, 0);
}

static void
test_preview_meshes (void)
{
  g_autoptr (LbTileMap) labels = lb_tile_map_new_labels ((LbExtent){ 80, 40, 40 });
  fill_box (labels, (LbBox){ 0, 6, 6, 72, 30, 30 }, 1);
  fill_box (labels, (LbBox){ 78, 0, 0, 1, 1, 1 }, 2);
  const double spacing[] = { 0.5, 1, 2 };
  g_autoptr (GPtrArray) full = lb_meshes_from_labels (labels, spacing, 1);
  g_autoptr (GPtrArray) quick = lb_meshes_from_labels (labels, spacing, 3);

  const LbMesh *large = quick->pdata[0], *speck = quick->pdata[1];
  g_assert_cmpuint (large->triangles->len * 8, <, ((LbMesh *) full->pdata[0])->triangles->len);
  g_assert_cmpuint (speck->triangles->len, ==, 8);
  for (int a = 0; a < 3; a++)
    {
      double farthest = 0;
      for (guint i = 0; i < large->vertices->len; i++)
        farthest = fmax (farthest, g_array_index (large->vertices, LbVertex, i).position[a]);
      g_assert_cmpfloat_with_epsilon (farthest / spacing[a], a == 0 ? 72 : 36, 0.5);
    }
}

/* The history holds a map for each step, so an edit must cost only the tiles that it changes. */
static void
test_edits_share_the_other_tiles (void)
{
  g_autoptr (LbTileMap) labels = lb_tile_map_new_labels ((LbExtent){ 200, 40, 3 });
  fill_box (labels, (LbBox){ 5, 5, 0, 20, 20, 3 }, 1);
  fill_box (labels, (LbBox){ 0, 0, 1, 40, 40, 1 }, 0);
  fill_box (labels, (LbBox){ 9, 9, 0, 2, 2, 1 }, 0);
  fill_box (labels, (LbBox){ 150, 5, 0, 20, 20, 3 }, 2);
  g_autoptr (LbTileMap) before = lb_tile_map_copy (labels);

  g_autoptr (GArray) locked = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  LbEditScope scope = { .locked = g_array_append_vals (locked, &(LbLabel){ 2 }, 1) };
  LbLabel next = 3;
  LbTileMap *results[] = {
    lb_labels_fill_holes (labels, &scope),
    lb_labels_drop_specks (labels, &scope, 0),
    lb_labels_grow (labels, &scope, 2),
    lb_labels_shrink (labels, &scope, 2),
    lb_labels_smooth (labels, &scope, 2),
    lb_labels_cut (labels, &scope, 2, (LbCutPoint[]){ { 0, 20 }, { 200, 20 } }, 2, &next),
    lb_labels_interpolate (labels, &scope, 2),
  };
  g_assert_cmpuint (next, ==, 5);

  for (gsize r = 0; r < G_N_ELEMENTS (results); r++)
    {
      g_autoptr (LbTileMap) result = results[r];
      int changed = 0;
      for (int i = 0; i < labels->n_tiles; i++)
        {
          g_assert_true (labels->tiles[i] == before->tiles[i]);
          g_assert_true (result->tiles[i] == labels->tiles[i] || i % labels->grid.width == 0);
          changed += result->tiles[i] != labels->tiles[i];
        }
      g_assert_cmpint (changed, >, 0);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/census-follows-edits", test_census_follows_edits);
  g_test_add_func ("/analysis/preview-meshes", test_preview_meshes);
  g_test_add_func ("/analysis/edits-share-the-other-tiles", test_edits_share_the_other_tiles);
  return g_test_run ();
}
