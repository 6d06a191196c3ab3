/* What the models take from the filters, and stopping a long filter. */
#include "core/parallel.h"
#include "ops/filters/field.h"
#include "ops/operation.h"

static LbImage *
random_image (LbExtent extent)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  LbImageInfo info = lb_image_info (extent, 1, LB_SAMPLE_FLOAT32);
  gpointer samples;
  LbImage *image = lb_image_alloc (&info, &samples, NULL);
  for (gsize i = 0; i < lb_extent_count (extent); i++)
    ((float *) samples)[i] = i % 37 == 5 ? NAN : (float) g_rand_double_range (random, 0, 20);
  return image;
}

static void
assert_holds (LbJob *job, LbBuffer *field, const LbImage *expected, LbBox box)
{
  gsize count = lb_extent_count (lb_box_extent (box));
  g_autofree float *values = g_new (float, count);
  lb_queue_read (lb_job_get_queue (job), field, 0, values, count * sizeof *values);
  g_assert_true (lb_job_wait (job, NULL));

  const float *value = values;
  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y; y < box.y + box.height; y++)
      for (int x = box.x; x < box.x + box.width; x++, value++)
        g_assert_cmpfloat (*value, ==, lb_image_value (expected, x, y, z, 0));
}

static void
test_every_way_gives_the_same_edges (gconstpointer device)
{
  const LbExtent extents[] = { { 131, 47, 1 }, { 41, 23, 19 } };
  for (guint i = 0; i < G_N_ELEMENTS (extents); i++)
    {
      LbExtent extent = extents[i];
      LbBox whole = lb_box_whole (extent),
            part = lb_box_intersect (whole, (LbBox){ 9, 11, 0, 27, 99, 8 });
      LbGreyScale scale = { 7, 1.5 };
      g_autoptr (LbImage) image = random_image (extent);
      g_autoptr (LbJob) job = lb_job_new ((LbDevice *) device);
      g_autoptr (LbImage) expected = lb_edge_image (job, image, scale, 1.2, NULL);
      g_autoptr (LbBuffer) boxed = lb_edge_indicator (job, image, part, scale, 1.2, NULL);
      assert_holds (job, boxed, expected, part);
    }
}

static void
cancel_once_under_way (LbJob *job, gpointer data)
{
  if (lb_job_get_progress (job) > 0)
    lb_job_cancel (job);
}

static void
keep_result (GObject *job, GAsyncResult *result, gpointer data)
{
  *(GAsyncResult **) data = g_object_ref (result);
}

static gpointer
blur_slowly (LbJob *job, gpointer data, GError **error)
{
  g_autoptr (LbImage) image = random_image ((LbExtent){ 4096, 4096, 1 });
  g_autoptr (LbOperation) gaussian = lb_operation_new ("gaussian", NULL);
  g_object_set (gaussian, "sigma", 30.0, NULL);
  return lb_job_run (job, gaussian, image, error);
}

static void
test_cancel_stops_between_batches (void)
{
  lb_parallel_set_threads (1);
  g_autoptr (LbJob) job = lb_job_new (lb_device_get_cpu ());
  g_signal_connect (job, "changed", G_CALLBACK (cancel_once_under_way), NULL);

  g_autoptr (GAsyncResult) result = NULL;
  lb_job_start (job, blur_slowly, NULL, NULL, (GDestroyNotify) lb_image_unref, keep_result,
                &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);

  g_autoptr (GError) error = NULL;
  g_assert_null (lb_job_finish (job, result, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpfloat (lb_job_get_progress (job), <, 1);
  lb_parallel_set_threads (0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_autoptr (GPtrArray) devices = lb_device_list ();
  for (guint i = 0; i < devices->len; i++)
    {
      g_autofree char *path = g_strdup_printf ("/%s/edges", lb_device_get_id (devices->pdata[i]));
      g_test_add_data_func (path, devices->pdata[i], test_every_way_gives_the_same_edges);
    }
  g_test_add_func ("/cpu/cancel", test_cancel_stops_between_batches);
  return g_test_run ();
}
