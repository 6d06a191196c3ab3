/* The tones on both sides of a surface, near each cell. */
#pragma once

#include "ops/auto/volume/field.h"

typedef struct
{
  float slope, middle;
  float clarity; /* from 0 to 1: how far the two sides' difference exceeds their grain */
} LbAutoEdge;

/* Returns one for each cell. @scores is a shape that runs from -1 to 1, and nears 0 at its surface.
 * @noise is the variance that the tones to be judged have beyond that of @tones. */
LbAutoEdge *lb_auto_find_edges (const LbAutoField *scores, const LbAutoField *tones, float noise);

/* About 1 for the tone inside and -1 for that outside, where the edge is clear. */
static inline float
lb_auto_edge_side (const LbAutoEdge *self, float tone)
{
  float side = self->slope * tone - self->middle;

  return self->clarity * MAX (MIN (side, 1.5F), -1.5F);
}
