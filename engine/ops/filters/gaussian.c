/* The "gaussian" operation: each channel smoothed, in the image's own sample type. */
#include "ops/filters/blur.h"
#include "ops/filters/chunks.h"
#include "ops/filters/field.h"
#include "ops/filters/mask.h"
#include "ops/operation.h"

typedef struct
{
  LbOperation parent_instance;
  double sigma;
  LbImage *mask;
} LbGaussian;

typedef LbOperationClass LbGaussianClass;

GType lb_gaussian_get_type (void);
G_DEFINE_FINAL_TYPE (LbGaussian, lb_gaussian, LB_TYPE_OPERATION)

typedef struct
{
  LbImage *input, *result;
  const LbMask *mask;
  double sigma[3];
} Work;

static gboolean
blur_chunk (LbJob *job, LbBox area, LbBox reach, gpointer data, GError **error)
{
  Work *work = data;
  LbQueue *queue = lb_job_get_queue (job);
  g_auto (LbCutout) source = lb_cutout_upload (queue, work->input, reach);
  g_auto (LbCutout) target = lb_cutout_alloc_for (queue, work->result, area);
  if (!lb_blur (queue, job, &source, &target, area, work->sigma, error))
    return FALSE;

  lb_cutout_download (queue, &target, work->result, area);
  lb_mask_restore (work->mask, work->input, work->result, area);
  return TRUE;
}

static LbImage *
gaussian_run (LbOperation *operation, LbJob *job, LbImage *input, GError **error)
{
  LbGaussian *self = (LbGaussian *) operation;
  double sigma = self->sigma;
  g_auto (LbMask) mask = { 0 };
  if (!lb_mask_init (&mask, self->mask, input, error))
    return NULL;
  if (sigma == 0 || lb_box_is_empty (mask.bounds))
    return lb_image_ref (input);

  const LbImageInfo *info = &input->info;
  g_autoptr (LbImage) result = lb_mask_start_result (&mask, input, error);
  if (result == NULL)
    return NULL;

  gsize between =
      (info->extent.depth > 1 ? 2 : 1) * lb_sample_size (lb_blur_working_type (info->type));
  LbChunkPlan plan = {
    .area = mask.bounds,
    .within = info->extent,
    .halo = lb_gaussian_reach (sigma),
    .pixel_bytes = info->channels * (2 * lb_sample_size (info->type) + between),
    .fixed_bytes = 3 * lb_blur_tap_bytes (sigma),
    .pixels =
        lb_chunk_size (lb_job_get_queue (job), info->extent.depth > 1 ? 1 << 19 : 1 << 22, 1 << 25)
        / info->channels,
  };
  Work work = { input, result, &mask, { sigma, sigma, sigma } };
  return lb_for_each_chunk (job, &plan, blur_chunk, &work, error) ? g_steal_pointer (&result)
                                                                  : NULL;
}

static void
lb_gaussian_class_init (LbGaussianClass *klass)
{
  klass->name = "gaussian";
  klass->filter_title = N_ ("Gaussian");
  klass->summary = N_ ("Smooth an image with a Gaussian");
  klass->run = gaussian_run;
  lb_operation_class_add (klass, G_STRUCT_OFFSET (LbGaussian, sigma),
                          g_param_spec_double ("sigma", N_ ("Sigma"),
                                               N_ ("The Gaussian’s standard deviation, in pixels"),
                                               0, LB_MAX_SIGMA, 1, LB_PARAM_FLAGS));
  lb_operation_class_add (klass, G_STRUCT_OFFSET (LbGaussian, mask),
                          g_param_spec_boxed ("mask", N_ ("Mask"),
                                              N_ ("Pixels where this is 0 keep their value"),
                                              LB_TYPE_IMAGE, LB_PARAM_FLAGS));
}

static void
lb_gaussian_init (LbGaussian *self)
{
}
