/* One suite for every device found. */
#include "compute/backend.h"
#include "core/parallel.h"
#include "fill.h"

#include <sys/resource.h>
#include <sys/wait.h>

#define WORDS 70001 /* more than one row of the fill kernel, and no multiple of a group */

static guint32 *
counting_words (void)
{
  guint32 *words = g_new (guint32, WORDS);
  for (int i = 0; i < WORDS; i++)
    words[i] = i;
  return words;
}

static void
finish (LbQueue *queue)
{
  g_autoptr (GError) error = NULL;
  lb_queue_wait (queue, &error);
  g_assert_no_error (error);
}

static void
test_copies (gconstpointer device)
{
  g_autoptr (LbQueue) queue = lb_queue_new ((LbDevice *) device, 0);
  g_autofree guint32 *words = counting_words ();
  g_autoptr (LbBuffer) source = lb_queue_upload (queue, words, WORDS * 4);
  g_autoptr (LbBuffer) target = lb_queue_alloc (queue, WORDS * 4);
  g_autoptr (LbBuffer) pinned = lb_queue_alloc_pinned (queue, WORDS * 4);
  lb_queue_fill (queue, target, 7);
  lb_queue_copy (queue, target, 40, source, 400, 8);
  LbRows block = { .offset = 404, .pitch = 400, .host_pitch = 12, .row_bytes = 8, .rows = 2 };
  lb_queue_write_rows (queue, target, block, words);
  guint32 back[6] = { 0 };
  lb_queue_read_rows (queue, target, block, back);
  lb_queue_copy (queue, pinned, 0, target, 0, WORDS * 4);
  finish (queue);

  g_assert_cmpmem (back, sizeof back, ((guint32[]){ 0, 1, 0, 3, 4, 0 }), sizeof back);
  const guint32 *result = lb_buffer_get_host (pinned);
  for (int i = 0; i < WORDS; i++)
    g_assert_cmpuint (result[i], ==,
                      i == 10 || i == 11     ? 90 + i
                      : i == 101 || i == 102 ? i - 101
                      : i == 201 || i == 202 ? i - 198
                                             : 7);
}

static void
test_list (gconstpointer device)
{
  g_autoptr (LbQueue) queue = lb_queue_new ((LbDevice *) device, 0);
  g_autoptr (LbBuffer) buffer = lb_queue_alloc (queue, 16);
  g_autoptr (LbLaunchList) list = lb_launch_list_new ();
  for (guint count = 3; count > 0; count--)
    {
      FillParams params = { count, count, count, 1 };
      lb_launch_list_add (
          list,
          &(LbLaunch){
              "fill", "fill_words", { count, 1, 1 }, .buffers = { buffer }, LB_PARAMS (params) });
    }
  for (guint32 round = 8; round < 10; round++)
    {
      guint32 words[4];
      lb_queue_fill (queue, buffer, round);
      lb_queue_replay (queue, list);
      lb_queue_read (queue, buffer, 0, words, sizeof words);
      finish (queue);
      g_assert_cmpmem (words, sizeof words, ((guint32[]){ 1, 2, 3, round }), sizeof words);
    }
}

static void
test_taller_than_a_grid (gconstpointer device)
{
  g_autoptr (LbQueue) queue = lb_queue_new ((LbDevice *) device, 0);
  FillParams params = { 5, 1, 1, 300000 };
  g_autoptr (LbBuffer) buffer = lb_queue_alloc (queue, params.rows * 4);
  lb_queue_fill (queue, buffer, 0);
  lb_queue_launch (
      queue,
      &(LbLaunch){
          "fill", "fill_words", { 1, params.rows, 1 }, .buffers = { buffer }, LB_PARAMS (params) });
  guint32 last = 0;
  lb_queue_read (queue, buffer, (params.rows - 1) * 4, &last, 4);
  finish (queue);
  g_assert_cmpuint (last, ==, 5);
}

static void
test_memory_limit (gconstpointer device)
{
  g_autoptr (LbQueue) queue = lb_queue_new ((LbDevice *) device, 1000);
  for (int i = 0; i < 3; i++)
    {
      g_autoptr (LbBuffer) passing = lb_queue_alloc (queue, 800);
      lb_queue_fill (queue, passing, 1);
    }
  g_autoptr (LbBuffer) kept = lb_queue_alloc (queue, 600);
  g_assert_cmpuint (lb_queue_get_room (queue), ==, 400);
  g_assert_cmpuint (lb_queue_get_peak_bytes (queue), ==, 800);
  finish (queue);

  g_autoptr (GError) error = NULL;
  g_assert_null (lb_queue_alloc (queue, 401));
  g_assert_null (lb_queue_alloc (queue, 1));
  g_assert_false (lb_queue_wait (queue, &error));
  g_assert_error (error, LB_ERROR, LB_ERROR_DEVICE_MEMORY);
}

static void
test_build_log (gconstpointer data)
{
  LbDevice *device = (LbDevice *) data;
  g_autoptr (LbQueue) opens_device = lb_queue_new (device, 0);
  g_autoptr (GError) error = NULL;
  LbProgram broken = { "broken", "__kernel void broken (void) { no_such_thing = 1; }" };
  g_assert_null (device->backend->build (device, &broken, &error));
  g_assert_error (error, LB_ERROR, LB_ERROR_DEVICE);
  g_assert_nonnull (strstr (error->message, "no_such_thing"));
}

/* Fails unless @body returns in a forked child. */
static void
in_fork (GTestDataFunc body, gconstpointer data)
{
  pid_t child = fork ();
  if (child == 0)
    {
      alarm (60);
      body (data);
      _exit (0);
    }
  int status = -1;
  waitpid (child, &status, 0);
  g_assert_cmpint (status, ==, 0);
}

static void
use_inherited (gconstpointer data)
{
  LbDevice *device = (LbDevice *) data;
  if (device->traits.is_host)
    {
      test_copies (device);
      return;
    }

  g_autoptr (GError) error = NULL;
  g_autoptr (LbQueue) queue = lb_queue_new (device, 0);
  g_assert_null (lb_queue_alloc (queue, 16));
  g_assert_false (lb_queue_wait (queue, &error));
  g_assert_error (error, LB_ERROR, LB_ERROR_DEVICE);
}

static void
test_fork (gconstpointer device)
{
  test_copies (device);
  in_fork (use_inherited, device);
  test_copies (device);
}

static void
count_visits (gpointer visits, gsize begin, gsize end)
{
  for (gsize i = begin; i < end; i++)
    ((guint8 *) visits)[i]++;
}

static void
loop_without_room (gconstpointer unused)
{
  static guint8 visits[WORDS];
  lb_parallel_set_threads (64);
  g_assert_cmpint (setrlimit (RLIMIT_AS, &(struct rlimit){ 1 << 20, 1 << 20 }), ==, 0);
  lb_parallel_for (WORDS, 7, count_visits, visits);
  for (int i = 0; i < WORDS; i++)
    g_assert_cmpint (visits[i], ==, 1);
}

static void
test_threads_that_cannot_start (void)
{
#ifdef __SANITIZE_ADDRESS__
  g_test_skip ("the sanitizer needs more address space than the limit leaves");
  return;
#endif
  in_fork (loop_without_room, NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/compute/threads-that-cannot-start", test_threads_that_cannot_start);
  g_autoptr (GPtrArray) devices = lb_device_list ();
  for (guint i = 0; i < devices->len; i++)
    {
      LbDevice *device = devices->pdata[i];
      const struct
      {
        const char *name;
        GTestDataFunc test;
        gboolean applies;
      } tests[] = {
        { "copies", test_copies, TRUE },
        { "batch", test_list, TRUE },
        { "taller-than-a-grid", test_taller_than_a_grid, TRUE },
        { "memory-limit", test_memory_limit, !device->traits.is_host },
        { "fork", test_fork, TRUE },
        { "build-log", test_build_log, g_str_has_prefix (device->id, "opencl") },
      };
      for (gsize t = 0; t < G_N_ELEMENTS (tests); t++)
        {
          g_autofree char *path = g_strdup_printf ("/compute/%s/%s", device->id, tests[t].name);
          if (tests[t].applies)
            g_test_add_data_func (path, device, tests[t].test);
        }
    }
  return g_test_run ();
}
