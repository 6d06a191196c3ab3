/* The automatic model: a level set driven by what the strokes teach. docs/models.md explains it.
 *
 * A first pass gives the quick result. Where the network is used, it is then asked about each
 * stroke, a second pass weighs its proposals, and the contour moves on to that result. Most
 * work on a volume goes another way, which volume/volume.h describes. */
#include "core/pieces.h"
#include "ops/auto/bounds.h"
#include "ops/auto/clipping.h"
#include "ops/auto/consultation.h"
#include "ops/auto/look-ahead.h"
#include "ops/auto/morph.h"
#include "ops/auto/pass.h"
#include "ops/auto/volume/volume.h"
#include "ops/job-network.h"

#define MORPH_PIXELS_IN_STEP 2
#define MORPH_STEPS_PER_SECOND 480

/* The usual work for a prompt, and what a GPU saves a core on it. */
#define PIXELS_PER_PROMPT 1e6
#define SECONDS_PER_PIXEL 5e-8
#define VIEWS_PER_PROMPT 2
#define VIEWS_PER_PROMPT_IN_VOLUME 20
#define PIXELS_PER_VIEW (128 * 128)

typedef struct
{
  LbModel parent_instance;
  LbAutoOutlineStyle style;
  char *range, *box;
  int reading;
} LbAuto;

typedef LbModelClass LbAutoClass;

GType lb_auto_get_type (void);
G_DEFINE_FINAL_TYPE (LbAuto, lb_auto, LB_TYPE_MODEL)

typedef struct
{
  LbSolver base;
  LbAutoTask task;
  LbAutoVolume *volume; /* where there is one, it does all the work */
  LbAutoPass pass;
  int reading;
  GArray *requests; /* those that the network is yet to be asked about, or NULL */
  LbAutoConsultation *consultation;
  LbAutoResult shown; /* in place of the second pass's result, until it has morphed into that */
  int morphed;
} Solver;

/* The network adds objects to a flat image. Outlines and removals are the classifier's alone. */
static GArray *
choose_requests (const LbAutoPrompts *prompts, const LbAutoPlan *plan)
{
  if (plan->waiting->len == 0 || plan->image->info.extent.depth > 1)
    return NULL;
  for (guint i = 0; i < plan->waiting->len; i++)
    if (!lb_auto_is_subject (prompts, &g_array_index (plan->waiting, LbAutoRequest, i)))
      return NULL;
  return g_array_copy (plan->waiting);
}

/* Takes @cause. Unless the network was demanded, the quick result stands. */
static gboolean
do_without_network (Solver *self, GError *cause, GError **error)
{
  self->base.done = TRUE;
  return lb_job_do_without_network (self->task.job, cause, error);
}

static gboolean
consult (Solver *self, GError **error)
{
  const LbAutoTask *task = &self->task;
  GError *cause = NULL;

  if (self->consultation == NULL)
    self->consultation = lb_auto_consultation_start (task, self->requests, self->reading,
                                                     self->pass.result.labels, &cause);
  if (self->consultation == NULL)
    return do_without_network (self, cause, error);

  double share = lb_auto_consultation_wait (self->consultation);
  lb_job_set_progress (task->job, share);
  if (share < 1)
    return TRUE;

  GArray *proposals = lb_auto_consultation_finish (self->consultation, &cause);
  g_clear_pointer (&self->consultation, lb_auto_consultation_free);
  g_clear_pointer (&self->requests, g_array_unref);
  if (proposals == NULL)
    return do_without_network (self, cause, error);
  self->shown = lb_auto_result_copy (&self->pass.result);
  lb_auto_pass_clear (&self->pass);
  lb_auto_pass_init (&self->pass, task, proposals);
  return TRUE;
}

static void
morph (Solver *self, int max_steps)
{
  /* One step first, so that the pace holds for the rest. */
  int steps = self->morphed == 0 ? 1 : MIN (max_steps, LB_AUTO_REPLAY_STEPS - self->morphed);

  self->morphed += steps;
  self->base.pace = MORPH_STEPS_PER_SECOND;
  self->base.steps += steps;
  self->base.done = self->morphed == LB_AUTO_REPLAY_STEPS;
  if (self->base.done)
    lb_auto_result_clear (&self->shown);
  for (int i = 0; i < steps * MORPH_PIXELS_IN_STEP && !self->base.done; i++)
    lb_auto_morph_step (&self->shown, &self->pass.result);
}

static gboolean
advance (LbSolver *solver, int max_steps, GError **error)
{
  Solver *self = (Solver *) solver;
  const LbAutoPlan *plan = &self->pass.plan;

  if (self->volume != NULL)
    return lb_auto_volume_advance (self->volume, solver, max_steps, error);
  if (self->pass.done && self->requests != NULL)
    return consult (self, error);
  if (self->pass.done)
    {
      morph (self, max_steps);
      return TRUE;
    }

  int steps = lb_auto_pass_advance (&self->pass, max_steps, error);
  if (self->pass.decisions == NULL && self->requests == NULL && self->shown.labels == NULL)
    lb_job_set_progress (
        self->task.job,
        1 - (double) (plan->waiting->len + plan->deferred->len) / MAX (plan->n_requests, 1));
  solver->steps += steps;
  solver->done = self->pass.done && self->requests == NULL && self->shown.labels == NULL;
  return steps > 0;
}

static gboolean
snapshot (LbSolver *solver, LbSnapshot *snapshot, GError **error)
{
  Solver *self = (Solver *) solver;
  LbAutoResult shown = self->volume != NULL         ? lb_auto_volume_show (self->volume)
                       : self->shown.labels != NULL ? lb_auto_result_copy (&self->shown)
                                                    : lb_auto_pass_show (&self->pass);

  snapshot->phi = shown.phi;
  snapshot->labels = shown.labels;
  return TRUE;
}

static void
forget (Solver *self)
{
  g_clear_pointer (&self->volume, lb_auto_volume_free);
  g_clear_pointer (&self->consultation, lb_auto_consultation_free);
  g_clear_pointer (&self->requests, g_array_unref);
  lb_auto_result_clear (&self->shown);
  lb_auto_pass_clear (&self->pass);
  self->morphed = 0;
  self->base.pace = 0;
}

static gboolean
retune (LbSolver *solver, LbModel *model, GError **error)
{
  Solver *self = (Solver *) solver;
  const LbAuto *settings = (LbAuto *) model;
  LbAutoTask *task = &self->task;
  const LbImage *image = task->problem->image;

  forget (self);
  task->style = settings->style;
  task->has_range = settings->range != NULL;
  self->reading = settings->reading;

  solver->done = FALSE;
  lb_auto_cache_find_clipping (task->problem->cache, image, task->clipping);
  if (!lb_auto_narrow_clipping (task->clipping, image->info.channels, settings->range, error)
      || !lb_auto_choose_bounds (task->problem, settings->box, &task->bounds, error))
    return FALSE;

  g_autofree char *network = NULL;
  if (!lb_choose_network (lb_job_get_network_use (task->job), &network, error)
      || !lb_auto_volume_start (task, network != NULL, &self->volume, error))
    return FALSE;
  if (self->volume != NULL)
    return TRUE;

  lb_auto_pass_init (&self->pass, task, NULL);
  if (network != NULL)
    self->requests = choose_requests (&task->prompts, &self->pass.plan);
  return TRUE;
}

static void
free_solver (LbSolver *solver)
{
  Solver *self = (Solver *) solver;

  forget (self);
  lb_auto_prompts_clear (&self->task.prompts);
  g_free (self);
}

static double
count_prompts (const LbTileMap *map)
{
  g_auto (LbPieces) pieces = map != NULL ? lb_pieces_find (map) : (LbPieces){ 0 };
  return pieces.count;
}

static void
announce (LbModel *model, const LbProblem *problem, LbJob *job)
{
  if (!lb_job_may_choose (job))
    return;

  LbExtent extent = problem->image->info.extent;
  double pixels = (double) lb_extent_count (extent);
  double prompts = count_prompts (problem->strokes) + count_prompts (problem->start)
                   - count_prompts (problem->solved_strokes);

  prompts = MAX (prompts, 1);
  lb_job_expect (job, SECONDS_PER_PIXEL * MIN (pixels, PIXELS_PER_PROMPT * prompts));
  lb_job_expect_views (job, extent.depth > 1 ? VIEWS_PER_PROMPT_IN_VOLUME * prompts
                                             : MIN (VIEWS_PER_PROMPT * prompts,
                                                    VIEWS_PER_PROMPT + pixels / PIXELS_PER_VIEW));
}

static LbSolver *
start (LbModel *model, LbModel *settings, LbJob *job, const LbProblem *problem, GError **error)
{
  Solver *self = g_new0 (Solver, 1);

  self->task.job = job;
  self->task.problem = problem;
  lb_queue_prepare (lb_job_get_queue (job), "auto");
  if (lb_auto_prompts_init (&self->task.prompts, problem, error)
      && retune (&self->base, settings, error))
    return &self->base;
  free_solver (&self->base);
  return NULL;
}

static void
follow_contrast (LbModel *model, const LbRange *range)
{
  char low[G_ASCII_DTOSTR_BUF_SIZE], high[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *text = NULL;

  if (range != NULL)
    text = g_strjoin (",", g_ascii_dtostr (low, sizeof low, range->low),
                      g_ascii_dtostr (high, sizeof high, range->high), NULL);
  if (g_strcmp0 (text, ((LbAuto *) model)->range) != 0)
    g_object_set (model, "range", text, NULL);
}

static gboolean
prepare (LbModel *model, LbImage *image, const LbPreparation *preparation, LbJob *job,
         GError **error)
{
  LbAutoOutlook outlook = { image, ((LbAuto *) model)->range, preparation->view,
                            (int) preparation->x, (int) preparation->y };
  return lb_auto_encode_ahead (job, &outlook, preparation->step, error);
}

static void
choose_reading (LbModel *model, int reading)
{
  g_object_set (model, "reading", reading, NULL);
}

static gboolean
check_text (const char *name, const char *text, GError **error)
{
  double low, high;
  LbBox box;
  return g_str_equal (name, "box") ? lb_auto_parse_box (text, 1, &box, error)
                                   : lb_auto_parse_range (text, &low, &high, error);
}

static void
lb_auto_class_init (LbAutoClass *klass)
{
  LB_OPERATION_CLASS (klass)->name = "auto";
  LB_OPERATION_CLASS (klass)->summary =
      N_ ("Find the objects under the strokes, with nothing to tune");
  LB_OPERATION_CLASS (klass)->check_text = check_text;
  klass->announce = announce;
  klass->start = start;
  klass->advance = advance;
  klass->retune = retune;
  klass->snapshot = snapshot;
  klass->free = free_solver;
  klass->follow_contrast = follow_contrast;
  klass->prepare = prepare;
  klass->choose_reading = choose_reading;

  lb_operation_class_add (
      klass, G_STRUCT_OFFSET (LbAuto, style.smooth),
      g_param_spec_double ("smooth", N_ ("Smoothness"),
                           N_ ("How smooth the outline is; 0 follows every pixel"), 0, 10, 1,
                           LB_PARAM_FLAGS));
  lb_operation_class_add (
      klass, G_STRUCT_OFFSET (LbAuto, style.grow),
      g_param_spec_double ("grow", N_ ("Shrink or grow"),
                           N_ ("Pixels to move the outline outwards, or inwards if negative"), -20,
                           20, 0, LB_PARAM_FLAGS));
  lb_operation_class_add (
      klass, G_STRUCT_OFFSET (LbAuto, range),
      g_param_spec_string (
          "range", N_ ("Range"),
          N_ ("The values that the model looks at, as LO,HI; unless set, all of them"), NULL,
          LB_PARAM_FLAGS | LB_PARAM_SET_BY_CALLER));
  lb_operation_class_add (
      klass, G_STRUCT_OFFSET (LbAuto, box),
      g_param_spec_string ("box", N_ ("Box"),
                           N_ ("The pixels that the model works in, as X,Y,W,H or X,Y,Z,W,H,D"),
                           NULL, LB_PARAM_FLAGS | LB_PARAM_SET_BY_CALLER));
  lb_operation_class_add (
      klass, G_STRUCT_OFFSET (LbAuto, reading),
      g_param_spec_int (
          "reading", N_ ("Reading"),
          N_ ("With the network, another reading of the newest dab, such as a part or the clump"),
          0, G_MAXINT, 0, LB_PARAM_FLAGS | LB_PARAM_SET_BY_CALLER));
}

static void
lb_auto_init (LbAuto *self)
{
}
