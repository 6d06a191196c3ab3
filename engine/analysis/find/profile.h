/* A region in a few dozen numbers: its shape, and how some features run from its inside across its
 * outline. They mean the same in a flat image and in a volume. */
#pragma once

#include "analysis/find/scale-space.h"

enum
{
  LB_PIXEL_BRIGHTNESS,
  LB_PIXEL_RED,
  LB_PIXEL_YELLOW,
  LB_PIXEL_SLOPE, /* its root */
  LB_PIXEL_GRAIN, /* the root of the finest detail */
  LB_PIXEL_BLOB,  /* brightness against the surroundings' */
  LB_PIXEL_INSIDE,
  LB_PIXEL_OUTLINE,
  LB_N_PIXEL_FEATURES,
};

typedef float LbPixelFeatures
    __attribute__ ((vector_size (LB_N_PIXEL_FEATURES * sizeof (float)), aligned (4)));

/* Nothing but floats. */
typedef struct
{
  LbPixelFeatures mean, spread;        /* over the region */
  LbPixelFeatures inner, edge, outer;  /* a little inside the outline, on it and a little outside */
  LbPixelFeatures edge_spread;         /* along the outline */
  LbPixelFeatures step, absolute_step; /* inwards across it */
  float size;                          /* the logarithm of the diameter, against the typical one */
  float roughness, elongation;         /* 0 for a ball */
  float irregularity;                  /* 0 for an ellipsoid */
  float border;                        /* the share of the outline that is the image's border */
} LbProfile;

#define LB_PROFILE_SIZE (sizeof (LbProfile) / sizeof (float))

/* The features of each pixel. The two planes of probabilities may be NULL. */
LbPixelFeatures *lb_pixel_features_new (const LbScaleSpace *space, const float *inside,
                                        const float *outline, GError **error);
/* @scratch is a plane of zeros, and is left so. */
LbProfile lb_profile_measure (const LbRegion *region, const LbScaleSpace *space,
                              const LbPixelFeatures *features, guint8 *scratch);
