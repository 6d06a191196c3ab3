#include "document-fixture.h"

#include "project/recipe-run.h"

#include <glib/gstdio.h>

/* Saving what was loaded gives the same text, which holds each of @expected. */
static void
assert_survives (const LbRecipe *recipe, const char *const *expected)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "recipe.json", NULL);
  lb_recipe_save (recipe, path, &error);
  g_assert_no_error (error);
  g_autoptr (LbRecipe) loaded = lb_recipe_load (path, &error);
  g_assert_no_error (error);
  g_unlink (path);
  g_rmdir (folder);

  g_autofree char *before = lb_recipe_to_json (recipe);
  g_autofree char *after = lb_recipe_to_json (loaded);
  g_assert_cmpstr (before, ==, after);
  for (; *expected != NULL; expected++)
    g_assert_nonnull (strstr (after, *expected));
}

static void
test_threshold (void)
{
  g_autoptr (LbRecipe) recipe = lb_recipe_new ();
  recipe->channel = 1;
  recipe->spacing[0] = recipe->spacing[1] = 0.375;
  recipe->unit = g_strdup ("um");
  recipe->threshold = (LbThreshold){ LB_POLARITY_DARK, TRUE, -12.5, 77, TRUE };
  recipe->model = lb_operation_new ("drlse", NULL);
  g_ptr_array_add (recipe->filters, lb_operation_new ("gaussian", NULL));
  g_object_set (recipe->filters->pdata[0], "sigma", 2.25, NULL);
  assert_survives (recipe,
                   (const char *[]){ "0.375", "um", "dark", "-12.5", "77", "drlse", "2.25", NULL });
}

static void
test_colors (void)
{
  g_autoptr (LbRecipe) recipe = lb_recipe_new ();
  g_autoptr (GBytes) samples = g_bytes_new_static ("\x01\x02\x03\xff\x80\x00", 6);
  g_autoptr (LbImage) colors = lb_image_new (2, 1, 1, 3, LB_SAMPLE_UINT8, samples, NULL);
  recipe->method = LB_SEED_COLORS;
  recipe->classify = lb_operation_new ("classify", NULL);
  g_object_set (recipe->classify, "colors", colors, "tolerance", 19, NULL);
  assert_survives (recipe, (const char *[]){ "#010203", "#ff8000", "19", "null", NULL });
}

static void
test_files (void)
{
  g_autoptr (LbRecipe) recipe = lb_recipe_new ();
  recipe->method = LB_SEED_FILES;
  recipe->seeds = g_strdup ("Zellen/{name}-ä.png");
  recipe->init = g_strdup ("{recipe}/box.png");
  recipe->split = TRUE;
  assert_survives (recipe, (const char *[]){ recipe->seeds, recipe->init, "true", NULL });
}

static void
test_project_names_its_filters (void)
{
  g_autoptr (LbRecipe) recipe = lb_recipe_new ();
  g_ptr_array_add (recipe->filters, lb_operation_new ("mean", NULL));
  g_ptr_array_add (recipe->filters, lb_operation_new ("gaussian", NULL));
  g_autoptr (LbImage) image = draw_discs (1);
  g_autoptr (LbJob) job = lb_job_new (lb_device_get_cpu ());
  g_autoptr (LbSegmentation) segmentation = lb_segmentation_new (image);
  g_assert_true (lb_recipe_run (recipe, segmentation, LB_ALL_TIME_POINTS, job, NULL));
  g_assert_nonnull (segmentation->filtered);
  g_assert_cmpuint (segmentation->filters->len, ==, 2);
  g_assert_cmpstr (lb_operation_get_name (segmentation->filters->pdata[1]), ==, "gaussian");
}

/* Puts each of several odd values in the place of each word of a recipe. */
static void
test_odd_values (gconstpointer seeding)
{
  static const char *const odd[] = {
    "null", "true", "-1",     "0.5", "1e-8", "1e999",    "99999999999999999999",
    "[]",   "[[]]", "[null]", "{}",  "\"\"", "\"\xff\"", "\"\\u0000\"",
    ""
  };
  g_autofree char *text = g_strdup_printf (
      "{ \"version\" : 1 , \"channel\" : 1 , \"spacing\" : [ 1 , 2 ] , \"unit\" : \"um\" , "
      "\"filters\" : [ { \"name\" : \"mean\" , \"settings\" : { \"radius\" : 2 } } ] , "
      "\"model\" : null , \"exports\" : [ \"png\" ] , \"seeding\" : { %s } }",
      (const char *) seeding);
  g_auto (GStrv) words = g_strsplit (text, " ", -1);
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "recipe.json", NULL);
  int accepted = 0;
  for (char **word = words; *word != NULL; word++)
    for (gsize i = 0; i < G_N_ELEMENTS (odd); i++)
      {
        char *own = *word;
        *word = (char *) odd[i];
        g_autofree char *changed = g_strjoinv (" ", words);
        *word = own;
        g_unlink (path);
        g_file_set_contents (path, changed, -1, NULL);

        g_autoptr (GError) error = NULL;
        g_autoptr (LbRecipe) recipe = lb_recipe_load (path, &error);
        g_assert_true (recipe ? error == NULL : strstr (error->message, path) != NULL);
        if (recipe != NULL)
          assert_survives (recipe, (const char *[]){ NULL });
        accepted += recipe != NULL;
      }
  g_assert_cmpint (accepted, >, 0);
  g_unlink (path);
  g_rmdir (folder);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/recipe/threshold", test_threshold);
  g_test_add_func ("/recipe/colors", test_colors);
  g_test_add_func ("/recipe/files", test_files);
  g_test_add_func ("/recipe/project-names-its-filters", test_project_names_its_filters);
  g_test_add_data_func (
      "/recipe/odd-values/threshold",
      "\"level\" : 3 , \"min_pixels\" : 4 , \"objects\" : \"dark\" , \"split\" : true",
      test_odd_values);
  g_test_add_data_func (
      "/recipe/odd-values/colors",
      "\"method\" : \"colors\" , \"colors\" : [ \"#102030\" ] , \"tolerance\" : 2",
      test_odd_values);
  g_test_add_data_func ("/recipe/odd-values/files",
                        "\"method\" : \"files\" , \"seeds\" : \"a.png\"", test_odd_values);
  return g_test_run ();
}
