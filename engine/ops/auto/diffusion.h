/* Lets values flow along the edges of the graph. */
#pragma once

#include "ops/auto/graph.h"

#define LB_AUTO_WIDE_BLUR 12

/* Solves (@pull + Laplacian of @conductance) @value = @pull @target, starting from @value. */
void lb_auto_diffuse (const LbAutoGraph *graph, const float *conductance, const float *pull,
                      const float *target, float *value);

/* Replaces @width values to a node by their mean over its neighbours, @rounds times. @width is 1 or
 * LB_AUTO_WIDE_BLUR. */
void lb_auto_blur (const LbAutoGraph *graph, const float *weight, float *values, int width,
                   int rounds);
