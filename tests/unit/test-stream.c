/* Classifying on several threads at once. test_races.py runs this under the thread sanitizer. */
#include "ops/filters/stream.h"
#include "ops/operation.h"

#define PICTURES 20
#define THREADS 5
#define BAD_PICTURE 7

typedef struct
{
  LbDevice *device;
  LbOperation *classify;
  LbImage *pictures[PICTURES], *expected[PICTURES], *found[PICTURES];
  LbJob *job_to_cancel;
  gboolean has_bad_picture;
  int next, failures;
} Fixture;

static LbImage *
random_image (GRand *random, int width, int height)
{
  LbImageInfo info = lb_image_info ((LbExtent){ width, height, 1 }, 3, LB_SAMPLE_UINT8);
  gpointer samples;
  LbImage *image = lb_image_alloc (&info, &samples, NULL);
  for (gsize i = 0; i < lb_image_info_bytes (&info); i++)
    ((guint8 *) samples)[i] = (guint8) g_rand_int (random);
  return image;
}

static void
set_up (Fixture *fixture, gconstpointer device)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (LbImage) colors = random_image (random, 300, 1);
  fixture->device = (LbDevice *) device;
  fixture->classify = lb_operation_new ("classify", NULL);
  g_object_set (fixture->classify, "colors", colors, "tolerance", 15, NULL);

  /* A copy, which leaves the threads to build their table. */
  g_autoptr (LbOperation) alone = lb_operation_copy (fixture->classify);
  g_autoptr (LbJob) job = lb_job_new (lb_device_get_cpu ());
  for (int i = 0; i < PICTURES; i++)
    {
      fixture->pictures[i] = random_image (random, 251 + i % 3, 167);
      fixture->expected[i] = lb_job_run (job, alone, fixture->pictures[i], NULL);
      g_assert_nonnull (memchr (fixture->expected[i]->data, 255, 1000));
      g_assert_nonnull (memchr (fixture->expected[i]->data, 0, 1000));
    }
}

static void
tear_down (Fixture *fixture, gconstpointer device)
{
  g_object_unref (fixture->classify);
  for (int i = 0; i < PICTURES; i++)
    {
      lb_image_unref (fixture->pictures[i]);
      lb_image_unref (fixture->expected[i]);
      g_clear_pointer (&fixture->found[i], lb_image_unref);
    }
}

static void
assert_all_found (Fixture *fixture)
{
  for (int i = 0; i < PICTURES; i++)
    if (fixture->has_bad_picture && i == BAD_PICTURE)
      g_assert_null (fixture->found[i]);
    else
      g_assert_true (g_bytes_equal (fixture->found[i]->bytes, fixture->expected[i]->bytes));
}

static gpointer
classify_in_own_job (gpointer data)
{
  Fixture *fixture = data;
  g_autoptr (LbJob) job = lb_job_new (fixture->device);
  int first = __atomic_fetch_add (&fixture->next, 1, __ATOMIC_RELAXED);
  for (int i = first; i < PICTURES; i += THREADS)
    fixture->found[i] = lb_job_run (job, fixture->classify, fixture->pictures[i], NULL);
  g_assert_true (lb_job_get_device (job) == fixture->device);
  return NULL;
}

static void
test_jobs_share_an_operation (Fixture *fixture, gconstpointer device)
{
  GThread *threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    threads[i] = g_thread_new (NULL, classify_in_own_job, fixture);
  for (int i = 0; i < THREADS; i++)
    g_thread_join (threads[i]);
  assert_all_found (fixture);
}

static LbImage *
read_picture (guint index, gpointer data, GError **error)
{
  Fixture *fixture = data;
  if (index == BAD_PICTURE && fixture->job_to_cancel != NULL)
    lb_job_cancel (fixture->job_to_cancel);
  if (index == BAD_PICTURE && fixture->has_bad_picture)
    return lb_image_select_channel (fixture->pictures[index], 0, error);

  /* As a file would, so that one thread does not finish before the others start. */
  g_usleep (1000);
  return lb_image_ref (fixture->pictures[index]);
}

static gboolean
keep_mask (guint index, LbImage *mask, gpointer data, GError **error)
{
  ((Fixture *) data)->found[index] = lb_image_ref (mask);
  return TRUE;
}

static void
count_failure (guint index, const GError *error, gpointer data)
{
  g_assert_cmpuint (index, ==, BAD_PICTURE);
  g_assert_error (error, LB_ERROR, LB_ERROR_INVALID);
  ((Fixture *) data)->failures++;
}

static void
test_stream (Fixture *fixture, gconstpointer device)
{
  const guint64 limit = (2 << 20) + THREADS * 100000;
  g_autoptr (LbJob) job = lb_job_new (fixture->device);
  lb_job_set_memory_limit (job, limit);
  fixture->has_bad_picture = TRUE;
  LbImageStream stream = { PICTURES, read_picture, keep_mask, count_failure, fixture };
  LbImageStreamReport report;
  g_assert_true (
      lb_image_stream_classify (job, fixture->classify, &stream, THREADS, &report, NULL));

  assert_all_found (fixture);
  g_assert_cmpint (fixture->failures, ==, 1);
  g_assert_true (report.device == fixture->device);
  g_assert_cmpuint (report.device_bytes, <=, limit);
  g_assert_cmpfloat (report.seconds, >, 0);
  g_assert_cmpfloat (lb_job_get_progress (job), ==, 1);
}

static void
test_stream_ends_early (Fixture *fixture, gconstpointer device)
{
  g_autoptr (LbJob) job = lb_job_new (fixture->device);
  g_autoptr (GError) failure = NULL;
  LbImageStream stream = { PICTURES, read_picture, keep_mask, NULL, fixture };
  LbImageStreamReport report;
  fixture->has_bad_picture = TRUE;
  g_assert_false (lb_image_stream_classify (job, fixture->classify, &stream, 1, &report, &failure));
  g_assert_error (failure, LB_ERROR, LB_ERROR_INVALID);
  g_assert_null (fixture->found[BAD_PICTURE + 1]);

  for (int i = 0; i < BAD_PICTURE; i++)
    g_clear_pointer (&fixture->found[i], lb_image_unref);
  g_autoptr (GError) cancel = NULL;
  fixture->has_bad_picture = FALSE;
  fixture->job_to_cancel = job;
  stream.failed = count_failure;
  g_assert_false (
      lb_image_stream_classify (job, fixture->classify, &stream, THREADS, &report, &cancel));
  g_assert_error (cancel, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_null (fixture->found[BAD_PICTURE]);
}

static void
test_stream_survives_a_fault (Fixture *fixture, gconstpointer device)
{
  g_autoptr (LbJob) job = lb_job_new (fixture->device);
  LbImageStream stream = { PICTURES, read_picture, keep_mask, NULL, fixture };
  LbImageStreamReport report;
  g_setenv ("LEVELBRUSH_FAULT", "15", TRUE);
  g_assert_true (
      lb_image_stream_classify (job, fixture->classify, &stream, THREADS, &report, NULL));
  g_unsetenv ("LEVELBRUSH_FAULT");

  assert_all_found (fixture);
  g_auto (GStrv) warnings = lb_job_take_warnings (job);
  g_assert_cmpuint (g_strv_length (warnings), ==, 1);
  g_assert_true (report.device == lb_device_get_cpu ());
}

static void
add (LbDevice *device, const char *name, void (*test) (Fixture *, gconstpointer))
{
  g_autofree char *path = g_strdup_printf ("/%s/%s", lb_device_get_id (device), name);
  g_test_add (path, Fixture, device, set_up, test, tear_down);
}

static void
add_all (gpointer device, gpointer data)
{
  add (device, "jobs-share-an-operation", test_jobs_share_an_operation);
  add (device, "stream", test_stream);
  add (device, "stream-ends-early", test_stream_ends_early);
  if (device != lb_device_get_cpu ())
    add (device, "stream-survives-a-fault", test_stream_survives_a_fault);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
#ifdef __SANITIZE_THREAD__
  add_all (lb_device_get_cpu (), NULL);
#else
  g_autoptr (GPtrArray) devices = lb_device_list ();
  g_ptr_array_foreach (devices, add_all, NULL);
#endif
  return g_test_run ();
}
