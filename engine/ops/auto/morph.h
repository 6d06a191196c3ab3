/* Moves a contour on from one result to another, for the eye alone. */
#pragma once

#include "ops/auto/result.h"

/* A pixel of @shown takes its label in @target where a neighbour has that label already. */
void lb_auto_morph_step (LbAutoResult *shown, const LbAutoResult *target);
