/* Runs the classifier on several partitions of a raster. Predictions are in the form that the
 * kernels read. */
#pragma once

#include "ops/auto/graph.h"
#include "ops/job.h"

#include "auto-types.h"

typedef struct
{
  LbAutoGraph *graph;
  AutoNode *nodes;
  AutoEdge *edges; /* one for each node, in the first prediction only */
} LbAutoPrediction;

/* Makes a prediction from each of @partitions, or none on failure. @growths has those of all
 * partitions, or is NULL. */
gboolean lb_auto_ensemble_predict (LbAutoPrediction *predictions, LbAutoPartitions partitions,
                                   const LbAutoRaster *raster,
                                   LbAutoGrowth (*growths)[LB_AUTO_MOST_BANDS], LbJob *job,
                                   GError **error);
void lb_auto_prediction_clear (LbAutoPrediction *self);
