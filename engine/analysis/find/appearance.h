/* What the objects look like to the network. */
#pragma once

#include "analysis/find/pixel-classifier.h"
#include "analysis/find/views.h"

/* Nothing but floats. */
typedef struct
{
  float background[LB_VIEW_FEATURES];    /* the mean features of the image */
  float object[LB_VIEW_FEATURES];        /* those of the examples, less the background */
  float weights[LB_VIEW_FEATURES], bias; /* give about 1 in an object, and 0 outside */
} LbAppearance;

/* @samples are LbPixelSample on @space's grid, and @examples are LbRegions on the image's. */
gboolean lb_appearance_learn (LbAppearance *self, const LbViews *views, const LbScaleSpace *space,
                              const GArray *samples, const GPtrArray *examples, LbJob *job,
                              GError **error);
/* How far @features are those of an object's inside. */
float lb_appearance_inside (const LbAppearance *self, const float *features);
/* The cosine between @features and the examples', in channels @first to @end. */
float lb_appearance_similarity (const LbAppearance *self, const float *features, int first,
                                int end);
