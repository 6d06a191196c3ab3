/* What the automatic model's kernels share with the host. */
#pragma once

#define AUTO_COLORS 4

/* Samples are first rounded to whole levels, so that scaled or shifted values give the same. */
typedef struct
{
  float low, low_rest; /* their sum is the value of level 0 */
  float levels_per_unit;
  float lowest_level, highest_level; /* others are clipped to these */
  float mean_level;
  float mix[AUTO_COLORS]; /* what a level adds to each plane of colour */
} AutoChannel;

#define AUTO_LEVELS 2039.0f
/* An odd place to round at, which no ordinary value falls on. */
#define AUTO_ROUNDING 0.4637f

/* How strongly the level set holds together. Above 1 it keeps a sharp front. */
#define AUTO_COHESION 1.6f
/* Close to tanh for @v from -3 to 3, where it reaches -1 and 1 exactly. */
#define AUTO_SATURATE(v) ((v) * (27.0f + (v) * (v)) / (27.0f + 9.0f * (v) * (v)))

/* LbSampleType, which kernels cannot include. */
enum
{
  AUTO_UINT8,
  AUTO_INT8,
  AUTO_UINT16,
  AUTO_INT16,
  AUTO_UINT32,
  AUTO_INT32,
  AUTO_FLOAT32,
  AUTO_FLOAT64
};

typedef struct
{
  int size[3];   /* of the cells written */
  int first[3];  /* the cell that item 0 writes */
  int factor[3]; /* pixels to a cell */
  int origin[3]; /* where item 0 starts in the samples */
  int end[3];    /* where the samples to read end */
  int row, rows; /* the layout of the samples, in pixels */
  int channels, type;
} AutoGatherParams;

typedef struct
{
  int size[3];
  float pitch[3];
  float amount; /* each kernel says of what */
} AutoGridParams;

/* A superpixel, as the kernels see it. */
typedef struct
{
  float color[AUTO_COLORS];
  float position[3];
  float sharpness;       /* the inverse square of its reach in space... */
  float color_sharpness; /* ...and in colour */
  float score;           /* from -1, background, to 1 */
  unsigned int label;
  int first_edge, last_edge; /* none where its neighbours all agree with it */
} AutoNode;

/* The edge near a superpixel: the side of a colour is its product with the axis, less the middle.
 */
typedef struct
{
  float axis[AUTO_COLORS];
  float middle;
  float contrast, variance;
} AutoEdge;

typedef struct
{
  int size[3];
  int coarse[3];
  float origin[3], scale[3]; /* item i lies at origin + i * scale among the coarse cells */
  float prior_gain, edge_gain;
  float hint_gain; /* 0 where there are no hints to read */
  float noise;     /* its variance */
} AutoForceParams;
