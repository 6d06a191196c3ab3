/* Brings layers from a safetensors file on to a device, in the layouts that layers.h wants.
 * After a failure each call gives zeros or NULL, so load freely and check once. */
#pragma once

#include "network/layers.h"
#include "network/safetensors.h"

typedef struct
{
  LbSafetensors *file;
  LbPass *pass;
  GPtrArray *tensors; /* which owns all that is loaded */
  char prefix[96];    /* of the names that follow */
  GError *error;
} LbLoader;

void lb_loader_enter (LbLoader *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* The tensor NAME + @suffix, on the host, for g_free(). */
float *lb_loader_read (LbLoader *self, const char *name, const char *suffix, LbTensorShape shape);
/* Frees @values, and gives them as [outer][columns][rows] rather than [outer][rows][columns]. */
float *lb_loader_swap_axes (LbLoader *self, float *values, int outer, int rows, int columns);
/* Frees @weights, which have a row for each output, and @bias. */
LbLinear lb_loader_keep_linear (LbLoader *self, float *weights, float *bias, int inputs,
                                int outputs);

const LbTensor *lb_load_rows (LbLoader *self, const char *name, int rows, int columns);
/* A tensor stored as [channel][y][x], with a row for each cell. */
const LbTensor *lb_load_grid (LbLoader *self, const char *name, int channels, int height,
                              int width);
LbLinear lb_load_linear (LbLoader *self, const char *name, int inputs, int outputs);
LbNorm lb_load_norm (LbLoader *self, const char *name, int channels, float epsilon);
/* From layer_norm1 on. */
void lb_load_numbered_norms (LbLoader *self, LbNorm *norms, int count, int channels, float epsilon);
LbMlp lb_load_mlp (LbLoader *self, const char *name, int inputs, int hidden, int outputs, int depth,
                   int activation);
/* @geometry has all but its weights. */
LbConvolution lb_load_convolution (LbLoader *self, const char *name, int inputs, int outputs,
                                   LbConvolution geometry);
LbAttention lb_load_attention (LbLoader *self, const char *name, int channels, int key_channels,
                               int inner_channels);
