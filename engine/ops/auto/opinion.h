/* What one graph makes of a raster, in the form that the kernels read. */
#pragma once

#include "ops/auto/graph.h"

#include "auto-types.h"

typedef struct
{
  LbAutoGraph *graph;
  AutoNode *nodes;
  AutoEdge *edges; /* one for each node */
} LbAutoOpinion;

void lb_auto_opinion_form (LbAutoOpinion *self, const LbAutoRaster *raster, int layout);
void lb_auto_opinion_clear (LbAutoOpinion *self);
