/* Which pixels lie inside an object, and which on its outline: learnt anew from each image. */
#pragma once

#include "analysis/find/perceptron.h"
#include "analysis/find/scale-space.h"

#define LB_PIXEL_FEATURES 24
#define LB_PIXEL_CLASSIFIER_SIZE LB_PERCEPTRON_SIZE (LB_PIXEL_FEATURES, 2)

/* LbRegions on the working grid. */
typedef struct
{
  GPtrArray *examples; /* at least one */
  GPtrArray *guesses;  /* proposals that are sure enough to learn from */
  GPtrArray *rejected;
} LbTeachers;

typedef struct
{
  int x, y, z;
  float inside, outline; /* 0 or 1 */
  float weight;
} LbPixelSample;

/* A GArray of some thousand LbPixelSample: from the teachers, round them, and from anywhere. */
GArray *lb_teachers_sample (const LbTeachers *self, const LbScaleSpace *space, GError **error);

void lb_pixel_classifier_train (float *weights, const LbScaleSpace *space, const GArray *samples);
/* Fills two planes with probabilities, unless @job is cancelled. */
void lb_pixel_classifier_run (const float *weights, const LbScaleSpace *space, float *inside,
                              float *outline, LbJob *job);
