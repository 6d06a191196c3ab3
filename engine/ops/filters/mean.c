/* The "mean" operation: the mean over the pixels of a square or cubic window that lie in the image
 * and in the mask. */
#include "ops/filters/mask.h"
#include "ops/filters/window-mean.h"
#include "ops/operation.h"

#define MAX_RADIUS 1000

typedef struct
{
  LbOperation parent_instance;
  int radius;
  LbImage *mask;
} LbMean;

typedef LbOperationClass LbMeanClass;

GType lb_mean_get_type (void);
G_DEFINE_FINAL_TYPE (LbMean, lb_mean, LB_TYPE_OPERATION)

typedef struct
{
  LbWindowMean mean;
  LbImage *input, *flags, *result;
} Work;

static gboolean
mean_chunk (LbJob *job, LbBox area, LbBox reach, gpointer data, GError **error)
{
  Work *work = data;
  LbQueue *queue = lb_job_get_queue (job);
  LbBox source_box, target_box;
  lb_window_mean_get_boxes (&work->mean, queue, area, reach, &source_box, &target_box);

  g_auto (LbCutout) source = lb_cutout_upload (queue, work->input, source_box);
  g_auto (LbCutout) mask =
      work->flags ? lb_cutout_upload (queue, work->flags, source_box) : (LbCutout){ 0 };
  g_auto (LbCutout) target = lb_cutout_alloc_for (queue, work->result, target_box);
  if (!lb_window_mean_run (&work->mean, job, &source, work->flags ? &mask : &source, &target, area,
                           error))
    return FALSE;

  lb_cutout_download (queue, &target, work->result, area);
  return TRUE;
}

static LbImage *
mean_run (LbOperation *operation, LbJob *job, LbImage *input, GError **error)
{
  LbMean *self = (LbMean *) operation;
  g_auto (LbMask) mask = { 0 };
  if (!lb_mask_init (&mask, self->mask, input, error))
    return NULL;
  if (self->radius == 0 || lb_box_is_empty (mask.bounds))
    return lb_image_ref (input);

  g_autoptr (LbImage) result = lb_mask_start_result (&mask, input, error);
  if (result == NULL)
    return NULL;

  Work work = { { &input->info, self->radius, mask.flags != NULL }, input, mask.flags, result };
  LbChunkPlan plan = lb_window_mean_plan (&work.mean, lb_job_get_queue (job), mask.bounds);
  return lb_for_each_chunk (job, &plan, mean_chunk, &work, error) ? g_steal_pointer (&result)
                                                                  : NULL;
}

static void
lb_mean_class_init (LbMeanClass *klass)
{
  klass->name = "mean";
  klass->filter_title = N_ ("Mean");
  klass->summary = N_ ("Replace each pixel by the mean of those around it");
  klass->run = mean_run;
  lb_operation_class_add (
      klass, G_STRUCT_OFFSET (LbMean, radius),
      g_param_spec_int ("radius", N_ ("Radius"),
                        N_ ("How far the window reaches from its center, in pixels"), 0, MAX_RADIUS,
                        1, LB_PARAM_FLAGS));
  lb_operation_class_add (
      klass, G_STRUCT_OFFSET (LbMean, mask),
      g_param_spec_boxed ("mask", N_ ("Mask"),
                          N_ ("Pixels where this is 0 keep their value, and count in no mean"),
                          LB_TYPE_IMAGE, LB_PARAM_FLAGS));
}

static void
lb_mean_init (LbMean *self)
{
}
