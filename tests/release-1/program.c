/* Calls every function of release 1.0, in the study's folder. It prints nothing if all is well. */
#include <levelbrush/levelbrush.h>

static LbImage *
load (const char *path)
{
  g_autoptr (GError) error = NULL;
  LbImage *image = lb_image_load (path, &error);
  g_assert_no_error (error);
  return image;
}

static LbImage *
run (LbOperation *operation, LbImage *input)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LbJob) job = lb_job_new (NULL);
  lb_job_set_memory_limit (job, 64 << 20);
  LbImage *result = lb_job_run (job, operation, input, &error);
  g_assert_no_error (error);
  g_auto (GStrv) warnings = lb_job_take_warnings (job);
  g_assert_null (warnings[0]);
  g_assert_true (LB_IS_JOB (job) && LB_IS_DEVICE (lb_job_get_device (job)));
  g_assert_cmpfloat (lb_job_get_progress (job), <=, 1);
  return result;
}

static const void *
samples (LbImage *image)
{
  return g_bytes_get_data (lb_image_get_samples (image), NULL);
}

static int
count_differences (LbImage *labels, LbImage *wanted)
{
  g_assert_cmpint (lb_image_get_sample_type (labels), ==, LB_SAMPLE_UINT8);
  g_assert_cmpint (lb_image_get_sample_type (wanted), ==, LB_SAMPLE_UINT8);
  const guint8 *a = samples (labels), *b = samples (wanted);
  int count = 0;
  for (int i = 0; i < lb_image_get_width (wanted) * lb_image_get_height (wanted); i++)
    count += a[i] != b[i];
  return count;
}

static void
use_devices (void)
{
  g_autoptr (GPtrArray) devices = lb_device_list ();
  LbDevice *cpu = lb_device_find ("cpu", NULL);
  g_assert_true (g_ptr_array_find (devices, cpu, NULL));
  g_assert_cmpstr (lb_device_get_id (cpu), ==, "cpu");
  g_assert_cmpstr (lb_device_get_name (cpu), !=, "");
  g_assert_cmpuint (lb_device_get_memory (cpu), >, 0);
}

static void
use_images (void)
{
  g_autoptr (LbImage) film = load ("film.tif");
  g_assert_cmpint (lb_image_get_frames (film), ==, 4);

  static const double values[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 };
  g_autoptr (GBytes) bytes = g_bytes_new_static (values, sizeof values);
  g_autoptr (LbImage) plain = lb_image_new (3, 2, 2, 1, LB_SAMPLE_FLOAT64, bytes, NULL);
  g_autoptr (LbImage) spaced = lb_image_with_spacing (plain, 0.5, 0.25, 2, "mm");
  g_assert_true (lb_image_save (spaced, "out.nii", NULL));

  g_autoptr (LbImage) back = load ("out.nii");
  double x, y, z;
  lb_image_get_spacing (back, &x, &y, &z);
  g_assert_true (x == 0.5 && y == 0.25 && z == 2);
  g_assert_cmpstr (lb_image_get_unit (back), ==, "mm");
  g_assert_true (lb_image_get_depth (back) == 2 && lb_image_get_channels (back) == 1);
  g_assert_true (g_bytes_equal (lb_image_get_samples (back), bytes));
  g_assert_true (G_TYPE_IS_BOXED (LB_TYPE_IMAGE));
  lb_image_unref (lb_image_ref (back));
}

static void
use_operations (void)
{
  g_autoptr (LbImage) cells = load ("cells.tif"), seeds = load ("seeds.tif");
  g_autoptr (LbImage) wanted = load ("cells-labels.tif"), classic = load ("classic-labels.tif");
  g_auto (GStrv) names = lb_operation_list ();
  g_assert_true (g_strv_contains ((const char *const *) names, "drlse"));

  g_autoptr (LbOperation) model = lb_operation_new ("auto", NULL);
  g_assert_true (G_TYPE_CHECK_INSTANCE_TYPE (model, LB_TYPE_OPERATION));
  g_object_set (model, "seeds", seeds, "split", FALSE, "smooth", 1.0, NULL);
  g_autoptr (LbImage) labels = run (model, cells);
  /* Of 2,038 pixels. The model may get better, so it need not be the same. */
  g_assert_cmpint (count_differences (labels, wanted), <, 60);

  g_autoptr (LbOperation) drlse = lb_operation_new ("drlse", NULL);
  g_object_set (drlse, "seeds", seeds, "steps", -1, NULL);
  g_assert_true (lb_operation_set (drlse, "normalize", "true", NULL));
  g_autoptr (LbImage) evolved = run (drlse, cells);
  g_assert_cmpint (count_differences (evolved, classic), <, 10);

  g_autoptr (LbOperation) noise = lb_operation_new ("noise", NULL);
  g_autoptr (LbImage) sigma = run (noise, cells);
  g_assert_cmpfloat_with_epsilon (*(const double *) samples (sigma), 29.073805, 1e-4);
}

static void
meet_errors (void)
{
  GError *error = NULL;
  g_assert_null (lb_device_find ("cuda:99", &error));
  g_assert_error (error, LB_ERROR, LB_ERROR_NO_DEVICE);
  g_clear_error (&error);
  g_assert_null (lb_image_load ("recipe.json", &error));
  g_assert_error (error, LB_ERROR, LB_ERROR_FORMAT);
  g_clear_error (&error);
  g_assert_null (lb_image_load ("missing.tif", &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
  g_clear_error (&error);

  g_autoptr (LbOperation) mean = lb_operation_new ("mean", NULL);
  g_assert_false (lb_operation_set (mean, "radius", "-1", &error));
  g_assert_error (error, LB_ERROR, LB_ERROR_INVALID);
  g_clear_error (&error);

  g_autoptr (LbImage) cells = load ("cells.tif");
  g_autoptr (LbJob) job = lb_job_new (lb_device_find ("cpu", NULL));
  g_object_set (mean, "radius", 2, NULL);
  lb_job_cancel (job);
  g_assert_null (lb_job_run (job, mean, cells, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_clear_error (&error);
}

int
main (void)
{
  use_devices ();
  use_images ();
  use_operations ();
  meet_errors ();
  return 0;
}
