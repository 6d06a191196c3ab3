/* There are thousands of cells and only a few tokens. So the cells' projections are applied to the
 * tokens instead, (c × W) · t being c · (t × W'), with a row for each token in each head. That
 * halves the work, and leaves a few large products in place of many small ones. */
#include "network/two-way.h"

#define NORM_EPSILON 1e-5f

typedef struct
{
  LbAttention among_tokens, to_cells, to_tokens;
  LbMlp mlp;
  LbNorm norms[4];
} Layer;

struct _LbTwoWay
{
  int heads, depth;
  Layer layers[LB_MAX_REPEATED_LAYERS];
  LbAttention last;
  LbNorm last_norm;
};

LbTwoWay *
lb_two_way_load (LbLoader *loader, const LbNetworkConfig *config)
{
  LbTwoWay *self = g_new0 (LbTwoWay, 1);
  int channels = config->channels, inner = config->cross_channels;
  self->heads = config->decoder_heads;
  self->depth = config->decoder_layers;
  for (int i = 0; i < self->depth; i++)
    {
      Layer *layer = &self->layers[i];
      lb_loader_enter (loader, "mask_decoder.transformer.layers.%d.", i);
      layer->among_tokens = lb_load_attention (loader, "self_attn", channels, channels, channels);
      layer->to_cells =
          lb_load_attention (loader, "cross_attn_token_to_image", channels, channels, inner);
      layer->to_tokens =
          lb_load_attention (loader, "cross_attn_image_to_token", channels, channels, inner);
      layer->mlp = lb_load_mlp (loader, "mlp", channels, config->decoder_mlp_channels, channels,
                                self->depth, ACTIVATION_RELU);
      lb_load_numbered_norms (loader, layer->norms, G_N_ELEMENTS (layer->norms), channels,
                              NORM_EPSILON);
    }
  lb_loader_enter (loader, "mask_decoder.transformer.");
  self->last = lb_load_attention (loader, "final_attn_token_to_image", channels, channels, inner);
  self->last_norm = lb_load_norm (loader, "layer_norm_final_attn", channels, NORM_EPSILON);
  return self;
}

typedef struct
{
  LbPass *pass;
  int count, heads;
} Batch;

static HeadParams
describe_heads (Batch batch, int tokens, int channels)
{
  return (HeadParams){ tokens / batch.count, batch.heads, channels / batch.heads };
}

static float
score_gain (Batch batch, const LbAttention *attention)
{
  return 1 / sqrtf ((float) attention->query.weights.columns / batch.heads);
}

static LbTensor *
project_and_spread (Batch batch, const LbLinear *linear, const LbTensor *tokens)
{
  g_autoptr (LbTensor) projected =
      lb_linear_apply (linear, batch.pass, lb_tensor_matrix (tokens), ACTIVATION_NONE);
  HeadParams params = describe_heads (batch, tokens->rows, projected->columns);
  LbTensor *spread = lb_pass_lend (batch.pass, tokens->rows * batch.heads, projected->columns);
  LB_LAUNCH_GLUE (batch.pass, "spread_heads", params, spread->columns, params.tokens,
                  batch.count * batch.heads, projected->buffer, spread->buffer);
  return spread;
}

static LbTensor *
pull_back (Batch batch, const LbLinear *linear, const LbTensor *spread)
{
  return lb_multiply (batch.pass, lb_tensor_matrix (spread), lb_matrix_transpose (linear->weights));
}

/* What the tokens that ask learn from @values, short of the output layer. The keys' bias moves all
 * the scores of a row alike, and the values' bias passes whole through weights that sum to 1. */
static LbTensor *
gather (Batch batch, const LbAttention *attention, const LbTensor *asking, const LbTensor *keys,
        const LbTensor *values)
{
  LbPass *pass = batch.pass;
  g_autoptr (LbTensor) spread = project_and_spread (batch, &attention->query, asking);
  lb_tensor_replace (&spread, pull_back (batch, &attention->key, spread));
  lb_tensor_replace (&spread, lb_attend (pass, lb_tensor_split (spread, batch.count),
                                         lb_tensor_split (keys, batch.count),
                                         lb_tensor_split (values, batch.count),
                                         score_gain (batch, attention)));
  lb_tensor_replace (&spread,
                     lb_multiply (pass, lb_tensor_matrix (spread), attention->value.weights));

  HeadParams params = describe_heads (batch, asking->rows, spread->columns);
  LbTensor *picked = lb_pass_lend (pass, asking->rows, spread->columns);
  LB_LAUNCH_GLUE (pass, "pick_heads", params, params.head_size, params.tokens,
                  batch.count * batch.heads, spread->buffer, attention->value.bias->buffer,
                  picked->buffer);
  return picked;
}

static void
attend_from_tokens (Batch batch, const LbAttention *attention, LbTensor *tokens,
                    const LbTensor *asking, const LbTensor *keys, const LbTensor *values)
{
  g_autoptr (LbTensor) learnt = gather (batch, attention, asking, keys, values);
  lb_linear_add (&attention->output, batch.pass, learnt, tokens);
}

static void
attend_from_cells (Batch batch, const LbAttention *attention, LbTensor *cells,
                   const LbTensor *asking, const LbTensor *keys, const LbTensor *values)
{
  LbPass *pass = batch.pass;
  g_autoptr (LbTensor) spread = project_and_spread (batch, &attention->key, keys);
  g_autoptr (LbTensor) offsets =
      lb_multiply (pass, lb_tensor_matrix (spread),
                   lb_matrix_transpose (lb_tensor_matrix (attention->query.bias)));
  lb_tensor_replace (&spread, pull_back (batch, &attention->query, spread));
  g_autoptr (LbTensor) scores =
      lb_multiply (pass, lb_tensor_split (spread, batch.count),
                   lb_matrix_transpose (lb_tensor_split (asking, batch.count)));

  ColumnSoftmaxParams params = { scores->columns, keys->rows / batch.count,
                                 score_gain (batch, attention) };
  int width = LB_CEIL_DIV (scores->columns, lb_pass_is_on_host (pass) ? COLUMN_TASK : 1);
  LB_LAUNCH_GLUE (pass, "softmax_columns", params, width, batch.count * batch.heads, 1,
                  offsets->buffer, scores->buffer);

  lb_tensor_replace (&spread, project_and_spread (batch, &attention->value, values));
  lb_tensor_replace (&spread,
                     lb_multiply (pass, lb_tensor_matrix (spread), attention->output.weights));
  lb_pass_multiply (pass,
                    (LbProduct){ lb_tensor_split (cells, batch.count),
                                 lb_matrix_transpose (lb_tensor_split (scores, batch.count)),
                                 lb_tensor_split (spread, batch.count), .accumulates = TRUE });
  lb_add_to (pass, cells, attention->output.bias, 1, ACTIVATION_NONE);
}

static void
normalize (const LbNorm *norm, LbPass *pass, LbTensor **tensor)
{
  lb_tensor_replace (tensor, lb_norm_apply (norm, pass, *tensor, ACTIVATION_NONE));
}

/* Queries and keys are told again where they lie before each attention, and values are not. */
LbTensor *
lb_two_way_run (const LbTwoWay *self, LbPass *pass, const LbTensor *prompts, LbTensor **cells,
                const LbTensor *places, int count)
{
  Batch batch = { pass, count, self->heads };
  const LbAttention *first = &self->layers[0].among_tokens;
  LbTensor *tokens = gather (batch, first, prompts, prompts, prompts);
  lb_tensor_replace (
      &tokens, lb_linear_apply (&first->output, pass, lb_tensor_matrix (tokens), ACTIVATION_NONE));
  g_autoptr (LbTensor) placed_tokens = NULL;
  g_autoptr (LbTensor) placed_cells = lb_add (pass, *cells, 1, places, 1);
  for (const Layer *layer = self->layers; layer < self->layers + self->depth; layer++)
    {
      if (layer > self->layers)
        attend_from_tokens (batch, &layer->among_tokens, tokens, placed_tokens, placed_tokens,
                            tokens);
      normalize (&layer->norms[0], pass, &tokens);

      lb_tensor_replace (&placed_tokens, lb_add (pass, tokens, 1, prompts, 1));
      attend_from_tokens (batch, &layer->to_cells, tokens, placed_tokens, placed_cells, *cells);
      normalize (&layer->norms[1], pass, &tokens);
      lb_mlp_add (&layer->mlp, pass, tokens, tokens);
      normalize (&layer->norms[2], pass, &tokens);

      lb_tensor_replace (&placed_tokens, lb_add (pass, tokens, 1, prompts, 1));
      attend_from_cells (batch, &layer->to_tokens, *cells, placed_cells, placed_tokens, tokens);
      g_clear_pointer (&placed_cells, lb_tensor_free);
      normalize (&layer->norms[3], pass, cells);
      placed_cells = lb_add (pass, *cells, 1, places, 1);
    }
  attend_from_tokens (batch, &self->last, tokens, placed_tokens, placed_cells, *cells);
  normalize (&self->last_norm, pass, &tokens);
  return tokens;
}
