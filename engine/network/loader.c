#include "network/loader.h"

#include "core/memory.h"

/* The side of the squares that are transposed within the cache. */
#define SWAP_BLOCK 16

void
lb_loader_enter (LbLoader *self, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_vsnprintf (self->prefix, sizeof self->prefix, format, arguments);
  va_end (arguments);
}

float *
lb_loader_read (LbLoader *self, const char *name, const char *suffix, LbTensorShape shape)
{
  g_autofree char *whole = g_strconcat (self->prefix, name, suffix, NULL);
  return self->error ? NULL : lb_safetensors_read (self->file, whole, shape, &self->error);
}

static void
transpose (const float *from, float *to, gsize rows, gsize columns)
{
  for (gsize left = 0; left < columns; left += SWAP_BLOCK)
    for (gsize top = 0; top < rows; top += SWAP_BLOCK)
      for (gsize column = left; column < MIN (left + SWAP_BLOCK, columns); column++)
        for (gsize row = top; row < MIN (top + SWAP_BLOCK, rows); row++)
          to[column * rows + row] = from[row * columns + column];
}

float *
lb_loader_swap_axes (LbLoader *self, float *values, int outer, int rows, int columns)
{
  gsize each = (gsize) rows * columns;
  float *swapped = self->error ? NULL : lb_try_new (float, outer *each, &self->error);
  for (int i = 0; swapped != NULL && i < outer; i++)
    transpose (values + i * each, swapped + i * each, rows, columns);
  g_free (values);
  return swapped;
}

static const LbTensor *
keep (LbLoader *self, const float *values, int rows, int columns)
{
  if (self->error != NULL)
    return NULL;
  LbTensor *tensor = lb_pass_write (self->pass, lb_pass_give (self->pass, rows, columns), values);
  g_ptr_array_add (self->tensors, tensor);
  return tensor;
}

static const LbTensor *
keep_and_free (LbLoader *self, float *values, int rows, int columns)
{
  const LbTensor *tensor = keep (self, values, rows, columns);
  g_free (values);
  return tensor;
}

LbLinear
lb_loader_keep_linear (LbLoader *self, float *weights, float *bias, int inputs, int outputs)
{
  /* Whichever way round the device multiplies faster. */
  gboolean by_input = lb_pass_is_on_host (self->pass);
  const LbTensor *kept =
      by_input ? keep_and_free (self, lb_loader_swap_axes (self, weights, 1, outputs, inputs),
                                inputs, outputs)
               : keep_and_free (self, weights, outputs, inputs);
  LbLinear linear = { .bias = keep_and_free (self, bias, 1, outputs) };
  if (kept != NULL)
    linear.weights =
        by_input ? lb_tensor_matrix (kept) : lb_matrix_transpose (lb_tensor_matrix (kept));
  return linear;
}

const LbTensor *
lb_load_rows (LbLoader *self, const char *name, int rows, int columns)
{
  return keep_and_free (self, lb_loader_read (self, name, "", (LbTensorShape){ { rows, columns } }),
                        rows, columns);
}

const LbTensor *
lb_load_grid (LbLoader *self, const char *name, int channels, int height, int width)
{
  float *values = lb_loader_read (self, name, "", (LbTensorShape){ { channels, height, width } });
  return keep_and_free (self, lb_loader_swap_axes (self, values, 1, channels, height * width),
                        height * width, channels);
}

LbLinear
lb_load_linear (LbLoader *self, const char *name, int inputs, int outputs)
{
  float *weights = lb_loader_read (self, name, ".weight", (LbTensorShape){ { outputs, inputs } });
  float *bias = lb_loader_read (self, name, ".bias", (LbTensorShape){ { outputs } });
  return lb_loader_keep_linear (self, weights, bias, inputs, outputs);
}

LbNorm
lb_load_norm (LbLoader *self, const char *name, int channels, float epsilon)
{
  LbTensorShape shape = { { channels } };
  LbNorm norm = { .epsilon = epsilon };
  norm.gain = keep_and_free (self, lb_loader_read (self, name, ".weight", shape), 1, channels);
  norm.bias = keep_and_free (self, lb_loader_read (self, name, ".bias", shape), 1, channels);
  return norm;
}

void
lb_load_numbered_norms (LbLoader *self, LbNorm *norms, int count, int channels, float epsilon)
{
  for (int i = 0; i < count; i++)
    {
      g_autofree char *name = g_strdup_printf ("layer_norm%d", i + 1);
      norms[i] = lb_load_norm (self, name, channels, epsilon);
    }
}

LbMlp
lb_load_mlp (LbLoader *self, const char *name, int inputs, int hidden, int outputs, int depth,
             int activation)
{
  g_assert (depth >= 2 && depth <= LB_MAX_MLP_DEPTH);
  LbMlp mlp = { .depth = depth, .activation = activation };
  for (int i = 0; i < depth; i++)
    {
      gboolean is_last = i == depth - 1;
      g_autofree char *layer = i == 0    ? g_strconcat (name, ".proj_in", NULL)
                               : is_last ? g_strconcat (name, ".proj_out", NULL)
                                         : g_strdup_printf ("%s.layers.%d", name, i - 1);
      mlp.layers[i] =
          lb_load_linear (self, layer, i == 0 ? inputs : hidden, is_last ? outputs : hidden);
    }
  return mlp;
}

LbConvolution
lb_load_convolution (LbLoader *self, const char *name, int inputs, int outputs,
                     LbConvolution geometry)
{
  int size = geometry.size;
  float *weights =
      lb_loader_read (self, name, ".weight", (LbTensorShape){ { outputs, inputs, size, size } });
  float *bias = lb_loader_read (self, name, ".bias", (LbTensorShape){ { outputs } });
  weights = lb_loader_swap_axes (self, weights, outputs, inputs, size * size);
  geometry.linear = lb_loader_keep_linear (self, weights, bias, inputs * size * size, outputs);
  return geometry;
}

static LbLinear
load_part (LbLoader *self, const char *name, const char *part, int inputs, int outputs)
{
  g_autofree char *whole = g_strconcat (name, part, NULL);
  return lb_load_linear (self, whole, inputs, outputs);
}

LbAttention
lb_load_attention (LbLoader *self, const char *name, int channels, int key_channels,
                   int inner_channels)
{
  LbAttention attention;
  attention.query = load_part (self, name, ".q_proj", channels, inner_channels);
  attention.key = load_part (self, name, ".k_proj", key_channels, inner_channels);
  attention.value = load_part (self, name, ".v_proj", key_channels, inner_channels);
  attention.output = load_part (self, name, ".o_proj", inner_channels, channels);
  return attention;
}
