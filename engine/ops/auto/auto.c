/* The automatic model: a level set driven by what the strokes teach. docs/models.md explains it.
 *
 * Each window goes through three phases. It is judged; its front marches out from the marks; and
 * the front settles on the pixels, brick by brick. */
#include "ops/auto/sheet.h"

#define MARCH_STEPS 24

typedef struct
{
  LbModel parent_instance;
  LbAutoStyle style;
} LbAuto;

typedef LbModelClass LbAutoClass;

GType lb_auto_get_type (void);
G_DEFINE_FINAL_TYPE (LbAuto, lb_auto, LB_TYPE_MODEL)

typedef struct
{
  LbSolver base;
  LbJob *job;
  const LbProblem *problem;
  LbAutoStyle style;
  LbAutoMarks marks;
  LbAutoPlan plan;
  LbAutoSheet sheet; /* what has settled */

  /* The window in hand, where patch is not NULL. */
  LbAutoPatch *patch;
  LbAutoField field;
  LbAutoScope scope;
  int marched;
  GArray *bricks; /* of LbBox: those yet to settle */
} Solver;

static void
close_window (Solver *self)
{
  g_clear_pointer (&self->patch, lb_auto_patch_free);
  g_clear_pointer (&self->bricks, g_array_unref);
  lb_auto_field_clear (&self->field);
  lb_auto_scope_clear (&self->scope);
}

/* Bricks are whole tiles, and larger on a GPU, where each costs a round trip. */
static GArray *
lay_bricks (const Solver *self)
{
  LbQueue *queue = lb_job_get_queue (self->job);
  gboolean is_large = lb_queue_get_traits (queue)->is_gpu && lb_queue_get_room (queue) > 256 << 20;
  gboolean is_volume = self->problem->image->info.extent.depth > 1;
  int side = LB_TILE_SIDE * (is_volume ? (is_large ? 4 : 1) : (is_large ? 16 : 2)),
      depth = is_large ? 64 : 32;
  LbBox box = self->scope.box;
  GArray *bricks = g_array_new (FALSE, FALSE, sizeof (LbBox));

  for (int z = box.z; z < box.z + box.depth; z += depth)
    for (int y = box.y / LB_TILE_SIDE * LB_TILE_SIDE; y < box.y + box.height; y += side)
      for (int x = box.x / LB_TILE_SIDE * LB_TILE_SIDE; x < box.x + box.width; x += side)
        {
          LbBox brick = lb_box_intersect ((LbBox){ x, y, z, side, side, depth }, box);
          g_array_append_val (bricks, brick);
        }
  return bricks;
}

static gboolean
open_window (Solver *self, GError **error)
{
  LbAutoGrid window;
  g_autoptr (GArray) requests = lb_auto_plan_take (&self->plan, &window);
  /* In a crowd, the slight gain of further opinions is not worth their time. */
  int n_opinions = self->plan.crowd_side > 0 ? 1 : LB_AUTO_LAYOUTS;

  self->patch = lb_auto_patch_new (self->job, self->problem->image, &self->marks, &window, error);
  if (self->patch == NULL || !lb_auto_patch_judge (self->patch, self->job, n_opinions, error)
      || !lb_auto_settle_cells (self->patch, self->job, self->style, &self->field, error))
    return FALSE;
  lb_auto_scope_init (&self->scope, self->problem, &self->marks, self->patch, &self->field,
                      requests, &self->plan, fabs (self->style.grow));
  self->bricks = lay_bricks (self);
  self->marched = lb_box_is_empty (self->scope.box) ? MARCH_STEPS : 0;
  return TRUE;
}

static gboolean
settle_brick (Solver *self, GError **error)
{
  LbBox brick = g_array_index (self->bricks, LbBox, self->bricks->len - 1);
  LbBox front =
      lb_auto_scope_find_front (&self->scope, &self->field, brick, fabs (self->style.grow));
  g_auto (LbAutoField) fine = { 0 };

  if (!lb_box_is_empty (front)
      && !lb_auto_settle_pixels (self->patch, self->job, self->style, front, &fine, error))
    return FALSE;
  lb_auto_sheet_write (&self->sheet, &self->field, &self->scope, brick, G_MAXINT, &fine, front);
  g_array_set_size (self->bricks, self->bricks->len - 1);
  return TRUE;
}

static gboolean
advance (LbSolver *solver, int max_steps, GError **error)
{
  Solver *self = (Solver *) solver;
  int steps = 1;

  if (self->patch == NULL && self->plan.waiting->len > 0)
    {
      if (!open_window (self, error))
        return FALSE;
    }
  else if (self->patch != NULL && self->marched < MARCH_STEPS)
    {
      steps = MIN (max_steps, MARCH_STEPS - self->marched);
      self->marched += steps;
    }
  else if (self->patch != NULL && !settle_brick (self, error))
    return FALSE;

  if (self->patch != NULL && self->bricks->len == 0)
    {
      close_window (self);
      lb_job_set_progress (self->job, 1 - (double) self->plan.waiting->len / self->plan.n_requests);
    }
  solver->steps += steps;
  solver->done = self->patch == NULL && self->plan.waiting->len == 0;
  return TRUE;
}

static gboolean
snapshot (LbSolver *solver, LbSnapshot *snapshot, GError **error)
{
  Solver *self = (Solver *) solver;
  LbAutoSheet shown = lb_auto_sheet_copy (&self->sheet);

  for (guint i = 0; self->bricks != NULL && i < self->bricks->len; i++)
    lb_auto_sheet_write (&shown, &self->field, &self->scope, g_array_index (self->bricks, LbBox, i),
                         self->scope.last_arrival * self->marched / MARCH_STEPS, NULL,
                         (LbBox){ 0 });
  lb_auto_sheet_obey (&shown, self->problem);
  snapshot->phi = shown.phi;
  snapshot->labels = shown.labels;
  return TRUE;
}

static void
forget (Solver *self)
{
  close_window (self);
  lb_auto_plan_clear (&self->plan);
  lb_auto_sheet_clear (&self->sheet);
}

static gboolean
retune (LbSolver *solver, LbModel *settings, GError **error)
{
  Solver *self = (Solver *) solver;

  forget (self);
  self->style = ((LbAuto *) settings)->style;
  lb_auto_plan_init (&self->plan, self->problem, &self->marks);
  lb_auto_sheet_init (&self->sheet, self->problem, &self->marks);
  solver->done = FALSE;
  return TRUE;
}

static LbSolver *
start (LbModel *model, LbModel *settings, LbJob *job, const LbProblem *problem, GError **error)
{
  Solver *self = g_new0 (Solver, 1);

  self->job = job;
  self->problem = problem;
  lb_queue_prepare (lb_job_get_queue (job), "auto");
  lb_auto_marks_init (&self->marks, problem);
  retune (&self->base, settings, NULL);
  return &self->base;
}

static void
free_solver (LbSolver *solver)
{
  Solver *self = (Solver *) solver;

  forget (self);
  lb_auto_marks_clear (&self->marks);
  g_free (self);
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
}

static void
lb_auto_init (LbAuto *self)
{
}
