/* The perceptrons that say how likely a region is to be one whole object. They are fitted once, by
 * tests/bench/fit_find.py; their inputs are relative, so that they suit any kind of object. */
#pragma once

#include "analysis/find/perceptron.h"
#include "analysis/region.h"

typedef enum
{
  LB_RANKER_SURVEY,  /* with no examples */
  LB_RANKER_PLAIN,   /* against examples */
  LB_RANKER_NETWORK, /* with what the network adds to that */
  LB_N_RANKERS,
} LbRanker;

#define LB_RANKER_INPUTS 49
#define LB_NETWORK_RANKER_INPUTS 16

typedef struct _LbRankers
{
  float weights[LB_N_RANKERS][LB_PERCEPTRON_SIZE (LB_RANKER_INPUTS, 1)];
  /* Is told, on any thread, of each @region that is ranked on a grid of @extent. May be NULL. */
  void (*observe) (LbRanker ranker, const LbRegion *region, LbExtent extent, const float *inputs);
} LbRankers;

extern const LbRankers lb_fitted_rankers;

static inline float
lb_rankers_run (const LbRankers *self, LbRanker ranker, const LbRegion *region, LbExtent extent,
                const float *inputs)
{
  float logit;
  int count = ranker == LB_RANKER_NETWORK ? LB_NETWORK_RANKER_INPUTS : LB_RANKER_INPUTS;
  lb_perceptron_run (self->weights[ranker], count, 1, inputs, &logit);
  if (self->observe != NULL)
    self->observe (ranker, region, extent, inputs);
  return isfinite (logit) ? logit : -100;
}
