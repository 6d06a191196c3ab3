/* The kinds of layer that the network is built of. Tensors that they return are lent by the pass.
 */
#pragma once

#include "network/params.h"
#include "network/pass.h"

#define LB_MAX_MLP_DEPTH 4

#define LB_LAUNCH_GLUE(pass, kernel, params, width, height, depth, ...)                            \
  lb_pass_launch (pass, &(LbLaunch){ "network",                                                    \
                                     kernel,                                                       \
                                     { width, height, depth },                                     \
                                     .buffers = { __VA_ARGS__ },                                   \
                                     LB_PARAMS (params) })

typedef struct
{
  LbMatrix weights; /* a row for each input, and a column for each output */
  const LbTensor *bias;
} LbLinear;

typedef struct
{
  const LbTensor *gain, *bias;
  float epsilon;
} LbNorm;

typedef struct
{
  LbLinear layers[LB_MAX_MLP_DEPTH];
  int depth, activation;
} LbMlp;

typedef struct
{
  LbLinear linear; /* of a patch, as [y][x][channel] */
  int size, stride, padding;
} LbConvolution;

typedef struct
{
  LbLinear query, key, value, output;
} LbAttention;

/* The products, one under another. */
LbTensor *lb_multiply (LbPass *pass, LbMatrix left, LbMatrix right);
/* Adds @gain times @addend, whose rows repeat where it has fewer, and then activates. */
void lb_add_to (LbPass *pass, LbTensor *values, const LbTensor *addend, float gain, int activation);
/* The same, to @repeats copies of @first. */
LbTensor *lb_add (LbPass *pass, const LbTensor *first, int repeats, const LbTensor *second,
                  float gain);
/* Resamples a picture of @params' sizes, with a row for each pixel. */
LbTensor *lb_stretch (LbPass *pass, const LbTensor *picture, StretchParams params);
/* softmax (@gain × queries × keys') × values, for each matrix of @queries. */
LbTensor *lb_attend (LbPass *pass, LbMatrix queries, LbMatrix keys, LbMatrix values, float gain);

LbTensor *lb_linear_apply (const LbLinear *self, LbPass *pass, LbMatrix input, int activation);
/* Adds the layer's output to @sum. */
void lb_linear_add (const LbLinear *self, LbPass *pass, const LbTensor *input, LbTensor *sum);
/* @activation is ACTIVATION_NONE or ACTIVATION_GELU. */
LbTensor *lb_norm_apply (const LbNorm *self, LbPass *pass, const LbTensor *input, int activation);
LbTensor *lb_mlp_apply (const LbMlp *self, LbPass *pass, LbMatrix input, int last_activation);
void lb_mlp_add (const LbMlp *self, LbPass *pass, const LbTensor *input, LbTensor *sum);
/* On a square grid of @side. */
LbTensor *lb_convolution_apply (const LbConvolution *self, LbPass *pass, const LbTensor *grid,
                                int side);
