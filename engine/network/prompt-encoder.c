#include "network/prompt-encoder.h"

/* What a point can stand for. */
enum
{
  ROLE_BACKGROUND,
  ROLE_OBJECT,
  ROLE_TOP_LEFT,
  ROLE_BOTTOM_RIGHT,
  N_ROLES,
};

#define MASK_HALVINGS 2

struct _LbPromptEncoder
{
  int channels;
  /* On the host. */
  float *object_token, *iou_token, *mask_tokens, *roles, *padding;
  float *frequencies; /* along x, and then along y */

  const LbTensor *cell_frequencies, *no_mask;
  LbConvolution halvings[MASK_HALVINGS];
  LbNorm norms[MASK_HALVINGS];
  LbLinear widening;
};

static float *
read_tokens (LbLoader *loader, const char *name, int count, int channels)
{
  return lb_loader_read (loader, name, ".weight", (LbTensorShape){ { count, channels } });
}

LbPromptEncoder *
lb_prompt_encoder_load (LbLoader *loader, const LbNetworkConfig *config)
{
  LbPromptEncoder *self = g_new0 (LbPromptEncoder, 1);
  int channels = self->channels = config->channels;
  lb_loader_enter (loader, "mask_decoder.");
  self->object_token = read_tokens (loader, "obj_score_token", 1, channels);
  self->iou_token = read_tokens (loader, "iou_token", 1, channels);
  self->mask_tokens = read_tokens (loader, "mask_tokens", LB_NETWORK_MASKS, channels);
  lb_loader_enter (loader, "shared_image_embedding.");
  self->cell_frequencies = lb_load_rows (loader, "positional_embedding", 2, channels / 2);

  lb_loader_enter (loader, "prompt_encoder.");
  self->roles = read_tokens (loader, "point_embed", N_ROLES, channels);
  self->padding = read_tokens (loader, "not_a_point_embed", 1, channels);
  self->frequencies = lb_loader_read (loader, "shared_embedding.positional_embedding", "",
                                      (LbTensorShape){ { 2, channels / 2 } });
  self->no_mask = lb_load_rows (loader, "no_mask_embed.weight", 1, channels);

  int narrow = config->mask_channels / 4, wide = config->mask_channels;
  LbConvolution halving = { .size = 2, .stride = 2 };
  lb_loader_enter (loader, "prompt_encoder.mask_embed.");
  self->halvings[0] = lb_load_convolution (loader, "conv1", 1, narrow, halving);
  self->norms[0] = lb_load_norm (loader, "layer_norm1", narrow, config->mask_epsilon);
  self->halvings[1] = lb_load_convolution (loader, "conv2", narrow, wide, halving);
  self->norms[1] = lb_load_norm (loader, "layer_norm2", wide, config->mask_epsilon);
  self->widening = lb_load_linear (loader, "conv3", wide, channels);
  return self;
}

void
lb_prompt_encoder_free (LbPromptEncoder *self)
{
  g_free (self->object_token);
  g_free (self->iou_token);
  g_free (self->mask_tokens);
  g_free (self->roles);
  g_free (self->padding);
  g_free (self->frequencies);
  g_free (self);
}

/* In training, one token of padding followed the points, and another stood in for having none. */
int
lb_prompt_count_tokens (const LbPrompt *prompt)
{
  return LB_ANSWER_TOKENS + MAX (prompt->n_points + (prompt->has_box ? 2 : 0), 1) + 1;
}

static void
append_point (const LbPromptEncoder *self, GArray *tokens, const LbNetworkView *view, float x,
              float y, int role)
{
  int half = self->channels / 2;
  g_array_append_vals (tokens, self->roles + role * self->channels, self->channels);
  float *token = &g_array_index (tokens, float, tokens->len - self->channels);
  for (int i = 0; i < half; i++)
    {
      double angle = 2 * G_PI
                     * ((2.0 * x / view->width - 1) * self->frequencies[i]
                        + (2.0 * y / view->height - 1) * self->frequencies[half + i]);
      token[i] += (float) sin (angle);
      token[half + i] += (float) cos (angle);
    }
}

LbTensor *
lb_prompt_encoder_make_tokens (const LbPromptEncoder *self, LbPass *pass, const LbNetworkView *view,
                               const LbPrompt *prompts, int count)
{
  int channels = self->channels, each = lb_prompt_count_tokens (prompts);
  g_autoptr (GArray) tokens =
      g_array_sized_new (FALSE, FALSE, sizeof (float), count * each * channels);
  for (int i = 0; i < count; i++)
    {
      const LbPrompt *prompt = &prompts[i];
      g_array_append_vals (tokens, self->object_token, channels);
      g_array_append_vals (tokens, self->iou_token, channels);
      g_array_append_vals (tokens, self->mask_tokens, LB_NETWORK_MASKS * channels);
      for (int j = 0; j < prompt->n_points; j++)
        {
          LbPromptPoint point = prompt->points[j];
          append_point (self, tokens, view, point.x, point.y,
                        point.is_background ? ROLE_BACKGROUND : ROLE_OBJECT);
        }
      if (prompt->has_box)
        {
          append_point (self, tokens, view, prompt->left, prompt->top, ROLE_TOP_LEFT);
          append_point (self, tokens, view, prompt->right, prompt->bottom, ROLE_BOTTOM_RIGHT);
        }
      while ((int) tokens->len < (i + 1) * each * channels)
        g_array_append_vals (tokens, self->padding, channels);
    }
  return lb_pass_write (pass, lb_pass_lend (pass, count * each, channels), (float *) tokens->data);
}

static LbTensor *
shrink_mask (const LbPromptEncoder *self, LbPass *pass, const float *logits, int side)
{
  LbTensor *mask = lb_pass_write (pass, lb_pass_lend (pass, side * side, 1), logits);
  for (int i = 0; i < MASK_HALVINGS; i++, side /= 2)
    {
      lb_tensor_replace (&mask, lb_convolution_apply (&self->halvings[i], pass, mask, side));
      lb_tensor_replace (&mask, lb_norm_apply (&self->norms[i], pass, mask, ACTIVATION_GELU));
    }
  return mask;
}

LbTensor *
lb_prompt_encoder_add_masks (const LbPromptEncoder *self, LbPass *pass, const LbTensor *features,
                             int side, const LbPrompt *prompts, int count)
{
  if (prompts->mask == NULL)
    return lb_add (pass, features, count, self->no_mask, 1);

  g_autoptr (LbTensor) masks =
      lb_pass_lend (pass, count * side * side, self->widening.weights.rows);
  for (int i = 0; i < count; i++)
    {
      g_autoptr (LbTensor) mask = shrink_mask (self, pass, prompts[i].mask, side << MASK_HALVINGS);
      lb_pass_copy (pass, masks, i * mask->rows, mask, 0);
    }
  LbTensor *sum =
      lb_linear_apply (&self->widening, pass, lb_tensor_matrix (masks), ACTIVATION_NONE);
  lb_add_to (pass, sum, features, 1, ACTIVATION_NONE);
  return sum;
}

LbTensor *
lb_prompt_encoder_locate_cells (const LbPromptEncoder *self, LbPass *pass, int side)
{
  LbTensor *cells = lb_pass_give (pass, side * side, self->channels);
  GridParams params = { side, self->channels };
  LB_LAUNCH_GLUE (pass, "locate_cells", params, self->channels / 2, side, side,
                  self->cell_frequencies->buffer, cells->buffer);
  return cells;
}
