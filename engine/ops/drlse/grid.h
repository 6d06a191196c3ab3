/* Phi and the edge map of a whole image, or of one chunk, on a device. */
#pragma once

#include "ops/drlse/plan.h"
#include "ops/drlse/stepper.h"

/* Whether the job's device has room for a grid of @extent. */
gboolean lb_drlse_grid_fits (LbJob *job, LbExtent extent, LbDrlseLoad load);

/* @edges holds packed rows, and is released as soon as it is copied. */
LbStepper *lb_drlse_grid_new (LbJob *job, LbBuffer *edges, const LbTileMap *phi, LbDrlseRules rules,
                              LbDrlseLoad load, GError **error);

/* For chunks: a grid that never sleeps, and steps whatever packed rows it is handed. */
LbStepper *lb_drlse_grid_new_blank (LbJob *job, LbExtent extent, LbDrlseRules rules,
                                    GError **error);
gboolean lb_drlse_grid_visit (LbStepper *grid, const float *edges, float *phi, int steps,
                              GError **error);
