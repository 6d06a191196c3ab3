#include "network/memory-encoder.h"

#define MASK_HALVINGS 4
#define NORM_EPSILON 1e-6f

/* A block of ConvNeXt. */
typedef struct
{
  const LbTensor *taps, *bias;
  LbNorm norm;
  LbMlp mlp;
} Fuser;

struct _LbMemoryEncoder
{
  LbNetworkConfig config;
  LbConvolution halvings[MASK_HALVINGS];
  LbNorm norms[MASK_HALVINGS];
  LbLinear from_mask, from_features, narrowing;
  Fuser fusers[LB_MAX_REPEATED_LAYERS];
  const LbTensor *absence, *no_pointer;
  LbMlp to_pointer;
  LbConvolution to_prompt;
};

static Fuser
load_fuser (LbLoader *loader, const LbNetworkConfig *config)
{
  int channels = config->channels, hidden = config->fuser_mlp_channels, size = config->fuser_size;
  Fuser fuser = { .mlp = { .depth = 2, .activation = ACTIVATION_GELU } };
  fuser.taps = lb_load_grid (loader, "depthwise_conv.weight", channels, size, size);
  fuser.bias = lb_load_rows (loader, "depthwise_conv.bias", 1, channels);
  fuser.norm = lb_load_norm (loader, "layer_norm", channels, NORM_EPSILON);
  fuser.mlp.layers[0] = lb_load_linear (loader, "pointwise_conv1", channels, hidden);

  /* Each output is scaled afterwards, which the weights can do as well. */
  const char *last = "pointwise_conv2";
  float *weights =
      lb_loader_read (loader, last, ".weight", (LbTensorShape){ { channels, hidden } });
  float *bias = lb_loader_read (loader, last, ".bias", (LbTensorShape){ { channels } });
  g_autofree float *scale = lb_loader_read (loader, "scale", "", (LbTensorShape){ { channels } });
  for (int output = 0; scale != NULL && output < channels; output++)
    {
      bias[output] *= scale[output];
      for (int input = 0; input < hidden; input++)
        weights[output * hidden + input] *= scale[output];
    }
  fuser.mlp.layers[1] = lb_loader_keep_linear (loader, weights, bias, hidden, channels);
  return fuser;
}

LbMemoryEncoder *
lb_memory_encoder_load (LbLoader *loader, const LbNetworkConfig *config)
{
  LbMemoryEncoder *self = g_new0 (LbMemoryEncoder, 1);
  int channels = config->channels, depth = 1;
  self->config = *config;
  for (int i = 0; i < MASK_HALVINGS; i++, depth *= 4)
    {
      lb_loader_enter (loader, "memory_encoder.mask_downsampler.layers.%d.", i);
      self->halvings[i] =
          lb_load_convolution (loader, "conv", depth, 4 * depth,
                               (LbConvolution){ .size = 3, .stride = 2, .padding = 1 });
      self->norms[i] = lb_load_norm (loader, "layer_norm", 4 * depth, NORM_EPSILON);
    }
  for (int i = 0; i < config->fuser_layers; i++)
    {
      lb_loader_enter (loader, "memory_encoder.memory_fuser.layers.%d.", i);
      self->fusers[i] = load_fuser (loader, config);
    }
  lb_loader_enter (loader, "memory_encoder.");
  self->from_mask = lb_load_linear (loader, "mask_downsampler.final_conv", depth, channels);
  self->from_features = lb_load_linear (loader, "feature_projection", channels, channels);
  self->narrowing = lb_load_linear (loader, "projection", channels, config->memory_channels);

  lb_loader_enter (loader, "%s", "");
  self->absence =
      lb_load_rows (loader, "occlusion_spatial_embedding_parameter", 1, config->memory_channels);
  self->no_pointer = lb_load_rows (loader, "no_object_pointer", 1, channels);
  self->to_pointer =
      lb_load_mlp (loader, "object_pointer_proj", channels, channels, channels, 3, ACTIVATION_RELU);
  self->to_prompt = lb_load_convolution (loader, "mask_downsample", 1, 1,
                                         (LbConvolution){ .size = 4, .stride = 4 });
  return self;
}

static LbTensor *
weigh_mask (LbPass *pass, const LbTensor *mask, LbMaskKind kind, float gain, float offset)
{
  LbTensor *weighed = lb_pass_lend (pass, mask->rows, 1);
  MaskParams params = { kind == LB_MASK_LOGITS, kind == LB_MASK_ABSENT ? 0 : gain, offset };
  LB_LAUNCH_GLUE (pass, "weigh_mask", params, mask->rows, 1, 1, mask->buffer, weighed->buffer);
  return weighed;
}

static void
fuse (const Fuser *fuser, LbPass *pass, LbTensor *grid, int side, int size)
{
  PatchParams params = { side, side, grid->columns, size, 1, size / 2 };
  g_autoptr (LbTensor) mixed = lb_pass_lend (pass, grid->rows, grid->columns);
  LB_LAUNCH_GLUE (pass, "convolve_channels", params, lb_pass_is_on_host (pass) ? 1 : grid->columns,
                  side, side, grid->buffer, fuser->taps->buffer, fuser->bias->buffer,
                  mixed->buffer);
  lb_tensor_replace (&mixed, lb_norm_apply (&fuser->norm, pass, mixed, ACTIVATION_NONE));
  lb_mlp_add (&fuser->mlp, pass, mixed, grid);
}

LbTensor *
lb_memory_encoder_make_map (const LbMemoryEncoder *self, LbPass *pass, const LbTensor *features,
                            const LbTensor *mask, LbMaskKind kind, int size)
{
  const LbNetworkConfig *config = &self->config;
  g_autoptr (LbTensor) grid = weigh_mask (pass, mask, kind, config->mask_gain, config->mask_offset);
  int side = size;
  for (int i = 0; i < MASK_HALVINGS; i++, side /= 2)
    {
      lb_tensor_replace (&grid, lb_convolution_apply (&self->halvings[i], pass, grid, side));
      lb_tensor_replace (&grid, lb_norm_apply (&self->norms[i], pass, grid, ACTIVATION_GELU));
    }
  lb_tensor_replace (
      &grid, lb_linear_apply (&self->from_mask, pass, lb_tensor_matrix (grid), ACTIVATION_NONE));
  lb_linear_add (&self->from_features, pass, features, grid);
  for (int i = 0; i < config->fuser_layers; i++)
    fuse (&self->fusers[i], pass, grid, side, config->fuser_size);

  lb_tensor_replace (
      &grid, lb_linear_apply (&self->narrowing, pass, lb_tensor_matrix (grid), ACTIVATION_NONE));
  if (kind == LB_MASK_ABSENT)
    lb_add_to (pass, grid, self->absence, 1, ACTIVATION_NONE);
  return lb_pass_keep (pass, grid);
}

void
lb_memory_encoder_make_pointer (const LbMemoryEncoder *self, LbPass *pass, const LbMatrix *token,
                                float *pointer)
{
  g_autoptr (LbTensor) made =
      token ? lb_mlp_apply (&self->to_pointer, pass, *token, ACTIVATION_NONE) : NULL;
  lb_pass_read (pass, token ? made : self->no_pointer, 0, 1, pointer);
}

void
lb_memory_encoder_make_prompt (const LbMemoryEncoder *self, LbPass *pass, const LbTensor *mask,
                               int size, float *logits)
{
  g_autoptr (LbTensor) sharp = weigh_mask (pass, mask, LB_MASK_GIVEN, 1, 0);
  g_autoptr (LbTensor) small = lb_convolution_apply (&self->to_prompt, pass, sharp, size);
  lb_pass_read (pass, small, 0, small->rows, logits);
}
