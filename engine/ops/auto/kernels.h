/* Launches the kernels that run once for each cell of a grid. */
#pragma once

#include "compute/queue.h"
#include "ops/auto/grid.h"

#include "auto-types.h"

static inline void
lb_auto_launch (LbQueue *queue, const LbAutoGrid *grid, float amount, LbLaunch launch)
{
  AutoGridParams params = { .amount = amount };

  memcpy (params.size, grid->size, sizeof params.size);
  memcpy (params.pitch, grid->pitch, sizeof params.pitch);
  launch.program = "auto";
  launch.extent = lb_auto_grid_extent (grid);
  launch.params = &params;
  launch.params_size = sizeof params;
  lb_queue_launch (queue, &launch);
}

#define LB_AUTO_LAUNCH(queue, name, grid, amount, ...)                                             \
  lb_auto_launch (queue, grid, amount, (LbLaunch){ .kernel = (name), .buffers = { __VA_ARGS__ } })
