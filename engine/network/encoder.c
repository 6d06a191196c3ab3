#include "network/encoder.h"

#include "core/memory.h"

typedef struct
{
  LbNorm attention_norm, mlp_norm;
  LbLinear shortcut; /* only where it pools */
  LbLinear qkv, output;
  LbMlp mlp;
  int channels, heads;
  int window;     /* 0 for the whole grid */
  gboolean pools; /* halves the grid's sides, as the first block of each later stage does */
} Block;

struct _LbEncoder
{
  LbNetworkConfig config;
  LbConvolution patches;
  const LbTensor *position, *position_tile;
  Block blocks[LB_MAX_ENCODER_BLOCKS];
  LbLinear necks[LB_ENCODER_STAGES];
};

static Block
load_block (LbLoader *loader, const LbNetworkConfig *config, int stage, gboolean is_first,
            int index)
{
  const LbStageConfig *own = &config->stages[stage];
  Block block = { .channels = own->channels, .heads = own->heads, .pools = is_first && stage > 0 };
  const LbStageConfig *before = block.pools ? own - 1 : own;
  int inputs = before->channels, channels = own->channels;
  block.window = config->is_global[index] ? 0 : before->window;

  lb_loader_enter (loader, "vision_encoder.backbone.blocks.%d.", index);
  block.attention_norm = lb_load_norm (loader, "layer_norm1", inputs, config->encoder_epsilon);
  block.qkv = lb_load_linear (loader, "attn.qkv", inputs, 3 * channels);
  block.output = lb_load_linear (loader, "attn.proj", channels, channels);
  if (block.pools)
    block.shortcut = lb_load_linear (loader, "proj", inputs, channels);
  block.mlp_norm = lb_load_norm (loader, "layer_norm2", channels, config->encoder_epsilon);
  block.mlp = lb_load_mlp (loader, "mlp", channels, (int) (channels * config->mlp_ratio), channels,
                           2, ACTIVATION_GELU);
  return block;
}

/* The decoder narrows the two finer maps straight after the neck has widened them, so the two
 * layers are multiplied into one. */
static LbLinear
load_narrowed_neck (LbLoader *loader, const char *neck, const char *narrowing, int inputs, int wide,
                    int outputs)
{
  g_autofree float *first =
      lb_loader_read (loader, neck, ".weight", (LbTensorShape){ { wide, inputs } });
  g_autofree float *first_bias =
      lb_loader_read (loader, neck, ".bias", (LbTensorShape){ { wide } });
  g_autofree float *second =
      lb_loader_read (loader, narrowing, ".weight", (LbTensorShape){ { outputs, wide } });
  float *bias = lb_loader_read (loader, narrowing, ".bias", (LbTensorShape){ { outputs } });
  float *weights =
      loader->error ? NULL : lb_try_new (float, (gsize) outputs *inputs, &loader->error);
  for (int output = 0; weights != NULL && output < outputs; output++)
    for (int middle = 0; middle < wide; middle++)
      {
        float weight = second[output * wide + middle];
        bias[output] += weight * first_bias[middle];
        for (int input = 0; input < inputs; input++)
          weights[output * inputs + input] += weight * first[middle * inputs + input];
      }
  return lb_loader_keep_linear (loader, weights, bias, inputs, outputs);
}

LbEncoder *
lb_encoder_load (LbLoader *loader, const LbNetworkConfig *config)
{
  LbEncoder *self = g_new0 (LbEncoder, 1);
  const LbStageConfig *stages = config->stages;
  self->config = *config;

  lb_loader_enter (loader, "vision_encoder.backbone.");
  self->patches = lb_load_convolution (loader, "patch_embed.projection", 3, stages[0].channels,
                                       (LbConvolution){ .size = 7, .stride = 4, .padding = 3 });
  self->position = lb_load_grid (loader, "pos_embed", stages[0].channels, config->position_height,
                                 config->position_width);
  self->position_tile = lb_load_grid (loader, "pos_embed_window", stages[0].channels,
                                      stages[0].window, stages[0].window);
  for (int stage = 0, index = 0; stage < LB_ENCODER_STAGES; stage++)
    for (int i = 0; i < stages[stage].blocks; i++, index++)
      self->blocks[index] = load_block (loader, config, stage, i == 0, index);

  int wide = config->channels;
  lb_loader_enter (loader, "%s", "");
  self->necks[0] = load_narrowed_neck (loader, "vision_encoder.neck.convs.3",
                                       "mask_decoder.conv_s0", stages[0].channels, wide, wide / 8);
  self->necks[1] = load_narrowed_neck (loader, "vision_encoder.neck.convs.2",
                                       "mask_decoder.conv_s1", stages[1].channels, wide, wide / 4);
  self->necks[2] = lb_load_linear (loader, "vision_encoder.neck.convs.1", stages[2].channels, wide);
  self->necks[3] = lb_load_linear (loader, "vision_encoder.neck.convs.0", stages[3].channels, wide);
  return self;
}

static int
count_heads (WindowParams windows)
{
  int down = LB_CEIL_DIV (windows.height, windows.window_height << windows.is_pooled);
  return down * windows.windows_across * windows.heads;
}

static WindowParams
pooled (WindowParams windows)
{
  windows.window_width /= 2;
  windows.window_height /= 2;
  windows.is_pooled = TRUE;
  return windows;
}

static LbTensor *
split_windows (LbPass *pass, const LbTensor *grid, const LbTensor *bias, WindowParams windows,
               int first_column)
{
  int tokens = windows.window_width * windows.window_height, count = count_heads (windows);
  LbTensor *split = lb_pass_lend (pass, count * tokens, windows.head_size);
  windows.columns = grid->columns;
  windows.first_column = first_column;
  LB_LAUNCH_GLUE (pass, windows.is_pooled ? "split_pooled_windows" : "split_windows", windows,
                  windows.head_size, tokens, count, grid->buffer, bias->buffer, split->buffer);
  return split;
}

static LbTensor *
attend_in_windows (const Block *block, LbPass *pass, const LbTensor *normed, int width, int height)
{
  WindowParams windows = { width,
                           height,
                           block->window ? block->window : width,
                           block->window ? block->window : height,
                           .heads = block->heads,
                           .head_size = block->channels / block->heads };
  windows.windows_across = LB_CEIL_DIV (width, windows.window_width);
  WindowParams asking = block->pools ? pooled (windows) : windows;
  int count = count_heads (windows);

  const LbTensor *bias = block->qkv.bias;
  LbTensor *qkv = lb_multiply (pass, lb_tensor_matrix (normed), block->qkv.weights);
  g_autoptr (LbTensor) queries = split_windows (pass, qkv, bias, asking, 0);
  g_autoptr (LbTensor) keys = split_windows (pass, qkv, bias, windows, block->channels);
  g_autoptr (LbTensor) values = split_windows (pass, qkv, bias, windows, 2 * block->channels);
  lb_tensor_free (qkv);
  g_autoptr (LbTensor) answers =
      lb_attend (pass, lb_tensor_split (queries, count), lb_tensor_split (keys, count),
                 lb_tensor_split (values, count), 1 / sqrtf (windows.head_size));

  asking.width >>= block->pools;
  asking.height >>= block->pools;
  asking.columns = block->channels;
  LbTensor *grid = lb_pass_lend (pass, asking.width * asking.height, block->channels);
  LB_LAUNCH_GLUE (pass, "join_windows", asking, asking.head_size, queries->rows / count, count,
                  answers->buffer, grid->buffer);
  return grid;
}

/* Pooling windows of 2 × 2 leaves one token in each, so they come out as a grid. */
static LbTensor *
take_shortcut (const Block *block, LbPass *pass, const LbTensor *normed, int width, int height)
{
  WindowParams squares = { width, height, 2, 2, width / 2, 1, block->channels };
  g_autoptr (LbTensor) wide =
      lb_multiply (pass, lb_tensor_matrix (normed), block->shortcut.weights);
  return split_windows (pass, wide, block->shortcut.bias, pooled (squares), 0);
}

static void
run_band (const Block *block, LbPass *pass, LbTensor **band, int width)
{
  int height = (*band)->rows / width;
  g_autoptr (LbTensor) normed =
      lb_norm_apply (&block->attention_norm, pass, *band, ACTIVATION_NONE);
  if (block->pools)
    lb_tensor_replace (band, take_shortcut (block, pass, normed, width, height));
  g_autoptr (LbTensor) attended = attend_in_windows (block, pass, normed, width, height);
  lb_linear_add (&block->output, pass, attended, *band);

  lb_tensor_replace (&normed, lb_norm_apply (&block->mlp_norm, pass, *band, ACTIVATION_NONE));
  lb_mlp_add (&block->mlp, pass, normed, *band);
}

/* No window looks into another, so the grid is worked through in bands of whole windows. @grid
 * stays as it is, for a run that is cancelled here to go on from. */
static LbTensor *
run_block (const Block *block, LbPass *pass, const LbTensor *grid, int side)
{
  int window = block->window ? block->window : side, merged = block->pools ? 4 : 1;
  int height = MAX (lb_pass_get_token_budget (pass) / (side * window), 1) * window;
  LbTensor *output =
      height < side ? lb_pass_lend (pass, side * side / merged, block->channels) : NULL;
  for (int top = 0; top < side; top += height)
    {
      g_autoptr (LbTensor) band =
          lb_pass_lend (pass, MIN (height, side - top) * side, grid->columns);
      lb_pass_copy (pass, band, 0, grid, top * side);
      run_band (block, pass, &band, side);
      if (output == NULL)
        return g_steal_pointer (&band);
      lb_pass_copy (pass, output, top * side / merged, band, 0);
    }
  return output;
}

static LbTensor *
embed_patches (const LbEncoder *self, LbPass *pass, const LbNetworkView *view)
{
  /* The network was trained on colours standardised by ImageNet's means and deviations. */
  StretchParams stretch = { view->width,
                            view->height,
                            view->size,
                            view->size,
                            3,
                            .high = 1,
                            .mean = { 0.485f, 0.456f, 0.406f },
                            .gain = { 1 / 0.229f, 1 / 0.224f, 1 / 0.225f } };
  g_autoptr (LbTensor) pixels = lb_pass_upload (pass, view->rgb, view->height, 3 * view->width);
  lb_tensor_replace (&pixels, lb_stretch (pass, pixels, stretch));
  LbTensor *grid = lb_convolution_apply (&self->patches, pass, pixels, view->size);

  const LbNetworkConfig *config = &self->config;
  PositionParams position = { view->size / self->patches.stride, grid->columns,
                              config->position_width, config->position_height,
                              config->stages[0].window };
  LB_LAUNCH_GLUE (pass, "add_position", position, grid->columns, position.side, position.side,
                  self->position->buffer, self->position_tile->buffer, grid->buffer);
  return grid;
}

static void
run_neck (const LbEncoder *self, LbPass *pass, int stage, const LbTensor *grid, int side,
          LbTensor *features[LB_N_FEATURE_LEVELS])
{
  g_autoptr (LbTensor) map =
      lb_linear_apply (&self->necks[stage], pass, lb_tensor_matrix (grid), ACTIVATION_NONE);
  if (stage < LB_N_FEATURE_LEVELS)
    {
      lb_tensor_replace (&features[stage], lb_pass_keep (pass, map));
      return;
    }

  /* The last stage has no map of its own, and joins the one before. */
  GridParams params = { side, map->columns };
  LB_LAUNCH_GLUE (pass, "add_coarser", params, map->columns, 2 * side, 2 * side, map->buffer,
                  features[LB_FEATURES_COARSE]->buffer);
}

void
lb_encoder_run (const LbEncoder *self, LbPass *pass, const LbNetworkView *view,
                LbEncoderProgress *progress, LbTensor *features[LB_N_FEATURE_LEVELS])
{
  int side = view->size / self->patches.stride, index = 0;
  g_autoptr (LbTensor) patches = progress->n_blocks == 0 ? embed_patches (self, pass, view) : NULL;
  for (int stage = 0; stage < LB_ENCODER_STAGES; stage++)
    for (int left = self->config.stages[stage].blocks; left > 0; left--, index++)
      {
        const Block *block = &self->blocks[index];
        int before = side;
        side >>= block->pools;
        if (index < progress->n_blocks)
          continue;

        g_autoptr (LbTensor) grid =
            run_block (block, pass, index == 0 ? patches : progress->grid, before);
        g_clear_pointer (&patches, lb_tensor_free);
        if (left == 1)
          run_neck (self, pass, stage, grid, side, features);
        if (lb_pass_has_dropped_work (pass))
          {
            if (progress->grid != NULL)
              lb_tensor_detach (progress->grid);
            return;
          }
        lb_tensor_replace (&progress->grid, g_steal_pointer (&grid));
        progress->n_blocks++;
      }
  g_clear_pointer (&progress->grid, lb_tensor_free);
}
