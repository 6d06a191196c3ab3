/* Runs an operation in a job, one time point after another. */
#include "ops/job.h"
#include "ops/operation.h"

/* What a GPU saves one core on a filter, once the copies are paid for. */
#define SECONDS_PER_SAMPLE 2e-9

typedef struct
{
  LbOperation *operation;
  LbImage *input;
} Run;

static gpointer
run_once (LbJob *job, gpointer data, GError **error)
{
  Run *run = data;
  if (!lb_job_check (job, error))
    return NULL;
  return LB_OPERATION_GET_CLASS (run->operation)->run (run->operation, job, run->input, error);
}

static LbImage *
run_time_point (LbJob *job, LbOperation *operation, LbImage *input, int index, GError **error)
{
  g_autoptr (LbImage) time_point = lb_image_select_time_point (input, index);

  lb_job_expect (job, SECONDS_PER_SAMPLE * (double) lb_extent_count (input->info.extent)
                          * input->info.channels);
  return lb_job_attempt (job, run_once, &(Run){ operation, time_point }, error);
}

static LbImage *
run_time_points (LbJob *job, LbOperation *operation, LbImage *input, GError **error)
{
  g_autoptr (LbImage) series = NULL;
  gpointer samples = NULL;
  for (int index = 0; index < input->info.n_time_points; index++)
    {
      g_autoptr (LbImage) result = run_time_point (job, operation, input, index, error);
      if (result == NULL)
        return NULL;

      LbImageInfo info = result->info;
      gsize size = lb_image_info_bytes (&info);
      info.n_time_points = input->info.n_time_points;
      if (series == NULL && (series = lb_image_alloc (&info, &samples, error)) == NULL)
        return NULL;
      if (info.type != series->info.type)
        {
          lb_fail (error, LB_ERROR_INVALID,
                   _ ("The time points give results of different types; run them one by one"));
          return NULL;
        }
      memcpy ((guint8 *) samples + index * size, result->data, size);
    }
  return g_steal_pointer (&series);
}

/**
 * lb_job_run:
 * @self: a job
 * @operation: what to do
 * @input: the image to do it to; each time point is taken by itself
 * @error: where to put a failure
 *
 * Blocks until the operation ends. Should the device fail, it ends on the CPU with a warning.
 *
 * Returns: (transfer full): the result
 */
LbImage *
lb_job_run (LbJob *self, LbOperation *operation, LbImage *input, GError **error)
{
  g_return_val_if_fail (LB_IS_JOB (self) && operation != NULL && input != NULL, NULL);

  lb_job_set_progress (self, 0);
  LbMemoryMark mark = lb_memory_mark ();
  LbImage *result = input->info.n_time_points == 1
                        ? run_time_point (self, operation, input, 0, error)
                        : run_time_points (self, operation, input, error);
  if (result != NULL && !lb_memory_check_since (mark, error))
    g_clear_pointer (&result, lb_image_unref);
  if (result != NULL)
    lb_job_set_progress (self, 1);
  return result;
}
