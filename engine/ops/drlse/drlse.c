#include "ops/drlse/solver.h"

#define AUTOMATIC (-1)

typedef struct
{
  LbModel parent_instance;
  LbDrlseSettings settings;
} LbDrlse;

typedef LbModelClass LbDrlseClass;

GType lb_drlse_get_type (void);
G_DEFINE_FINAL_TYPE (LbDrlse, lb_drlse, LB_TYPE_MODEL)

static LbSolver *
start (LbModel *self, LbModel *settings, LbJob *job, const LbProblem *problem, GError **error)
{
  return lb_drlse_solver_new (job, problem, ((LbDrlse *) settings)->settings, error);
}

/* Where tiles sleep, a run costs as much as some hundred exact steps. */
static void
announce (LbModel *self, const LbProblem *problem, LbJob *job)
{
  const double seconds_per_step = 6e-10, usual_steps = 150;
  LbExtent extent = problem->image->info.extent;
  gboolean exact;
  int steps;

  g_object_get (self, "exact", &exact, "steps", &steps, NULL);
  lb_job_expect (job, seconds_per_step * (double) lb_extent_count (extent)
                          * (extent.depth > 1 ? 3 : 1)
                          * (exact ? MAX (steps, usual_steps) : usual_steps));
}

static gboolean
retune (LbSolver *solver, LbModel *settings, GError **error)
{
  return lb_drlse_solver_retune (solver, ((LbDrlse *) settings)->settings, error);
}

static double
get_push (LbModel *self)
{
  double alpha;
  g_object_get (self, "alpha", &alpha, NULL);
  return alpha;
}

static double
get_phi_height (LbModel *self)
{
  double c0;
  g_object_get (self, "c0", &c0, NULL);
  return c0;
}

static void
suit_painting (LbModel *self)
{
  g_object_set (self, "normalize", TRUE, NULL);
}

#define SETTING(name) offsetof (LbDrlse, settings.name)
#define ADD_NUMBER(name, label, help, low, high, usual)                                            \
  lb_operation_class_add (                                                                         \
      klass, SETTING (name),                                                                       \
      g_param_spec_double (#name, label, help, low, high, usual, LB_PARAM_FLAGS))
#define ADD_SWITCH(name, label, help)                                                              \
  lb_operation_class_add (klass, SETTING (name),                                                   \
                          g_param_spec_boolean (#name, label, help, FALSE, LB_PARAM_FLAGS))

static void
lb_drlse_class_init (LbDrlseClass *klass)
{
  klass->parent_class.name = "drlse";
  klass->parent_class.summary = N_ ("Classic distance regularised level set evolution");
  klass->announce = announce;
  klass->start = start;
  klass->advance = lb_drlse_solver_advance;
  klass->retune = retune;
  klass->snapshot = lb_drlse_solver_snapshot;
  klass->share = lb_drlse_solver_share;
  klass->free = lb_drlse_solver_free;
  klass->get_push = get_push;
  klass->get_phi_height = get_phi_height;
  klass->suit_painting = suit_painting;

  ADD_NUMBER (alpha, N_ ("Expansion (alpha)"),
              N_ ("How hard the contour pushes outwards; a negative value shrinks it"), -1e6, 1e6,
              3);
  ADD_NUMBER (lambda, N_ ("Tension (lambda)"),
              N_ ("How strongly the contour is smoothed and held on edges"), 0, 1e6, 5);
  ADD_NUMBER (sigma, N_ ("Blur (sigma)"),
              N_ ("How much the image is blurred before its edges are found, in pixels"), 0, 100,
              1);
  ADD_NUMBER (
      mu, N_ ("Regularity (mu)"),
      N_ ("How strongly phi is kept even; unless set, 0.2 for an image and 0.15 for a volume"),
      AUTOMATIC, 1e6, AUTOMATIC);
  ADD_NUMBER (dt, N_ ("Time Step (dt)"), N_ ("How far each step goes"), 1e-6, 1e6, 1);
  ADD_NUMBER (c0, N_ ("Height (c0)"), N_ ("The value of phi inside the first contour"), 1e-3, 1e6,
              2);
  ADD_NUMBER (epsilon, N_ ("Band (epsilon)"),
              N_ ("The values of phi around zero on which the image acts"), 1e-3, 1e6, 1.5);
  lb_operation_class_add (
      klass, SETTING (steps),
      g_param_spec_int (
          "steps", N_ ("Steps"),
          N_ ("The exact number of steps; unless set, it runs until the contour rests"), AUTOMATIC,
          G_MAXINT, AUTOMATIC, LB_PARAM_FLAGS));
  ADD_SWITCH (normalize, N_ ("Normalize"),
              N_ ("Scale the values by the image’s contrast and noise, and widen very small dabs"));
  ADD_SWITCH (exact, N_ ("Exact"), N_ ("Update every pixel at every step, settled or not"));
}

static void
lb_drlse_init (LbDrlse *self)
{
}
