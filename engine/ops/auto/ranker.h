/* Rates a subject's candidates against each other. */
#pragma once

#include "ops/auto/candidate.h"

#define LB_AUTO_RANKER_HIDDEN 24

/* A weighted sum of the traits, and a perceptron that corrects it. */
typedef struct
{
  float direct[LB_N_TRAITS];
  float input[LB_N_TRAITS][LB_AUTO_RANKER_HIDDEN];
  float bias[LB_AUTO_RANKER_HIDDEN];
  float output[LB_AUTO_RANKER_HIDDEN];
} LbAutoRanker;

/* For strokes and boxes, and then for dabs. */
extern const LbAutoRanker lb_auto_rankers[2];

/* Sets their ratings, and sorts them, the best first. */
void lb_auto_rank (GArray *candidates, const LbAutoSubject *subject, gboolean is_in_crowd);
