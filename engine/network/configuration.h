/* The network's sizes, from the config.json that transformers writes. */
#pragma once

#include "core/common.h"

#define LB_ENCODER_STAGES 4
#define LB_MAX_ENCODER_BLOCKS 128
#define LB_MAX_REPEATED_LAYERS 4

typedef struct
{
  int blocks, channels, heads, window;
} LbStageConfig;

typedef struct
{
  LbStageConfig stages[LB_ENCODER_STAGES];
  gboolean is_global[LB_MAX_ENCODER_BLOCKS]; /* the block attends to all tokens, not to a window */
  int position_height, position_width;
  float mlp_ratio, encoder_epsilon;

  int channels; /* of the coarse features and of the decoder */
  int mask_channels;
  float mask_epsilon;
  int decoder_layers, decoder_heads, decoder_mlp_channels, cross_channels;
  int iou_depth, iou_channels;

  gboolean has_memory;
  int memory_channels, memory_layers, memory_mlp_channels;
  int fuser_layers, fuser_mlp_channels, fuser_size;
  int remembered_masks, remembered_pointers;
  float rope_theta, mask_gain, mask_offset;
} LbNetworkConfig;

/* Refuses other models, and variants of this one that the layers here cannot compute. */
gboolean lb_network_config_read (LbNetworkConfig *self, const char *path, GError **error);
