/* The classifier's fitted numbers. */
#pragma once

#include "ops/auto/feature-table.h"

#define LB_AUTO_HIDDEN 32
#define LB_AUTO_ROUNDS 2

/* A perceptron with one hidden layer. */
typedef struct
{
  float input[LB_AUTO_FEATURES][LB_AUTO_HIDDEN];
  float bias[LB_AUTO_HIDDEN];
  float output[LB_AUTO_HIDDEN];
  float output_bias;
} LbAutoWeights;

/* One for each round. tools/training writes them, and points this elsewhere to try others. */
extern const LbAutoWeights *lb_auto_weights;
