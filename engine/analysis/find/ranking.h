/* How much a region looks like a whole object of the wanted kind. */
#pragma once

#include "analysis/find/profile.h"
#include "analysis/find/rankers.h"

#define LB_MAX_REJECTED 8

/* What is wanted, and what is not. Nothing but floats. */
typedef struct
{
  LbProfile typical, spread;
  float has_holes;
  float n_rejected;
  LbProfile rejected[LB_MAX_REJECTED];
} LbReference;

typedef struct
{
  const LbRankers *rankers;
  const LbScaleSpace *space;
  const LbReference *reference; /* NULL where there are no examples */
  float *inside, *outline;      /* the pixel classifier's planes, where there are examples */
  LbPixelFeatures *features;
  LbPixelFeatures mean; /* of the whole image */
} LbRanking;

/* @classifier and @reference are both given, or both NULL. */
LbRanking *lb_ranking_new (const LbRankers *rankers, const LbScaleSpace *space,
                           const float *classifier, const LbReference *reference, LbJob *job,
                           GError **error);
void lb_ranking_free (LbRanking *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbRanking, lb_ranking_free)

/* The log odds. */
float lb_ranking_rate (const LbRanking *self, const LbRegion *region, const LbProfile *profile);
/* What to take from the log odds, for faults too rare for the rankers to have learnt. */
float lb_reference_penalty (const LbReference *self, const LbProfile *profile);

/* 1 for a region that is brighter than its surroundings, or else -1. */
static inline float
lb_profile_polarity (const LbProfile *self)
{
  return self->step[LB_PIXEL_BRIGHTNESS] >= 0 ? 1 : -1;
}
