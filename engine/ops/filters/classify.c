/* The "classify" operation: 255 where a pixel is near one of the sample colours, else 0. Any
 * number of threads may run one instance at once, each in a job of its own. */
#include "ops/filters/color-table.h"
#include "ops/filters/colors.h"
#include "ops/operation.h"

typedef struct
{
  LbOperation parent_instance;
  LbImage *colors;
  int tolerance;
  LbColorTable *table;
} LbClassify;

typedef LbOperationClass LbClassifyClass;

GType lb_classify_get_type (void);
G_DEFINE_FINAL_TYPE (LbClassify, lb_classify, LB_TYPE_OPERATION)

LbColorTable *
lb_classify_get_table (LbOperation *classify, GError **error)
{
  LbClassify *self = G_TYPE_CHECK_INSTANCE_CAST (classify, lb_classify_get_type (), LbClassify);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&classify->lock);
  if (self->colors == NULL || self->colors->info.channels != 3
      || self->colors->info.type != LB_SAMPLE_UINT8)
    {
      lb_fail (error, LB_ERROR_INVALID, _ ("Classifying needs sample colors, as 8-bit RGB"));
      return NULL;
    }

  if (self->table == NULL || !lb_color_table_is_for (self->table, self->colors, self->tolerance))
    {
      g_clear_pointer (&self->table, lb_color_table_unref);
      self->table = lb_color_table_new (self->colors, self->tolerance, error);
    }
  return self->table != NULL ? lb_color_table_ref (self->table) : NULL;
}

static LbImage *
classify_run (LbOperation *operation, LbJob *job, LbImage *input, GError **error)
{
  g_autoptr (LbColorTable) table = lb_classify_get_table (operation, error);
  if (table == NULL || !lb_colors_check_image (input, error))
    return NULL;

  LbImageInfo info = lb_image_info_like (input, 1, LB_SAMPLE_UINT8);
  gpointer samples;
  g_autoptr (LbImage) mask = lb_image_alloc (&info, &samples, error);
  if (mask == NULL
      || !lb_color_table_apply (table, job, input->data, samples, lb_image_info_bytes (&info),
                                error))
    return NULL;
  return g_steal_pointer (&mask);
}

static void
lb_classify_finalize (GObject *object)
{
  g_clear_pointer (&((LbClassify *) object)->table, lb_color_table_unref);
  G_OBJECT_CLASS (lb_classify_parent_class)->finalize (object);
}

static void
lb_classify_class_init (LbClassifyClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_classify_finalize;
  klass->name = "classify";
  klass->filter_title = N_ ("Color Classes");
  klass->makes_map = TRUE;
  klass->summary = N_ ("Mark the pixels whose color is near one of the samples");
  klass->run = classify_run;
  lb_operation_class_add (
      klass, G_STRUCT_OFFSET (LbClassify, colors),
      g_param_spec_boxed ("colors", N_ ("Colors"),
                          N_ ("The sample colors, as the pixels of an 8-bit RGB image"),
                          LB_TYPE_IMAGE, LB_PARAM_FLAGS));
  lb_operation_class_add (
      klass, G_STRUCT_OFFSET (LbClassify, tolerance),
      g_param_spec_int ("tolerance", N_ ("Tolerance"),
                        N_ ("How far red, green and blue may each be from a sample’s"), 0, 255, 0,
                        LB_PARAM_FLAGS));
}

static void
lb_classify_init (LbClassify *self)
{
}
