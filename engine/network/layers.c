#include "network/layers.h"

/* Attention holds this many scores at once for each token of the pass's budget. */
#define SCORES_PER_TOKEN 512
#define LEAST_QUERIES 128
#define COLUMNS_PER_THREAD 12

LbTensor *
lb_multiply (LbPass *pass, LbMatrix left, LbMatrix right)
{
  int count = MAX (left.count, right.count);
  LbTensor *result = lb_pass_lend (pass, count * left.rows, right.columns);
  lb_pass_multiply (pass, (LbProduct){ lb_tensor_split (result, count), left, right });
  return result;
}

void
lb_add_to (LbPass *pass, LbTensor *values, const LbTensor *addend, float gain, int activation)
{
  static const char *const kernels[] = { [ACTIVATION_NONE] = "add_to",
                                         [ACTIVATION_RELU] = "add_to_relu",
                                         [ACTIVATION_GELU] = "add_to_gelu",
                                         [ACTIVATION_SIGMOID] = "add_to_sigmoid" };
  g_assert (values->columns == addend->columns);
  AddParams params = { values->columns, addend->rows, gain };
  LB_LAUNCH_GLUE (pass, kernels[activation], params, values->columns, values->rows, 1,
                  addend->buffer, values->buffer);
}

LbTensor *
lb_add (LbPass *pass, const LbTensor *first, int repeats, const LbTensor *second, float gain)
{
  g_assert (first->columns == second->columns);
  LbTensor *sum = lb_pass_lend (pass, repeats * first->rows, first->columns);
  SumParams params = { first->rows, first->columns, second->rows, gain };
  LB_LAUNCH_GLUE (pass, "add", params, first->columns, first->rows, repeats, first->buffer,
                  second->buffer, sum->buffer);
  return sum;
}

LbTensor *
lb_stretch (LbPass *pass, const LbTensor *picture, StretchParams params)
{
  LbTensor *stretched = lb_pass_lend (pass, params.width * params.height, params.channels);
  LB_LAUNCH_GLUE (pass, "stretch", params, params.width, params.height, 1, picture->buffer,
                  stretched->buffer);
  return stretched;
}

static void
launch_on_rows (LbPass *pass, LbLaunch launch, const LbTensor *shape, float amount, int activation)
{
  RowParams params = { shape->rows, shape->columns, 0, amount, activation };
  if (lb_pass_is_on_host (pass))
    params.rows_each = LB_CEIL_DIV (ROW_TASK, shape->columns);
  else
    {
      int threads = 1;
      while (threads < ROW_GROUP && threads * COLUMNS_PER_THREAD < shape->columns)
        threads *= 2;
      params.rows_each = ROW_GROUP / threads;
      launch.group_size = ROW_GROUP;
    }
  launch.extent = (LbExtent){ LB_CEIL_DIV (shape->rows, params.rows_each), 1, 1 };
  launch.params = &params;
  launch.params_size = sizeof params;
  lb_pass_launch (pass, &launch);
}

/* Replaces each row with the softmax of @gain times it. */
static void
softmax (LbPass *pass, LbTensor *scores, float gain)
{
  launch_on_rows (pass, (LbLaunch){ "network", "softmax_rows", .buffers = { scores->buffer } },
                  scores, gain, ACTIVATION_NONE);
}

LbTensor *
lb_attend (LbPass *pass, LbMatrix queries, LbMatrix keys, LbMatrix values, float gain)
{
  LbTensor *output = lb_pass_lend (pass, queries.count * queries.rows, values.columns);
  int most = MAX (lb_pass_get_token_budget (pass) * SCORES_PER_TOKEN / keys.rows, LEAST_QUERIES);
  int together = MAX (most / queries.rows, 1);
  for (int first = 0; first < queries.count; first += together)
    for (int row = 0; row < queries.rows; row += most)
      {
        int count = MIN (together, queries.count - first), rows = MIN (most, queries.rows - row);
        LbMatrix asking = lb_matrix_select (queries, first, count);
        LbMatrix result = lb_matrix_select (lb_tensor_split (output, queries.count), first, count);
        g_autoptr (LbTensor) scores =
            lb_multiply (pass, lb_matrix_crop (asking, row, 0, rows, queries.columns),
                         lb_matrix_transpose (lb_matrix_select (keys, first, count)));
        softmax (pass, scores, gain);
        lb_pass_multiply (pass, (LbProduct){ lb_matrix_crop (result, row, 0, rows, values.columns),
                                             lb_tensor_split (scores, count),
                                             lb_matrix_select (values, first, count) });
      }
  return output;
}

LbTensor *
lb_linear_apply (const LbLinear *self, LbPass *pass, LbMatrix input, int activation)
{
  LbTensor *output = lb_multiply (pass, input, self->weights);
  lb_add_to (pass, output, self->bias, 1, activation);
  return output;
}

void
lb_linear_add (const LbLinear *self, LbPass *pass, const LbTensor *input, LbTensor *sum)
{
  lb_pass_multiply (pass, (LbProduct){ lb_tensor_matrix (sum), lb_tensor_matrix (input),
                                       self->weights, .accumulates = TRUE });
  lb_add_to (pass, sum, self->bias, 1, ACTIVATION_NONE);
}

LbTensor *
lb_norm_apply (const LbNorm *self, LbPass *pass, const LbTensor *input, int activation)
{
  LbTensor *output = lb_pass_lend (pass, input->rows, input->columns);
  LbLaunch launch = { "network", "normalize_rows",
                      .buffers = { input->buffer, self->gain->buffer, self->bias->buffer,
                                   output->buffer } };
  launch_on_rows (pass, launch, input, self->epsilon, activation);
  return output;
}

/* All the layers but the last. */
static LbTensor *
apply_hidden (const LbMlp *self, LbPass *pass, LbMatrix input)
{
  LbTensor *hidden = lb_linear_apply (&self->layers[0], pass, input, self->activation);
  for (int i = 1; i < self->depth - 1; i++)
    lb_tensor_replace (&hidden, lb_linear_apply (&self->layers[i], pass, lb_tensor_matrix (hidden),
                                                 self->activation));
  return hidden;
}

LbTensor *
lb_mlp_apply (const LbMlp *self, LbPass *pass, LbMatrix input, int last_activation)
{
  g_autoptr (LbTensor) hidden = apply_hidden (self, pass, input);
  return lb_linear_apply (&self->layers[self->depth - 1], pass, lb_tensor_matrix (hidden),
                          last_activation);
}

void
lb_mlp_add (const LbMlp *self, LbPass *pass, const LbTensor *input, LbTensor *sum)
{
  g_autoptr (LbTensor) hidden = apply_hidden (self, pass, lb_tensor_matrix (input));
  lb_linear_add (&self->layers[self->depth - 1], pass, hidden, sum);
}

LbTensor *
lb_convolution_apply (const LbConvolution *self, LbPass *pass, const LbTensor *grid, int side)
{
  PatchParams params = { side,       side / self->stride, grid->columns,
                         self->size, self->stride,        self->padding };
  int line = self->size * grid->columns;
  g_autoptr (LbTensor) patches = lb_pass_lend (pass, params.side * params.side, self->size * line);
  LB_LAUNCH_GLUE (pass, "gather_patches", params, line, params.side * self->size, params.side,
                  grid->buffer, patches->buffer);
  return lb_linear_apply (&self->linear, pass, lb_tensor_matrix (patches), ACTIVATION_NONE);
}
