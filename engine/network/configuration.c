#include "network/configuration.h"

#include "core/json.h"
#include "core/memory.h"

#include <glib/gstdio.h>

#define MAX_FILE_BYTES (256 << 10)
#define MAX_CHANNELS 16384
#define MAX_WINDOW 64
/* These keep a prompt's tokens and a memory's pointers small enough to need no check. */
#define MAX_DECODER_CHANNELS 1024
#define MAX_POINTER_PIECES 16

/* Keeps the first key that is wrong. One that is missing has transformers' default. */
typedef struct
{
  JsonObject *object;
  const char *wrong_key;
} Reader;

static void
require (Reader *reader, const char *key, gboolean holds)
{
  if (!holds && reader->wrong_key == NULL)
    reader->wrong_key = key;
}

static gboolean
has (Reader *reader, const char *key)
{
  return reader->object != NULL && json_object_has_member (reader->object, key)
         && !json_object_get_null_member (reader->object, key);
}

static void
enter (Reader *reader, JsonObject *parent, const char *key)
{
  reader->object = lb_json_get_object (parent, key);
  require (reader, key, reader->object != NULL);
}

static int
get_size (Reader *reader, const char *key, int usual, int least, int most)
{
  int size =
      has (reader, key) ? (int) lb_json_get_integer (reader->object, key, least, most, -1) : usual;
  require (reader, key, size >= 0);
  return size >= 0 ? size : usual;
}

static float
get_real (Reader *reader, const char *key, float usual, float least, float most)
{
  if (!has (reader, key))
    return usual;
  JsonNode *node = json_object_get_member (reader->object, key);
  GType type = json_node_get_value_type (node);
  double value = type == G_TYPE_DOUBLE || type == G_TYPE_INT64 ? json_node_get_double (node) : NAN;
  require (reader, key, value >= least && value <= most);
  return value >= least && value <= most ? (float) value : usual;
}

/* @sizes holds the defaults, which stay where the list is wrong. */
static void
get_sizes (Reader *reader, const char *key, int *sizes, guint count, int least, int most)
{
  double values[LB_MAX_ENCODER_BLOCKS];
  if (!has (reader, key))
    return;
  gboolean is_right = lb_json_get_numbers (reader->object, key, values, count);
  for (guint i = 0; is_right && i < count; i++)
    is_right = values[i] >= least && values[i] <= most && values[i] == floor (values[i]);
  for (guint i = 0; is_right && i < count; i++)
    sizes[i] = (int) values[i];
  require (reader, key, is_right);
}

static void
expect_size (Reader *reader, const char *key, int size)
{
  get_size (reader, key, size, size, size);
}

static void
expect_pair (Reader *reader, const char *key, int first, int second)
{
  int pair[] = { first, second };
  get_sizes (reader, key, pair, 2, 0, G_MAXINT);
  require (reader, key, pair[0] == first && pair[1] == second);
}

static void
expect_text (Reader *reader, const char *key, const char *text)
{
  require (reader, key,
           !has (reader, key) || g_strcmp0 (lb_json_get_string (reader->object, key), text) == 0);
}

static void
expect_true (Reader *reader, const char *key)
{
  require (reader, key, !has (reader, key) || lb_json_is_true (reader->object, key));
}

static void
read_stages (LbNetworkConfig *self, Reader *reader)
{
  int blocks[] = { 1, 2, 7, 2 }, channels[] = { 96, 192, 384, 768 };
  int heads[] = { 1, 2, 4, 8 }, windows[] = { 8, 4, 14, 7 };
  get_sizes (reader, "blocks_per_stage", blocks, LB_ENCODER_STAGES, 1, LB_MAX_ENCODER_BLOCKS);
  get_sizes (reader, "embed_dim_per_stage", channels, LB_ENCODER_STAGES, 1, MAX_CHANNELS);
  get_sizes (reader, "num_attention_heads_per_stage", heads, LB_ENCODER_STAGES, 1, MAX_CHANNELS);
  get_sizes (reader, "window_size_per_stage", windows, LB_ENCODER_STAGES, 1, MAX_WINDOW);

  const char *key = "global_attention_blocks";
  int globals[LB_MAX_ENCODER_BLOCKS] = { 5, 7, 9 };
  JsonArray *list = lb_json_get_array (reader->object, key);
  guint n_globals = list ? MIN (json_array_get_length (list), LB_MAX_ENCODER_BLOCKS) : 3;
  get_sizes (reader, key, globals, n_globals, 0, LB_MAX_ENCODER_BLOCKS - 1);
  for (guint i = 0; i < n_globals; i++)
    self->is_global[globals[i]] = TRUE;

  /* Each stage after the first begins by pooling 2 × 2 tokens within the last stage's windows. */
  for (int i = 0, first = 0; i < LB_ENCODER_STAGES; first += blocks[i++])
    {
      self->stages[i] = (LbStageConfig){ blocks[i], channels[i], heads[i], windows[i] };
      gboolean fits = first + blocks[i] <= LB_MAX_ENCODER_BLOCKS;
      require (reader, "blocks_per_stage", fits);
      require (reader, "num_attention_heads_per_stage", channels[i] % heads[i] == 0);
      require (reader, "embed_dim_per_stage", i == 0 || channels[i] != channels[i - 1]);
      require (reader, "window_size_per_stage", i == 0 || windows[i - 1] % 2 == 0);
      require (reader, key, fits && (i == 0 || !self->is_global[first]));
    }
}

static void
read_encoder (LbNetworkConfig *self, Reader *reader, JsonObject *root)
{
  enter (reader, root, "vision_config");
  self->channels = get_size (reader, "fpn_hidden_size", 256, 8, MAX_DECODER_CHANNELS);
  require (reader, "fpn_hidden_size", self->channels % 8 == 0);
  expect_pair (reader, "fpn_top_down_levels", 2, 3);
  expect_size (reader, "num_feature_levels", 3);
  expect_size (reader, "fpn_stride", 1);
  expect_size (reader, "fpn_padding", 0);

  enter (reader, reader->object, "backbone_config");
  read_stages (self, reader);
  int position[] = { 7, 7 };
  get_sizes (reader, "window_positional_embedding_background_size", position, 2, 1, MAX_WINDOW);
  self->position_height = position[0];
  self->position_width = position[1];
  self->mlp_ratio = get_real (reader, "mlp_ratio", 4, 1, 16);
  self->encoder_epsilon = get_real (reader, "layer_norm_eps", 1e-6f, 1e-20f, 1);
  expect_text (reader, "hidden_act", "gelu");
  expect_size (reader, "num_query_pool_stages", LB_ENCODER_STAGES - 1);
  expect_pair (reader, "query_stride", 2, 2);
  expect_pair (reader, "patch_stride", 4, 4);
  expect_pair (reader, "patch_padding", 3, 3);
}

static void
read_decoder (LbNetworkConfig *self, Reader *reader, JsonObject *root)
{
  enter (reader, root, "prompt_encoder_config");
  self->mask_channels = get_size (reader, "mask_input_channels", 16, 4, MAX_CHANNELS);
  self->mask_epsilon = get_real (reader, "layer_norm_eps", 1e-6f, 1e-20f, 1);
  expect_text (reader, "hidden_act", "gelu");

  enter (reader, root, "mask_decoder_config");
  self->decoder_layers = get_size (reader, "num_hidden_layers", 2, 2, LB_MAX_REPEATED_LAYERS);
  self->decoder_heads = get_size (reader, "num_attention_heads", 8, 1, 64);
  self->decoder_mlp_channels = get_size (reader, "mlp_dim", 2048, 1, MAX_CHANNELS);
  self->cross_channels = self->channels / get_size (reader, "attention_downsample_rate", 2, 1, 8);
  self->iou_depth = get_size (reader, "iou_head_depth", 3, 2, LB_MAX_REPEATED_LAYERS);
  self->iou_channels = get_size (reader, "iou_head_hidden_dim", 256, 1, MAX_CHANNELS);
  require (reader, "num_attention_heads",
           self->channels % self->decoder_heads == 0
               && self->cross_channels % self->decoder_heads == 0);
  expect_size (reader, "num_multimask_outputs", 3);
}

static void
read_memory (LbNetworkConfig *self, Reader *reader, JsonObject *root)
{
  reader->object = root;
  self->memory_channels = get_size (reader, "memory_encoder_output_channels", 64, 4, MAX_CHANNELS);
  require (reader, "memory_encoder_output_channels",
           self->memory_channels % 4 == 0 && self->channels % self->memory_channels == 0
               && self->channels / self->memory_channels <= MAX_POINTER_PIECES);
  self->memory_layers =
      get_size (reader, "memory_attention_num_layers", 4, 1, LB_MAX_REPEATED_LAYERS);
  self->memory_mlp_channels =
      get_size (reader, "memory_attention_feed_forward_hidden_size", 2048, 1, MAX_CHANNELS);
  self->fuser_layers = get_size (reader, "memory_fuser_num_layers", 2, 1, LB_MAX_REPEATED_LAYERS);
  self->fuser_mlp_channels =
      get_size (reader, "memory_fuser_intermediate_dim", 1024, 1, MAX_CHANNELS);
  self->fuser_size = get_size (reader, "memory_fuser_kernel_size", 7, 1, MAX_WINDOW);
  self->remembered_masks = get_size (reader, "num_maskmem", 7, 1, 64);
  self->remembered_pointers = get_size (reader, "max_object_pointers_in_encoder", 16, 2, 64);
  self->mask_gain = get_real (reader, "sigmoid_scale_for_mem_enc", 20, -1e3f, 1e3f);
  self->mask_offset = get_real (reader, "sigmoid_bias_for_mem_enc", -10, -1e3f, 1e3f);
  require (reader, "memory_fuser_kernel_size", self->fuser_size % 2 == 1);
  expect_size (reader, "memory_fuser_padding", self->fuser_size / 2);
  expect_size (reader, "memory_attention_num_attention_heads", 1);
  expect_size (reader, "memory_attention_downsample_rate", 1);
  expect_size (reader, "mask_downsampler_stride", 2);
  expect_size (reader, "mask_downsampler_padding", 1);
  expect_size (reader, "mask_downsampler_total_stride", 16);
  expect_text (reader, "mask_downsampler_hidden_act", "gelu");
  expect_text (reader, "memory_fuser_hidden_act", "gelu");
  expect_text (reader, "memory_attention_feed_forward_hidden_act", "relu");
  expect_true (reader, "enable_occlusion_spatial_embedding");
  expect_true (reader, "enable_temporal_pos_encoding_for_object_pointers");

  /* Later versions of transformers moved this one. */
  self->rope_theta = get_real (reader, "memory_attention_rope_theta", 10000, 1, 1e9f);
  reader->object = lb_json_get_object (root, "rope_parameters");
  self->rope_theta = get_real (reader, "rope_theta", self->rope_theta, 1, 1e9f);
}

static JsonObject *
parse_file (const char *path, GError **error)
{
  GStatBuf status;
  if (g_stat (path, &status) == 0 && status.st_size > MAX_FILE_BYTES)
    {
      lb_fail (error, LB_ERROR_FORMAT, _ ("It does not describe a SAM 2.1 model"));
      return NULL;
    }

  char *text;
  gsize size;
  if (!lb_memory_check (MAX_FILE_BYTES, error) || !g_file_get_contents (path, &text, &size, error))
    return NULL;
  g_autoptr (GBytes) bytes = g_bytes_new_take (text, size);
  return lb_json_parse (bytes, error);
}

gboolean
lb_network_config_read (LbNetworkConfig *self, const char *path, GError **error)
{
  g_autoptr (JsonObject) root = parse_file (path, error);
  if (root == NULL)
    return FALSE;

  const char *type = lb_json_get_string (root, "model_type");
  *self = (LbNetworkConfig){ .has_memory = g_strcmp0 (type, "sam2_video") == 0 };
  if (!self->has_memory && g_strcmp0 (type, "sam2") != 0)
    return lb_fail (error, LB_ERROR_FORMAT, _ ("It does not describe a SAM 2.1 model"));

  Reader reader = { 0 };
  read_encoder (self, &reader, root);
  read_decoder (self, &reader, root);
  if (self->has_memory)
    read_memory (self, &reader, root);
  return reader.wrong_key == NULL
         || lb_fail (error, LB_ERROR_FORMAT,
                     _ ("“%s” is missing, or has a value that is not supported"), reader.wrong_key);
}
