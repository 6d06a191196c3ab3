/* Reads a safetensors file: the length of a JSON header, the header, and the tensors' bytes. */
#pragma once

#include "core/common.h"

#define LB_MAX_TENSOR_AXES 4

typedef struct _LbSafetensors LbSafetensors;

/* Axes past the last are 0. Those of length 1 count for nothing. */
typedef struct
{
  int axes[LB_MAX_TENSOR_AXES];
} LbTensorShape;

LbSafetensors *lb_safetensors_open (const char *path, GError **error);
void lb_safetensors_free (LbSafetensors *self);
/* The tensor as floats, for g_free(). Fails unless it has this shape and finite values. */
float *lb_safetensors_read (LbSafetensors *self, const char *name, LbTensorShape shape,
                            GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbSafetensors, lb_safetensors_free)
