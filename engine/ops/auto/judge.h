/* Weighs the cues into a verdict on each node. */
#pragma once

#include "ops/auto/cues.h"

#define LB_AUTO_HIDDEN 32
#define LB_AUTO_ROUNDS 2

/* A network with one hidden layer. */
typedef struct
{
  float input[LB_AUTO_CUES][LB_AUTO_HIDDEN];
  float bias[LB_AUTO_HIDDEN];
  float output[LB_AUTO_HIDDEN];
  float output_bias;
} LbAutoWeights;

/* One for each round; tools/training/train.py writes them. */
extern const LbAutoWeights *lb_auto_weights;

/* Fills @odds with the log odds that the nodes from @first up to @end are in an object. */
void lb_auto_weigh (const LbAutoGraph *graph, const LbAutoCues *cues, int round, int first, int end,
                    float *odds);
