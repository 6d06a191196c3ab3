/* Calls every function that release 1.1 added, in the study's folder. It prints nothing if all is
 * well. */
#include <levelbrush/levelbrush.h>
#include <math.h>

static LbSegmentation *
open_whole (const char *path, int series)
{
  g_autoptr (GError) error = NULL;
  LbSegmentation *segmentation = lb_segmentation_open (path, series, NULL, &error);
  g_assert_no_error (error);
  return segmentation;
}

static LbTable *
measure (const LbSegmentation *segmentation)
{
  g_autoptr (GError) error = NULL;
  LbTable *table = lb_segmentation_measure (segmentation, NULL, &error);
  g_assert_no_error (error);
  return table;
}

static guint
count_rows (const LbSegmentation *segmentation)
{
  g_autoptr (LbTable) table = measure (segmentation);
  return lb_table_get_n_rows (table);
}

static double
add_up (const LbSegmentation *segmentation, const char *key)
{
  g_autoptr (LbTable) table = measure (segmentation);
  guint count;
  const double *numbers = lb_table_get_numbers (table, key, &count);
  double sum = 0;
  for (guint i = 0; i < count; i++)
    sum += isnan (numbers[i]) ? 0 : numbers[i];
  return sum;
}

static void
import (LbSegmentation *segmentation, const char *path, LbMapRole role, LbImportFlags flags)
{
  g_autoptr (GError) error = NULL;
  lb_segmentation_import_file (segmentation, path, role, flags, NULL, &error);
  g_assert_no_error (error);
}

static void
read_tables (void)
{
  g_autoptr (LbSegmentation) project = open_whole ("classes.levelbrush", 0);
  g_autoptr (LbTable) table = measure (project);
  g_auto (GStrv) keys = lb_table_list_keys (table);
  g_assert_cmpstr (keys[0], ==, "label");
  g_assert_cmpint (lb_table_get_column_type (table, "area"), ==, LB_COLUMN_REAL);
  g_assert_cmpint (lb_table_get_column_type (table, "pixels"), ==, LB_COLUMN_WHOLE);
  g_assert_cmpint (lb_table_get_column_type (table, "class"), ==, LB_COLUMN_TEXT);
  g_assert_cmpstr (lb_table_get_texts (table, "class")[1], ==, "Small");
  g_assert_null (lb_table_get_texts (table, "area"));
  g_assert_null (lb_table_get_numbers (table, "no such column", NULL));
  g_assert_true (G_TYPE_IS_BOXED (LB_TYPE_TABLE) && G_TYPE_IS_BOXED (LB_TYPE_SEGMENTATION));
  lb_table_unref (lb_table_ref (table));
  lb_segmentation_unref (lb_segmentation_ref (project));

  g_autoptr (LbTable) corners = lb_segmentation_outline (project, NULL, NULL);
  const char *const counters[] = { "label", "frame", "slice", "polygon" };
  for (gsize i = 0; i < G_N_ELEMENTS (counters); i++)
    g_assert_cmpfloat (lb_table_get_numbers (corners, counters[i], NULL)[0], ==, 1);
  g_assert_cmpfloat (lb_table_get_numbers (corners, "ring", NULL)[0], ==, 0);
  g_assert_cmpfloat_with_epsilon (lb_table_get_numbers (corners, "x", NULL)[0], 15, 7.5);
  g_assert_cmpfloat_with_epsilon (lb_table_get_numbers (corners, "y", NULL)[0], 17, 7.5);

  g_autoptr (LbImage) labels = lb_segmentation_get_labels (project, NULL);
  g_autoptr (LbSegmentation) bare = lb_segmentation_new_from_labels (labels, NULL, NULL);
  g_assert_null (lb_segmentation_get_image (bare));
  lb_segmentation_set_spacing (bare, 2, 3, 0, "mm", NULL);
  g_assert_cmpfloat (add_up (bare, "area"), ==, 6 * 3119);
  g_assert_true (lb_segmentation_save (project, "out.geojson", NULL, NULL));
  g_autoptr (LbSegmentation) back = lb_segmentation_open_labels ("out.geojson", NULL, NULL);
  g_assert_cmpfloat (add_up (back, "pixels"), ==, 3119);
}

static void
read_geometry (void)
{
  g_autoptr (LbSegmentation) scout = open_whole ("ct", 2);
  g_autoptr (LbImage) image = lb_segmentation_get_image (scout);
  g_autofree double *affine = lb_image_get_affine (image);
  const double wanted[] = { 1.5, 0, 0, -30, 0, 0, 1, 0, 0, -1.5, 0, 130 };
  for (int i = 0; i < 12; i++)
    g_assert_cmpfloat_with_epsilon (affine[i], wanted[i], 1e-9);

  int x, y, width, height;
  g_autoptr (LbSegmentation) slide = open_whole ("slide.levelbrush", 0);
  g_assert_cmpint (lb_segmentation_get_region (slide, &x, &y, &width, &height), ==, 0);
  g_assert_true (width == 8448 && height == 8192 && count_rows (slide) == 48);
  g_autoptr (LbSegmentation) region =
      lb_segmentation_open_region ("slide.ome.tif", 0, 2112, 2240, 512, 256, 1, NULL, NULL);
  g_assert_cmpint (lb_segmentation_get_region (region, &x, &y, &width, &height), ==, 2);
  g_assert_true (x == 2112 && y == 2240 && width == 512 && height == 256);
}

/* The model may get better, so outlines need not be the very same. */
static void
solve_and_find (LbJob *job)
{
  g_autoptr (LbImage) image = lb_image_load ("wells/a.png", NULL);
  g_autoptr (LbImage) dab = lb_image_load ("dab.png", NULL);
  g_autoptr (LbSegmentation) work = lb_segmentation_new (image);
  g_autoptr (LbOperation) model = lb_operation_new ("auto", NULL);
  g_object_set (model, "range", "50,220", "box", "0,0,192,64", "reading", 0, NULL);
  lb_segmentation_set_model (work, model);
  g_assert_true (lb_segmentation_set_channel (work, 0, NULL));
  g_assert_false (lb_segmentation_set_channel (work, 1, NULL));
  import (work, "examples.png", LB_ROLE_LABELS, LB_IMPORT_PLAIN);
  g_assert_true (lb_segmentation_import (work, dab, LB_ROLE_SEEDS, LB_IMPORT_PLAIN, job, NULL));
  g_assert_true (lb_segmentation_solve (work, job, NULL));
  g_assert_cmpfloat_with_epsilon (add_up (work, "pixels"), 805, 24);

  g_autoptr (LbSegmentation) copy = lb_segmentation_copy (work);
  g_assert_true (lb_segmentation_find (copy, 0.5, job, NULL));
  g_assert_true (count_rows (copy) == 18 && count_rows (work) == 4);
  import (copy, "examples.png", LB_ROLE_LABELS, LB_IMPORT_REPLACE | LB_IMPORT_AS_SAVED);
  import (copy, "dab.png", LB_ROLE_LABELS, LB_IMPORT_PLAIN);
  g_assert_cmpuint (count_rows (copy), ==, 4);

  g_autoptr (LbSegmentation) blank = lb_segmentation_copy_blank (work);
  import (blank, "dab.png", LB_ROLE_LABELS, LB_IMPORT_PLAIN);
  import (blank, "examples.png", LB_ROLE_INIT, LB_IMPORT_RENUMBER);
  g_assert_true (lb_segmentation_solve (blank, job, NULL));
  g_assert_cmpfloat (add_up (blank, "label"), ==, 4 + 5 + 6 + 7);
}

static void
follow_films (LbJob *job)
{
  g_autoptr (LbSegmentation) stack = open_whole ("frames", 0);
  g_autoptr (LbImage) slices = lb_segmentation_get_image (stack);
  g_autoptr (LbImage) frames = lb_image_with_frames (slices, 3, NULL);
  g_assert_true (lb_image_get_frames (frames) == 3 && lb_image_get_depth (frames) == 1);
  g_assert_false (lb_segmentation_set_frame (stack, 1, NULL));
  lb_segmentation_set_film (stack, TRUE);
  g_assert_true (lb_segmentation_set_frame (stack, 1, NULL));
  import (stack, "frames-seeds.png", LB_ROLE_SEEDS, LB_IMPORT_PLAIN);
  g_assert_true (lb_segmentation_track (stack, job, NULL));
  g_assert_cmpfloat_with_epsilon (add_up (stack, "pixels"), 768, 23);

  g_autoptr (LbSegmentation) project = open_whole ("tracks.levelbrush", 0);
  g_autoptr (LbImage) film = lb_segmentation_get_image (project);
  g_assert_cmpfloat (lb_image_get_frame_interval (film), ==, 30);
  g_autoptr (LbSegmentation) cells = lb_segmentation_new (film);
  import (cells, "film-seeds.png", LB_ROLE_SEEDS, LB_IMPORT_PLAIN);
  g_assert_true (lb_segmentation_find_tracks (cells, 0.5, job, NULL));
  /* Cell 1 has two daughters, at three time points. */
  g_assert_cmpfloat (add_up (cells, "parent"), ==, 6);
}

/* The tests hide the weights. */
static void
choose_the_network (void)
{
  const LbNetworkUse uses[] = { LB_NETWORK_DEFAULT, LB_NETWORK_OFF, LB_NETWORK_AUTO,
                                LB_NETWORK_ON };
  for (gsize i = 0; i < G_N_ELEMENTS (uses); i++)
    {
      g_autoptr (LbJob) job = lb_job_new (NULL);
      g_autoptr (LbSegmentation) work = open_whole ("wells/a.png", 0);
      lb_job_set_network_use (job, uses[i]);
      import (work, "dab.png", LB_ROLE_SEEDS, LB_IMPORT_PLAIN);
      g_assert_cmpint (lb_segmentation_solve (work, job, NULL), ==, uses[i] != LB_NETWORK_ON);
    }
}

int
main (void)
{
  g_autoptr (LbJob) job = lb_job_new (NULL);
  read_tables ();
  read_geometry ();
  solve_and_find (job);
  follow_films (job);
  choose_the_network ();
  return 0;
}
