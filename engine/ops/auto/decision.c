/* Steps on the host, which run for all the crops at once, alternate with steps on the device. */
#include "ops/auto/decision.h"

#include "core/parallel.h"

#define MOST_CROPS 8
#define THREADS_PER_CROP 2
/* Far more than one takes. Each checks its own memory, which holds only while it is alone. */
#define BYTES_PER_CROP 256e6
#define DEVICE_BYTES_PER_CROP ((guint64) 64 << 20)

typedef struct _Batch Batch;
typedef gboolean (*Step) (Batch *batch, int index, GError **error);

struct _Batch
{
  const LbAutoTask *task;
  const LbAutoPlan *plan;
  GArray *proposals;
  GObject *cache;
  int count;
  LbAutoDecision *decisions;
  LbAutoGrid grids[MOST_CROPS];
  GArray *requests[MOST_CROPS]; /* what each is asked, and at last what it asks again */

  Step step;
  GError *errors[MOST_CROPS];
};

static gboolean
open_crop (Batch *batch, int index, GError **error)
{
  const LbAutoTask *task = batch->task;
  LbAutoCrop *crop = batch->decisions[index].crop =
      lb_auto_crop_new (task->problem->image, task->clipping, &task->prompts, &batch->grids[index],
                        lb_job_get_device (task->job), batch->cache, error);

  return crop != NULL && lb_auto_crop_add_proposals (crop, batch->proposals, error);
}

static gboolean
sample (Batch *batch, int index, GError **error)
{
  lb_auto_crop_sample (batch->decisions[index].crop, lb_job_get_queue (batch->task->job));
  return TRUE;
}

typedef struct
{
  LbLabel label;
  gboolean is_found;
} Sought;

static void
seek_label (gpointer data, LbBox run, LbLabel label)
{
  Sought *sought = data;
  sought->is_found |= label == sought->label;
}

/* Whether each request only changes an accepted object nearby. */
static gboolean
are_corrections (const LbProblem *problem, GArray *requests)
{
  for (guint i = 0; i < requests->len; i++)
    {
      const LbAutoRequest *request = &g_array_index (requests, LbAutoRequest, i);
      Sought sought = { request->label, request->kind == LB_AUTO_REQUEST_REMOVAL };

      if (request->kind == LB_AUTO_REQUEST_STROKE)
        lb_auto_visit_runs (problem->accepted, request->needed, seek_label, &sought);
      if (!sought.is_found)
        return FALSE;
    }
  return TRUE;
}

/* Further partitions gain little in a crowd, and nothing in a correction. */
static LbAutoPartitions
choose_partitions (const Batch *batch, int index)
{
  if (batch->plan->crowd_side > 0)
    return (LbAutoPartitions){ 0, 1 };
  if (are_corrections (batch->task->problem, batch->requests[index]))
    return (LbAutoPartitions){ LB_AUTO_COARSEST_PARTITION, 1 };
  return (LbAutoPartitions){ 0, LB_AUTO_PARTITIONS };
}

static gboolean
predict (Batch *batch, int index, GError **error)
{
  return lb_auto_crop_predict (batch->decisions[index].crop, batch->task->job,
                               choose_partitions (batch, index), error);
}

static gboolean
settle (Batch *batch, int index, GError **error)
{
  const LbAutoTask *task = batch->task;
  LbAutoDecision *decision = &batch->decisions[index];

  return lb_auto_crop_spread (decision->crop, task->job, error) && lb_job_check (task->job, error)
         && lb_auto_settle_cells (decision->crop, task->job, task->style, &decision->level_set,
                                  error);
}

static gboolean
find_changes (Batch *batch, int index, GError **error)
{
  const LbAutoTask *task = batch->task;
  LbAutoDecision *decision = &batch->decisions[index];

  return lb_auto_change_mask_init (&decision->changes, task->problem, &task->prompts,
                                   decision->crop, &decision->level_set, batch->requests[index],
                                   batch->plan, fabs (task->style.grow), error);
}

static void
take_step (gpointer data, gsize index, gsize end)
{
  Batch *batch = data;
  batch->step (batch, (int) index, &batch->errors[index]);
}

static gboolean
on_host (Batch *batch, Step step, GError **error)
{
  batch->step = step;
  lb_parallel_for (batch->count, 1, take_step, batch);
  return lb_propagate_first_error (error, batch->errors, batch->count);
}

static gboolean
on_device (Batch *batch, Step step, GError **error)
{
  for (int index = 0; index < batch->count; index++)
    if (!step (batch, index, error))
      return FALSE;
  return lb_job_wait (batch->task->job, error);
}

static gboolean
has_room_for (LbJob *job, int n_crops)
{
  return n_crops <= MIN (MOST_CROPS, lb_parallel_get_threads () / THREADS_PER_CROP)
         && lb_queue_get_room (lb_job_get_queue (job)) >= n_crops * DEVICE_BYTES_PER_CROP
         && lb_memory_check (n_crops * BYTES_PER_CROP, NULL);
}

static void
clear_decision (gpointer data)
{
  LbAutoDecision *self = data;

  g_clear_pointer (&self->crop, lb_auto_crop_free);
  lb_auto_level_set_clear (&self->level_set);
  lb_auto_change_mask_clear (&self->changes);
}

GArray *
lb_auto_decide (const LbAutoTask *task, LbAutoPlan *plan, GArray *proposals, GError **error)
{
  g_autoptr (GArray) decisions = g_array_new (FALSE, TRUE, sizeof (LbAutoDecision));
  gboolean keeps = plan->crowd_side == 0
                   && lb_queue_get_room (lb_job_get_queue (task->job)) >= DEVICE_BYTES_PER_CROP;
  Batch batch = { task, plan, proposals, keeps ? task->problem->cache : NULL };

  for (; batch.count == 0 || (plan->waiting->len > 0 && has_room_for (task->job, batch.count + 1));
       batch.count++)
    batch.requests[batch.count] = lb_auto_plan_take (plan, &batch.grids[batch.count]);
  g_array_set_clear_func (decisions, clear_decision);
  batch.decisions = (LbAutoDecision *) g_array_set_size (decisions, batch.count)->data;

  gboolean has_worked = on_host (&batch, open_crop, error) && on_device (&batch, sample, error)
                        && on_host (&batch, predict, error) && on_device (&batch, settle, error)
                        && on_host (&batch, find_changes, error);
  for (int index = 0; index < batch.count; index++)
    {
      g_autoptr (GArray) again = batch.requests[index];
      g_array_append_vals (plan->deferred, again->data, again->len);
    }
  lb_auto_plan_go_on (plan);
  return has_worked ? g_steal_pointer (&decisions) : NULL;
}
