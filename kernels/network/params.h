/* The glue between the network's matrix products. A tensor is rows of floats without gaps: one row
 * for each token, in reading order where the tokens form a grid, and one column for each channel.
 */
#pragma once

#define ACTIVATION_NONE 0
#define ACTIVATION_RELU 1
#define ACTIVATION_GELU 2
#define ACTIVATION_SIGMOID 3

/* The threads of a group that works on whole rows, and the floats in such a task on the CPU. */
#define ROW_GROUP 256
#define ROW_TASK 16384
/* The columns in a task that works down them. */
#define COLUMN_TASK 256

typedef struct
{
  int from_width, from_height, width, height, channels;
  float low, high; /* the source is clamped to these, and NaN becomes the first */
  float mean[3], gain[3];
} StretchParams;

typedef struct
{
  int from_side, side, channels;
  int size, stride, padding;
} PatchParams;

typedef struct
{
  int side, channels;
  int coarse_width, coarse_height, tile_side;
} PositionParams;

/* Row y takes row y % period of the addend. */
typedef struct
{
  int columns, period;
  float gain;
} AddParams;

typedef struct
{
  int rows; /* of the first term */
  int columns, period;
  float gain;
} SumParams;

typedef struct
{
  int rows, columns;
  int rows_each; /* in a group or task */
  float amount;  /* a normalisation's epsilon, or the gain before a softmax */
  int activation;
} RowParams;

/* A grid of tokens, cut into windows that may overhang it. */
typedef struct
{
  int width, height;
  int window_width, window_height, windows_across;
  int heads, head_size;
  int columns, first_column; /* of the grid's tensor; and where the first head starts */
  int is_pooled;             /* each token in a window is the greatest of 2 × 2 in the grid */
} WindowParams;

typedef struct
{
  int side; /* where there are two grids, of the coarser */
  int channels;
} GridParams;

typedef struct
{
  int tokens, heads, head_size;
} HeadParams;

typedef struct
{
  int columns, tokens;
  float gain;
} ColumnSoftmaxParams;

typedef struct
{
  int has_logits; /* rather than 0 and 1 */
  float gain, offset;
} MaskParams;
