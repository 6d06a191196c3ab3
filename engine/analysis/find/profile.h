/* A region in a few dozen numbers: its shape, and how some cues run from its inside across its
 * outline. They mean the same in a flat image and in a volume. */
#pragma once

#include "analysis/find/scale-space.h"

enum
{
  LB_CUE_BRIGHTNESS,
  LB_CUE_RED,
  LB_CUE_YELLOW,
  LB_CUE_SLOPE, /* its root */
  LB_CUE_GRAIN, /* the root of the finest detail */
  LB_CUE_BLOB,  /* brightness against the surroundings' */
  LB_CUE_INSIDE,
  LB_CUE_OUTLINE,
  LB_N_CUES,
};

typedef float LbCues __attribute__ ((vector_size (LB_N_CUES * sizeof (float)), aligned (4)));

/* Nothing but floats. */
typedef struct
{
  LbCues mean, spread;         /* over the region */
  LbCues inner, edge, outer;   /* a little inside the outline, on it and a little outside */
  LbCues edge_spread;          /* along the outline */
  LbCues step, absolute_step;  /* inwards across it */
  float size;                  /* the logarithm of the diameter, against the typical one */
  float roughness, elongation; /* 0 for a ball */
  float irregularity;          /* 0 for an ellipsoid */
  float border;                /* the share of the outline that is the image's border */
} LbProfile;

#define LB_PROFILE_SIZE (sizeof (LbProfile) / sizeof (float))

/* The cues of each pixel. The two planes of probabilities may be NULL. */
LbCues *lb_cues_new (const LbScaleSpace *space, const float *inside, const float *outline,
                     GError **error);
/* @scratch is a plane of zeros, and is left so. */
LbProfile lb_profile_measure (const LbRegion *region, const LbScaleSpace *space, const LbCues *cues,
                              guint8 *scratch);
