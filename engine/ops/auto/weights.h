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

/* Each partition's are fitted to other scenes, so that the errors of a fit average out too. */
extern const LbAutoWeights lb_auto_fitted_0[LB_AUTO_ROUNDS], lb_auto_fitted_1[LB_AUTO_ROUNDS],
    lb_auto_fitted_2[LB_AUTO_ROUNDS];

/* Those, by partition. tools/training points it elsewhere to try others. */
extern const LbAutoWeights *lb_auto_weights[LB_AUTO_PARTITIONS];
