/* Classic distance regularised level set evolution (Li, Xu, Gui and Fox, 2010). */
#pragma once

#include "ops/model.h"

typedef struct
{
  double mu; /* negative: the default for the number of dimensions */
  double lambda, alpha, dt, sigma, c0, epsilon;
  int steps; /* negative: until the contour rests */
  gboolean exact, normalize;
} LbDrlseSettings;

LbSolver *lb_drlse_solver_new (LbJob *job, const LbProblem *problem, LbDrlseSettings settings,
                               GError **error);
gboolean lb_drlse_solver_advance (LbSolver *solver, int max_steps, GError **error);
gboolean lb_drlse_solver_retune (LbSolver *solver, LbDrlseSettings settings, GError **error);
gboolean lb_drlse_solver_snapshot (LbSolver *solver, LbSnapshot *snapshot, GError **error);
gboolean lb_drlse_solver_share (LbSolver *solver, LbSnapshot *snapshot);
void lb_drlse_solver_free (LbSolver *solver);
