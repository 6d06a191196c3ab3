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

/* Forms an opinion from each of the first @count layouts. */
void lb_auto_opinions_form (LbAutoOpinion *opinions, int count, const LbAutoRaster *raster);
void lb_auto_opinion_clear (LbAutoOpinion *self);
