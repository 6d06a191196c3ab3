#include "network/decoder.h"

#include "core/memory.h"
#include "network/prompt-encoder.h"
#include "network/two-way.h"

#define HEAD_DEPTH 3
#define MAX_BATCH 32
#define MAX_KNOWN_GRIDS 4

struct _LbDecoder
{
  LbPromptEncoder *prompt_encoder;
  LbTwoWay *two_way;
  const LbTensor *no_memory;
  LbLinear doublings[2];
  LbNorm doubling_norm;
  LbLinear mask_heads[HEAD_DEPTH]; /* the same layer of all four, side by side */
  LbMlp iou_head, object_head;
  GHashTable *places; /* a grid's side → where its cells lie */
};

/* A transposed convolution of 2 × 2, as a layer from one token to four. Its bias is for two. */
static LbLinear
load_doubling (LbLoader *loader, const char *name, int inputs, int outputs)
{
  float *weights =
      lb_loader_read (loader, name, ".weight", (LbTensorShape){ { inputs, outputs, 2, 2 } });
  weights = lb_loader_swap_axes (loader, weights, inputs, outputs, 4);
  weights = lb_loader_swap_axes (loader, weights, 1, inputs, 4 * outputs);
  g_autofree float *bias = lb_loader_read (loader, name, ".bias", (LbTensorShape){ { outputs } });
  float *repeated = g_new (float, 4 * outputs);
  for (int i = 0; bias != NULL && i < 4 * outputs; i++)
    repeated[i] = bias[i % outputs];
  return lb_loader_keep_linear (loader, weights, repeated, inputs, 4 * outputs);
}

static LbLinear
load_mask_heads (LbLoader *loader, const char *layer, int inputs, int outputs)
{
  gsize each = (gsize) inputs * outputs;
  float *weights =
      loader->error ? NULL : lb_try_new (float, LB_NETWORK_MASKS *each, &loader->error);
  float *bias = g_new (float, LB_NETWORK_MASKS *outputs);
  for (int i = 0; i < LB_NETWORK_MASKS; i++)
    {
      g_autofree char *name = g_strdup_printf ("output_hypernetworks_mlps.%d.%s", i, layer);
      g_autofree float *own =
          lb_loader_read (loader, name, ".weight", (LbTensorShape){ { outputs, inputs } });
      g_autofree float *own_bias =
          lb_loader_read (loader, name, ".bias", (LbTensorShape){ { outputs } });
      if (own_bias == NULL)
        break;
      memcpy (weights + i * each, own, each * sizeof (float));
      memcpy (bias + i * outputs, own_bias, outputs * sizeof (float));
    }
  return lb_loader_keep_linear (loader, weights, bias, inputs, LB_NETWORK_MASKS * outputs);
}

LbDecoder *
lb_decoder_load (LbLoader *loader, const LbNetworkConfig *config)
{
  LbDecoder *self = g_new0 (LbDecoder, 1);
  int channels = config->channels;
  self->places = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) lb_tensor_free);
  self->prompt_encoder = lb_prompt_encoder_load (loader, config);
  self->two_way = lb_two_way_load (loader, config);
  lb_loader_enter (loader, "%s", "");
  self->no_memory = lb_load_rows (loader, "no_memory_embedding", 1, channels);

  lb_loader_enter (loader, "mask_decoder.");
  self->doublings[0] = load_doubling (loader, "upscale_conv1", channels, channels / 4);
  self->doubling_norm = lb_load_norm (loader, "upscale_layer_norm", channels / 4, 1e-6f);
  self->doublings[1] = load_doubling (loader, "upscale_conv2", channels / 4, channels / 8);
  self->mask_heads[0] = load_mask_heads (loader, "proj_in", channels, channels);
  self->mask_heads[1] = load_mask_heads (loader, "layers.0", channels, channels);
  self->mask_heads[2] = load_mask_heads (loader, "proj_out", channels, channels / 8);
  self->iou_head = lb_load_mlp (loader, "iou_prediction_head", channels, config->iou_channels,
                                LB_NETWORK_MASKS, config->iou_depth, ACTIVATION_RELU);
  self->object_head = lb_load_mlp (loader, "pred_obj_score_head", channels, channels, 1, HEAD_DEPTH,
                                   ACTIVATION_RELU);
  return self;
}

void
lb_decoder_free (LbDecoder *self)
{
  lb_prompt_encoder_free (self->prompt_encoder);
  g_free (self->two_way);
  g_hash_table_unref (self->places);
  g_free (self);
}

void
lb_decoder_forget (LbDecoder *self)
{
  g_hash_table_remove_all (self->places);
}

static const LbTensor *
get_places (LbDecoder *self, LbPass *pass, int side)
{
  LbTensor *places = g_hash_table_lookup (self->places, GINT_TO_POINTER (side));
  if (places != NULL)
    return places;

  if (g_hash_table_size (self->places) == MAX_KNOWN_GRIDS)
    lb_decoder_forget (self);
  places = lb_prompt_encoder_locate_cells (self->prompt_encoder, pass, side);
  g_hash_table_insert (self->places, GINT_TO_POINTER (side), places);
  return places;
}

int
lb_decoder_count_batch (LbPass *pass, const LbNetworkView *view, const LbPrompt *prompts, int count)
{
  int side = view->size / LB_NETWORK_FEATURE_STRIDE;
  int most = MIN (lb_pass_get_token_budget (pass) / (side * side), MIN (count, MAX_BATCH));
  int alike = 1;
  while (alike < most && (prompts[alike].mask == NULL) == (prompts->mask == NULL)
         && lb_prompt_count_tokens (&prompts[alike]) == lb_prompt_count_tokens (prompts))
    alike++;
  return alike;
}

/* Doubles the sides of each grid in @grids, and adds the encoder's finer features. */
static void
double_grids (const LbLinear *layer, LbPass *pass, const char *kernel, LbTensor **grids, int side,
              const LbTensor *finer)
{
  GridParams params = { side, finer->columns };
  g_autoptr (LbTensor) blocks = lb_multiply (pass, lb_tensor_matrix (*grids), layer->weights);
  g_clear_pointer (grids, lb_tensor_free);
  *grids = lb_pass_lend (pass, 4 * blocks->rows, finer->columns);
  LB_LAUNCH_GLUE (pass, kernel, params, 2 * finer->columns, side, 2 * blocks->rows / side,
                  blocks->buffer, layer->bias->buffer, finer->buffer, (*grids)->buffer);
}

/* A row for each of @count prompts, with @wanted of its tokens from @first on. */
static LbMatrix
pick_tokens (const LbTensor *tokens, int count, int first, int wanted)
{
  LbTensor by_prompt = { tokens->buffer, count, tokens->rows / count * tokens->columns };
  return lb_matrix_crop (lb_tensor_matrix (&by_prompt), 0, first * tokens->columns, count,
                         wanted * tokens->columns);
}

/* The matrix's columns, as one matrix for each mask. */
static LbMatrix
by_mask (LbMatrix matrix)
{
  matrix.count = LB_NETWORK_MASKS;
  matrix.columns /= LB_NETWORK_MASKS;
  matrix.stride = (gsize) matrix.columns * (matrix.is_transposed ? matrix.pitch : 1);
  return matrix;
}

/* Each mask's token becomes the weights of a sum over the channels of the finest grid. */
static LbTensor *
draw_masks (const LbDecoder *self, LbPass *pass, const LbTensor *tokens, const LbTensor *grids,
            int count)
{
  g_autoptr (LbTensor) hidden = NULL;
  LbMatrix input = pick_tokens (tokens, count, LB_TOKEN_MASKS, LB_NETWORK_MASKS);
  for (int i = 0; i < HEAD_DEPTH; i++)
    {
      const LbLinear *layer = &self->mask_heads[i];
      LbTensor *output = lb_pass_lend (pass, count, layer->weights.columns);
      lb_pass_multiply (pass, (LbProduct){ by_mask (lb_tensor_matrix (output)), by_mask (input),
                                           by_mask (layer->weights) });
      lb_add_to (pass, output, layer->bias, 1,
                 i < HEAD_DEPTH - 1 ? ACTIVATION_RELU : ACTIVATION_NONE);
      lb_tensor_replace (&hidden, output);
      input = lb_tensor_matrix (hidden);
    }
  LbTensor weights = { hidden->buffer, count * LB_NETWORK_MASKS, grids->columns };
  return lb_multiply (pass, lb_tensor_split (&weights, count),
                      lb_matrix_transpose (lb_tensor_split (grids, count)));
}

static void
read_predictions (const LbDecoder *self, LbPass *pass, const LbTensor *tokens,
                  const LbTensor *masks, int count, LbPrediction *predictions)
{
  g_autoptr (LbTensor) iou = lb_mlp_apply (
      &self->iou_head, pass, pick_tokens (tokens, count, LB_TOKEN_IOU, 1), ACTIVATION_SIGMOID);
  g_autoptr (LbTensor) object = lb_mlp_apply (
      &self->object_head, pass, pick_tokens (tokens, count, LB_TOKEN_OBJECT, 1), ACTIVATION_NONE);
  float ious[MAX_BATCH * LB_NETWORK_MASKS] = { 0 }, scores[MAX_BATCH] = { 0 };
  lb_pass_read (pass, masks, 0, masks->rows, predictions->masks[0]);
  lb_pass_read (pass, iou, 0, count, ious);
  lb_pass_read (pass, object, 0, count, scores);
  for (int i = 0; i < count; i++)
    {
      memcpy (predictions[i].iou, ious + i * LB_NETWORK_MASKS, sizeof predictions[i].iou);
      predictions[i].object_score = scores[i];
    }
}

LbTensor *
lb_decoder_run (LbDecoder *self, LbPass *pass, LbDecoderInput input, const LbPrompt *prompts,
                int count, LbPrediction *predictions)
{
  g_assert (count <= MAX_BATCH);
  int side = input.view->size / LB_NETWORK_FEATURE_STRIDE;
  g_autoptr (LbTensor) asked =
      lb_prompt_encoder_make_tokens (self->prompt_encoder, pass, input.view, prompts, count);
  g_autoptr (LbTensor) grids = lb_prompt_encoder_add_masks (
      self->prompt_encoder, pass,
      input.remembered ? input.remembered : input.features[LB_FEATURES_COARSE], side, prompts,
      count);
  if (input.remembered == NULL)
    lb_add_to (pass, grids, self->no_memory, 1, ACTIVATION_NONE);
  LbTensor *tokens =
      lb_two_way_run (self->two_way, pass, asked, &grids, get_places (self, pass, side), count);

  double_grids (&self->doublings[0], pass, "unfold", &grids, side,
                input.features[LB_FEATURES_MIDDLE]);
  lb_tensor_replace (&grids, lb_norm_apply (&self->doubling_norm, pass, grids, ACTIVATION_GELU));
  double_grids (&self->doublings[1], pass, "unfold_gelu", &grids, 2 * side,
                input.features[LB_FEATURES_FINE]);
  g_autoptr (LbTensor) masks = draw_masks (self, pass, tokens, grids, count);
  read_predictions (self, pass, tokens, masks, count, predictions);
  return tokens;
}

LbPrediction *
lb_predictions_new (const LbNetworkView *view, int count, GError **error)
{
  int side = view->size / LB_NETWORK_MASK_STRIDE;
  gsize cells = (gsize) side * side;
  LbPrediction *predictions = lb_try_alloc (
      count, sizeof (LbPrediction) + LB_NETWORK_MASKS * cells * sizeof (float), error);
  for (gsize i = 0; predictions != NULL && i < (gsize) count; i++)
    {
      predictions[i].side = side;
      for (int mask = 0; mask < LB_NETWORK_MASKS; mask++)
        predictions[i].masks[mask] =
            (float *) (predictions + count) + (i * LB_NETWORK_MASKS + mask) * cells;
    }
  return predictions;
}

/* Every cell bears on the score, so an overflow anywhere shows there. */
gboolean
lb_predictions_check (const LbPrediction *predictions, int count, GError **error)
{
  for (int i = 0; i < count; i++)
    if (!isfinite (predictions[i].object_score))
      return lb_fail (error, LB_ERROR_UNSTABLE,
                      _ ("The network’s answer is not finite, so its weights may be damaged"));
  return TRUE;
}
