/* One run of DRLSE: from the problem to a stepper, and from the stepper to snapshots. */
#include "ops/drlse/solver.h"
#include "core/labels.h"
#include "ops/drlse/chunks.h"
#include "ops/drlse/first-contour.h"
#include "ops/drlse/normalize.h"
#include "ops/drlse/numbering.h"
#include "ops/drlse/rest.h"
#include "ops/drlse/smallest.h"

/* A tile may sleep once its contour has slowed to this share of alpha, taken within
 * the bounds below. With a step count it must also be too slow to move SLACK pixels in the
 * whole run. A short run skips only what does not change at all. */
#define RESTING_SHARE 9e-4
#define LEAST_ALPHA 0.3
#define USUAL_ALPHA 3.0
#define SLACK 1.0
#define USUAL_RUN 1000
#define SHORT_RUN 200
/* Below this many pixels a run is quick anyway and each pixel counts for more, so tiles sleep
 * later. */
#define SMALL_IMAGE 1e6
#define LEAST_SMALL_SHARE 0.2
/* Sleep cuts short the contour's last creep into an edge. That counts for more on a small object,
 * so below this area over perimeter it sleeps later too. Few grades mean few changes of the rules.
 */
#define SMALL_THICKNESS 22.0
#define THICKNESS_GRADES 6
#define TINY_THICKNESS 6.0
#define TINY_SHARE 0.04
/* The plateaus keep diffusing faintly, which hardly reaches the contour. */
#define FAR_TOLERANCE_FACTOR 10

/* A run rests after this long without progress, at a dt of 1 or more. */
#define PATIENCE 128
#define STEPS_BETWEEN_CHECKS 64

#define ADVANCE_MICROSECONDS 6000.0
#define FIRST_GUESS_PIXELS_IN_ADVANCE 2e7
#define WIDEST_DAB 10.0

typedef struct
{
  LbSolver solver;
  LbJob *job;
  const LbProblem *problem;
  LbDrlseSettings settings;
  LbEdgeSource source;
  LbFirstContour first;
  LbLabel sole_label;

  LbStepper *stepper;
  double steps_in_advance;
  LbRest *rest;
  gint64 last_progress;
  double object_share; /* of the tolerance, for the smallest objects as they are now */

  /* As of the last snapshot: what moves, and that together with the kept objects. */
  LbTileMap *phi, *labels;
  LbTileMap *kept_phi, *shown_phi, *shown_labels;
} Solver;

static gboolean
is_volume (const Solver *self)
{
  return self->problem->image->info.extent.depth > 1;
}

static double
stable_limit (const Solver *self)
{
  return is_volume (self) ? 1.0 / 6 : 0.25;
}

static gboolean
is_unstable (const Solver *self)
{
  return self->settings.mu * self->settings.dt >= stable_limit (self);
}

static void
adopt_settings (Solver *self, LbDrlseSettings settings)
{
  gboolean was_unstable = is_unstable (self);
  if (settings.mu < 0)
    settings.mu = is_volume (self) ? 0.15 : 0.2;
  self->settings = settings;
  self->solver.done = settings.steps >= 0 && self->solver.steps >= settings.steps;
  self->last_progress = self->solver.steps;
  if (is_unstable (self) && !was_unstable)
    lb_job_warn (self->job,
                 _ ("These settings are unstable: mu × dt is %.3g, and must stay below %.3g. Lower "
                    "mu to %.3g, or dt to %.3g."),
                 settings.mu * settings.dt, stable_limit (self),
                 0.8 * stable_limit (self) / settings.dt, 0.8 * stable_limit (self) / settings.mu);
}

static LbDrlseRules
make_rules (const Solver *self)
{
  LbDrlseSettings s = self->settings;
  double usual = RESTING_SHARE * CLAMP (fabs (s.alpha), LEAST_ALPHA, USUAL_ALPHA) * MIN (s.dt, 1);
  double most = usual;
  if (s.steps >= 0)
    most = s.steps > SHORT_RUN ? MIN (usual, SLACK / MAX (s.steps, USUAL_RUN)) : 0;
  double share =
      CLAMP ((double) lb_extent_count (self->phi->extent) / SMALL_IMAGE, LEAST_SMALL_SHARE, 1);
  double near = MIN (most * share, usual * self->object_share);
  double far = FAR_TOLERANCE_FACTOR * most * share * share;

  DrlseForces forces = { (float) (s.mu * s.dt), (float) (s.lambda * s.dt / (2 * s.epsilon)),
                         (float) (s.alpha * s.dt / s.epsilon), (float) s.epsilon,
                         (float) (1 / (s.epsilon * s.epsilon)) };
  return (LbDrlseRules){ forces, (float) near, (float) far };
}

static gboolean
choose_edge_source (Solver *self, GError **error)
{
  self->source = (LbEdgeSource){ self->problem->image, LB_GREY_AS_STORED, self->settings.sigma };
  return !self->settings.normalize || lb_drlse_choose_scale (self->job, &self->source, error);
}

/* A ball shrinks while tension times its curvature exceeds the expansion. */
static gboolean
widen_dabs (Solver *self, GError **error)
{
  LbDrlseSettings s = self->settings;
  if (!s.normalize || s.alpha <= 0 || self->problem->strokes == NULL)
    return TRUE;

  double balance = (is_volume (self) ? 2 : 1) * s.lambda / s.alpha;
  return lb_drlse_widen_dabs (self->job, self->source, self->first.strokes, self->problem->strokes,
                              MIN (1.5 * balance + 2.5, WIDEST_DAB), error);
}

/* The pixels that the first steps will work on. */
static double
count_awake_pixels (const Solver *self)
{
  double all = (double) lb_extent_count (self->phi->extent), awake = LB_TILE_CELLS;
  if (self->settings.exact || self->settings.c0 < self->settings.epsilon)
    return all;
  for (int i = 0; i < self->phi->n_tiles; i++)
    awake += self->phi->tiles[i] != NULL ? LB_TILE_CELLS : 0;
  return MIN (awake, all);
}

static gboolean
make_stepper (Solver *self, GError **error)
{
  self->source.walls = self->first.walls;
  self->stepper = lb_drlse_stepper_new (self->job, self->source, self->phi, make_rules (self),
                                        !self->settings.exact, error);
  self->steps_in_advance = FIRST_GUESS_PIXELS_IN_ADVANCE / count_awake_pixels (self);
  return self->stepper != NULL;
}

static gboolean
set_up (Solver *self, GError **error)
{
  lb_first_contour_find_strokes (&self->first, self->problem);
  if (!choose_edge_source (self, error) || !widen_dabs (self, error))
    return FALSE;

  if (!lb_first_contour_complete (&self->first, self->problem, error))
    return FALSE;
  if (self->first.kept != NULL && lb_labels_max (self->first.kept) == 0)
    g_clear_pointer (&self->first.kept, lb_tile_map_unref);
  self->sole_label = lb_sole_label (self->first.moving);
  self->labels = lb_tile_map_ref (self->first.moving);
  self->phi = lb_phi_from_labels (self->labels, (float) self->settings.c0);

  if (self->first.kept != NULL)
    self->kept_phi = lb_phi_around_labels (self->first.kept, (float) self->settings.c0,
                                           self->problem->accepted_phi);
  self->rest = lb_rest_new (self->phi->extent, error);
  return self->rest != NULL && make_stepper (self, error);
}

LbSolver *
lb_drlse_solver_new (LbJob *job, const LbProblem *problem, LbDrlseSettings settings, GError **error)
{
  Solver *self = g_new (Solver, 1);
  *self = (Solver){ .job = job, .problem = problem, .object_share = 1 };
  adopt_settings (self, settings);
  if (set_up (self, error))
    return &self->solver;
  lb_drlse_solver_free (&self->solver);
  return NULL;
}

/* Whole strides that end on the same counts however fast the device is, so results repeat. */
static int
choose_steps (const Solver *self, int max_steps)
{
  gint64 taken = self->solver.steps;
  int wanted = (int) CLAMP (self->steps_in_advance, 1, 1 << 20);
  /* An advance runs a little long rather than leave a stub, which would cost a survey too. */
  int unit = wanted >= STEPS_BETWEEN_CHECKS * 2 / 3 ? STEPS_BETWEEN_CHECKS : self->stepper->stride;
  gint64 end = (taken + MAX (wanted, unit)) / unit * unit;
  if (self->settings.steps >= 0)
    end = MIN (end, self->settings.steps);
  if (self->settings.steps < 0 || taken < STEPS_BETWEEN_CHECKS)
    end = MIN (end, (taken / STEPS_BETWEEN_CHECKS + 1) * STEPS_BETWEEN_CHECKS);
  return (int) MIN (end - taken, max_steps);
}

static double
share_for_thickness (double thickness)
{
  double size = MIN (thickness / SMALL_THICKNESS, 1);
  double grade = MAX (floor (THICKNESS_GRADES * size * sqrt (size)), 1);
  return thickness < TINY_THICKNESS ? TINY_SHARE : grade / THICKNESS_GRADES;
}

/* The squares' sums find what is thin, and the samples what is small beside something large. */
static void
suit_rules_to_objects (Solver *self)
{
  const DrlseSamples *samples = self->stepper->samples;
  if (samples == NULL)
    return;

  double thickness = lb_rest_find_least_thickness (self->rest);
  if (thickness >= TINY_THICKNESS)
    thickness = fmin (thickness, lb_drlse_measure_smallest (samples, self->phi->extent));
  float old = make_rules (self).near_tolerance;
  self->object_share = share_for_thickness (thickness);
  if (make_rules (self).near_tolerance != old)
    self->stepper->set_rules (self->stepper, make_rules (self), FALSE);
}

static gboolean
has_come_to_rest (Solver *self)
{
  if (self->solver.steps % STEPS_BETWEEN_CHECKS != 0)
    return FALSE;
  if (lb_rest_find_progress (self->rest))
    self->last_progress = self->solver.steps;
  return self->stepper->is_asleep
         || (double) (self->solver.steps - self->last_progress) * MIN (self->settings.dt, 1)
                >= PATIENCE;
}

gboolean
lb_drlse_solver_advance (LbSolver *solver, int max_steps, GError **error)
{
  Solver *self = (Solver *) solver;
  int steps = choose_steps (self, max_steps), limit = self->settings.steps;
  gint64 began = g_get_monotonic_time ();
  if (!self->stepper->step (self->stepper, steps, error))
    return FALSE;

  double speed = steps / (double) (g_get_monotonic_time () - began + 1);
  self->steps_in_advance = speed * ADVANCE_MICROSECONDS;
  solver->steps += steps;
  if (!lb_rest_record (self->rest, self->stepper->summaries))
    return lb_fail (error, LB_ERROR_UNSTABLE,
                    _ ("The contour became unstable, and phi is no longer finite. Lower dt, and "
                       "keep mu × dt below %.3g."),
                    stable_limit (self));

  /* A run with a step count looks once, as it has no other reason to stop at fixed counts. */
  if (limit < 0 ? solver->steps % STEPS_BETWEEN_CHECKS == 0 : solver->steps == STEPS_BETWEEN_CHECKS)
    suit_rules_to_objects (self);
  if (limit < 0)
    {
      solver->done = has_come_to_rest (self);
      return TRUE;
    }
  /* With every tile asleep, the steps that remain would change nothing. */
  if (self->stepper->is_asleep)
    solver->steps += MIN (limit - solver->steps, max_steps - steps);
  solver->done = solver->steps >= limit;
  lb_job_set_progress (self->job, (double) solver->steps / limit);
  return TRUE;
}

static void
replace (LbTileMap **map, LbTileMap *other)
{
  g_clear_pointer (map, lb_tile_map_unref);
  *map = other;
}

static LbTileMap *
scale_phi (const LbTileMap *phi, float old_height, float height)
{
  LbTileMap *scaled = lb_tile_map_new (phi->extent, (LbCell){ .value = -height });
  for (int i = 0; i < phi->n_tiles; i++)
    {
      LbCell *cells = phi->tiles[i] ? lb_tile_map_edit (scaled, i) : NULL;
      for (int c = 0; cells != NULL && c < LB_TILE_CELLS; c++)
        cells[c].value = phi->tiles[i][c].value / old_height * height;
    }
  return scaled;
}

/* Lays the kept objects over one tile of what moves. */
static void
show_tile (Solver *self, int index)
{
  const LbCell *kept_phi = self->kept_phi->tiles[index], *kept = self->first.kept->tiles[index];
  gboolean is_alone = self->phi->tiles[index] == NULL;
  lb_tile_map_take_tile (self->shown_phi, is_alone ? self->kept_phi : self->phi, index);
  lb_tile_map_take_tile (self->shown_labels, is_alone ? self->first.kept : self->labels, index);
  if (is_alone || kept_phi == NULL)
    return;

  LbCell *phi = lb_tile_map_edit (self->shown_phi, index);
  LbCell *labels = kept ? lb_tile_map_edit (self->shown_labels, index) : NULL;
  for (int c = 0; c < LB_TILE_CELLS; c++)
    {
      phi[c].value = MAX (phi[c].value, kept_phi[c].value);
      if (kept != NULL && kept[c].label != 0)
        labels[c] = kept[c];
    }
}

static void
show (Solver *self, const LbTileMap *old_phi, const LbTileMap *old_labels)
{
  if (self->kept_phi == NULL)
    {
      replace (&self->shown_phi, lb_tile_map_ref (self->phi));
      replace (&self->shown_labels, lb_tile_map_ref (self->labels));
      return;
    }

  gboolean is_first = self->shown_phi == NULL;
  replace (&self->shown_phi, lb_tile_map_copy (is_first ? self->phi : self->shown_phi));
  replace (&self->shown_labels, lb_tile_map_copy (is_first ? self->labels : self->shown_labels));
  for (int i = 0; i < self->phi->n_tiles; i++)
    if (is_first || self->phi->tiles[i] != old_phi->tiles[i]
        || self->labels->tiles[i] != old_labels->tiles[i])
      show_tile (self, i);
}

static gboolean
catch_up (Solver *self, GError **error)
{
  g_autoptr (LbTileMap) old_phi = lb_tile_map_ref (self->phi);
  g_autoptr (LbTileMap) old_labels = lb_tile_map_ref (self->labels);
  if (!self->stepper->read (self->stepper, &self->phi, error))
    return FALSE;

  LbNumberingBasis basis = { self->first.moving, self->sole_label, old_labels, old_phi };
  g_autoptr (LbTileMap) edges = NULL;
  if (self->solver.done)
    {
      /* The result is numbered afresh, so that it does not depend on when snapshots were taken. */
      g_clear_pointer (&self->stepper, lb_stepper_free);
      if (self->sole_label == 0
          && !(edges = lb_edge_map_on_host (self->job, self->source, self->phi, error)))
        return FALSE;
      basis = (LbNumberingBasis){ self->first.moving, self->sole_label, self->first.moving, NULL,
                                  edges };
    }
  LbTileMap *labels = lb_number_inside (self->phi, basis, error);
  if (labels == NULL)
    return FALSE;
  replace (&self->labels, labels);
  show (self, old_phi, old_labels);
  return TRUE;
}

gboolean
lb_drlse_solver_retune (LbSolver *solver, LbDrlseSettings settings, GError **error)
{
  Solver *self = (Solver *) solver;
  LbDrlseSettings old = self->settings;
  if (settings.sigma == old.sigma && settings.normalize == old.normalize && settings.c0 == old.c0
      && settings.exact == old.exact)
    {
      adopt_settings (self, settings);
      self->stepper->set_rules (self->stepper, make_rules (self), TRUE);
      return lb_job_wait (self->job, error);
    }

  if (!catch_up (self, error))
    return FALSE;
  g_clear_pointer (&self->stepper, lb_stepper_free);
  adopt_settings (self, settings);
  if (settings.c0 != old.c0)
    {
      replace (&self->phi, scale_phi (self->phi, (float) old.c0, (float) settings.c0));
      replace (&self->shown_phi, NULL);
    }
  return choose_edge_source (self, error) && make_stepper (self, error);
}

gboolean
lb_drlse_solver_snapshot (LbSolver *solver, LbSnapshot *snapshot, GError **error)
{
  Solver *self = (Solver *) solver;
  if (self->stepper != NULL && !catch_up (self, error))
    return FALSE;
  snapshot->phi = lb_tile_map_ref (self->shown_phi);
  snapshot->labels = lb_tile_map_ref (self->shown_labels);
  return TRUE;
}

gboolean
lb_drlse_solver_share (LbSolver *solver, LbSnapshot *snapshot)
{
  Solver *self = (Solver *) solver;
  if (is_volume (self) || self->sole_label == 0 || self->stepper->share == NULL
      || self->first.kept != NULL)
    return FALSE;
  snapshot->device_phi = self->stepper->share (self->stepper);
  snapshot->sole_label = self->sole_label;
  return snapshot->device_phi != NULL;
}

void
lb_drlse_solver_free (LbSolver *solver)
{
  Solver *self = (Solver *) solver;
  g_clear_pointer (&self->stepper, lb_stepper_free);
  g_clear_pointer (&self->rest, lb_rest_free);
  lb_first_contour_clear (&self->first);
  LbTileMap **maps[] = { &self->phi, &self->labels, &self->kept_phi, &self->shown_phi,
                         &self->shown_labels };
  for (gsize i = 0; i < G_N_ELEMENTS (maps); i++)
    replace (maps[i], NULL);
  g_free (self);
}
