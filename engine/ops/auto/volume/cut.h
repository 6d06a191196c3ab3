/* The two solvers on fields: the cheapest outline, and the shortest paths. */
#pragma once

#include "ops/auto/volume/field.h"

/* A force that no outline overcomes. */
#define LB_AUTO_BINDING 50.0F

/* The cost of an outline for its area, which is far less where the tones differ by @edge. */
typedef struct
{
  float stiffness, edge;
} LbAutoOutlineCost;

/* The shape that holds the most @force for the cost of its outline. It runs from -1 to 1. */
LbAutoField lb_auto_cut (const LbAutoField *force, const LbAutoField *tones,
                         LbAutoOutlineCost cost);

/* The distance from the shape @source, where a change of 1 in @tones is a step of @climb. */
LbAutoField lb_auto_geodesic (const LbAutoField *source, const LbAutoField *tones, float climb);
