/* The "edges" operation: the edge indicator that a contour stops on, as a float image. */
#include "ops/filters/blur.h"
#include "ops/filters/field.h"
#include "ops/operation.h"

typedef struct
{
  LbOperation parent_instance;
  double sigma;
} LbEdges;

typedef LbOperationClass LbEdgesClass;

GType lb_edges_get_type (void);
G_DEFINE_FINAL_TYPE (LbEdges, lb_edges, LB_TYPE_OPERATION)

static LbImage *
edges_run (LbOperation *operation, LbJob *job, LbImage *input, GError **error)
{
  return lb_edge_image (job, input, LB_GREY_AS_STORED, ((LbEdges *) operation)->sigma, error);
}

static void
lb_edges_class_init (LbEdgesClass *klass)
{
  klass->name = "edges";
  klass->filter_title = N_ ("Edge Map");
  klass->makes_map = TRUE;
  klass->summary = N_ ("Map the edges of an image: near 0 on an edge, near 1 on flat ground");
  klass->run = edges_run;
  lb_operation_class_add (klass, G_STRUCT_OFFSET (LbEdges, sigma),
                          g_param_spec_double ("sigma", N_ ("Sigma"),
                                               N_ ("How much to smooth the image first, in pixels"),
                                               0, LB_MAX_SIGMA, 1, LB_PARAM_FLAGS));
}

static void
lb_edges_init (LbEdges *self)
{
}
