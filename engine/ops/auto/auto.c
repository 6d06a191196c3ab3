/* The automatic model: a level set driven by what the strokes teach. docs/models.md explains it.
 *
 * Each crop goes through three phases. It is classified, which decides its objects; their growth
 * from the prompts is replayed, for the eye alone; and their outline settles on the pixels, block
 * by block. */
#include "ops/auto/crumbs.h"

#define REPLAY_STEPS 24

typedef struct
{
  LbModel parent_instance;
  LbAutoOutlineStyle style;
  char *range;
} LbAuto;

typedef LbModelClass LbAutoClass;

GType lb_auto_get_type (void);
G_DEFINE_FINAL_TYPE (LbAuto, lb_auto, LB_TYPE_MODEL)

typedef struct
{
  LbSolver base;
  LbJob *job;
  const LbProblem *problem;
  LbAutoOutlineStyle style;
  LbAutoClipping clipping[LB_MAX_CHANNELS];
  LbAutoPrompts prompts;
  LbAutoPlan plan;
  LbAutoResult result; /* what has settled */

  /* The rest is of the crop in hand, if there is one. */
  LbAutoCrop *crop;
  LbAutoLevelSet level_set;
  LbAutoChangeMask changes;
  int replayed;
  GArray *blocks; /* of LbBox: those yet to settle */
} Solver;

static void
close_crop (Solver *self)
{
  g_clear_pointer (&self->crop, lb_auto_crop_free);
  g_clear_pointer (&self->blocks, g_array_unref);
  lb_auto_level_set_clear (&self->level_set);
  lb_auto_change_mask_clear (&self->changes);
}

/* Blocks are whole tiles, and larger on a GPU, where each costs a round trip. */
static GArray *
lay_blocks (const Solver *self)
{
  LbQueue *queue = lb_job_get_queue (self->job);
  gboolean is_large = lb_queue_get_traits (queue)->is_gpu && lb_queue_get_room (queue) > 256 << 20;
  gboolean is_volume = self->problem->image->info.extent.depth > 1;
  int side = LB_TILE_SIDE * (is_volume ? (is_large ? 4 : 1) : (is_large ? 16 : 2)),
      depth = is_large ? 64 : 32;
  LbBox box = self->changes.box;
  GArray *blocks = g_array_new (FALSE, FALSE, sizeof (LbBox));

  for (int z = box.z; z < box.z + box.depth; z += depth)
    for (int y = box.y / LB_TILE_SIDE * LB_TILE_SIDE; y < box.y + box.height; y += side)
      for (int x = box.x / LB_TILE_SIDE * LB_TILE_SIDE; x < box.x + box.width; x += side)
        {
          LbBox block = lb_box_intersect ((LbBox){ x, y, z, side, side, depth }, box);
          g_array_append_val (blocks, block);
        }
  return blocks;
}

static gboolean
open_crop (Solver *self, GError **error)
{
  LbAutoGrid grid;
  g_autoptr (GArray) requests = lb_auto_plan_take (&self->plan, &grid);
  /* In a crowd, the slight gain of further predictions is not worth their time. */
  int n_predictions = self->plan.crowd_side > 0 ? 1 : LB_AUTO_PARTITIONS;

  self->crop = lb_auto_crop_new (self->job, self->problem->image, self->clipping, &self->prompts,
                                 &grid, error);
  if (self->crop == NULL || !lb_auto_crop_classify (self->crop, self->job, n_predictions, error)
      || !lb_auto_settle_cells (self->crop, self->job, self->style, &self->level_set, error)
      || !lb_auto_change_mask_init (&self->changes, self->problem, &self->prompts, self->crop,
                                    &self->level_set, requests, &self->plan,
                                    fabs (self->style.grow), error))
    return FALSE;
  self->blocks = lay_blocks (self);
  self->replayed = lb_box_is_empty (self->changes.box) ? REPLAY_STEPS : 0;
  return TRUE;
}

static gboolean
settle_block (Solver *self, GError **error)
{
  LbBox block = g_array_index (self->blocks, LbBox, self->blocks->len - 1);
  LbBox front = lb_auto_change_mask_find_front (&self->changes, &self->level_set, block,
                                                fabs (self->style.grow));
  g_auto (LbAutoLevelSet) fine = { 0 };

  if (!lb_box_is_empty (front)
      && !lb_auto_settle_pixels (self->crop, self->job, self->style, front, &fine, error))
    return FALSE;
  lb_auto_result_write (&self->result, &self->level_set, &self->changes, block, G_MAXINT, &fine,
                        front);
  g_array_set_size (self->blocks, self->blocks->len - 1);
  return TRUE;
}

static gboolean
advance (LbSolver *solver, int max_steps, GError **error)
{
  Solver *self = (Solver *) solver;
  int steps = 1;

  if (self->crop == NULL && self->plan.waiting->len > 0)
    {
      if (!open_crop (self, error))
        return FALSE;
    }
  else if (self->crop != NULL && self->replayed < REPLAY_STEPS)
    {
      steps = MIN (max_steps, REPLAY_STEPS - self->replayed);
      self->replayed += steps;
    }
  else if (self->crop != NULL && !settle_block (self, error))
    return FALSE;

  if (self->crop != NULL && self->blocks->len == 0)
    {
      close_crop (self);
      lb_job_set_progress (self->job, 1 - (double) self->plan.waiting->len / self->plan.n_requests);
    }
  solver->steps += steps;
  solver->done = self->crop == NULL && self->plan.waiting->len == 0;
  if (!solver->done)
    return TRUE;

  lb_auto_result_enforce_strokes (&self->result, self->problem);
  return lb_auto_remove_crumbs (&self->result, self->problem, &self->prompts, error);
}

static gboolean
snapshot (LbSolver *solver, LbSnapshot *snapshot, GError **error)
{
  Solver *self = (Solver *) solver;
  LbAutoResult shown = lb_auto_result_copy (&self->result);

  for (guint i = 0; self->blocks != NULL && i < self->blocks->len; i++)
    lb_auto_result_write (
        &shown, &self->level_set, &self->changes, g_array_index (self->blocks, LbBox, i),
        self->changes.last_arrival * self->replayed / REPLAY_STEPS, NULL, (LbBox){ 0 });
  lb_auto_result_enforce_strokes (&shown, self->problem);
  snapshot->phi = shown.phi;
  snapshot->labels = shown.labels;
  return TRUE;
}

static void
forget (Solver *self)
{
  close_crop (self);
  lb_auto_plan_clear (&self->plan);
  lb_auto_result_clear (&self->result);
}

static gboolean
retune (LbSolver *solver, LbModel *settings, GError **error)
{
  Solver *self = (Solver *) solver;

  if (!lb_auto_choose_clipping (self->problem->image, ((LbAuto *) settings)->range, self->clipping,
                                error))
    return FALSE;
  forget (self);
  self->style = ((LbAuto *) settings)->style;
  lb_auto_plan_init (&self->plan, self->problem, &self->prompts);
  lb_auto_result_init (&self->result, self->problem, &self->prompts);
  solver->done = FALSE;
  return TRUE;
}

static void
free_solver (LbSolver *solver)
{
  Solver *self = (Solver *) solver;

  forget (self);
  lb_auto_prompts_clear (&self->prompts);
  g_free (self);
}

static LbSolver *
start (LbModel *model, LbModel *settings, LbJob *job, const LbProblem *problem, GError **error)
{
  Solver *self = g_new0 (Solver, 1);

  self->job = job;
  self->problem = problem;
  lb_queue_prepare (lb_job_get_queue (job), "auto");
  if (lb_auto_prompts_init (&self->prompts, problem, error)
      && retune (&self->base, settings, error))
    return &self->base;
  free_solver (&self->base);
  return NULL;
}

static void
lb_auto_class_init (LbAutoClass *klass)
{
  LB_OPERATION_CLASS (klass)->name = "auto";
  LB_OPERATION_CLASS (klass)->summary =
      N_ ("Find the objects under the strokes, with nothing to tune");
  klass->start = start;
  klass->advance = advance;
  klass->retune = retune;
  klass->snapshot = snapshot;
  klass->free = free_solver;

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
}

static void
lb_auto_init (LbAuto *self)
{
}
