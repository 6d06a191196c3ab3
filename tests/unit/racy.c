/* Races on purpose, to show that what test_races.py tells the sanitizer does not blind it. */
#include "compute/device.h"
#include "ops/job.h"

static int unguarded;

static gpointer
work (LbJob *job, gpointer data, GError **error)
{
  unguarded++;
  return job;
}

static void
on_done (GObject *job, GAsyncResult *result, gpointer loop)
{
  g_main_loop_quit (loop);
}

int
main (void)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (LbJob) job = lb_job_new (lb_device_get_cpu ());
  lb_job_start (job, work, NULL, NULL, NULL, on_done, loop);
  g_usleep (G_USEC_PER_SEC / 10);
  unguarded++;
  g_main_loop_run (loop);
  return 0;
}
