/* The promptable network, SAM 2.1: encode a view once, then ask it for the object at a point, in a
 * box or like a mask.
 *
 * Any thread may call anything. Encodings of one network take turns, and so do prompts, but a
 * prompt does not wait for an encoding. Cancelling gives G_IO_ERROR_CANCELLED. */
#pragma once

#include "compute/device.h"
#include "core/geometry.h"
#include "network/hub.h"

/* A view is stretched to a square, whose side is a multiple of the step. The network was trained
 * at the full size; half of it costs a fifth as much. */
#define LB_NETWORK_FULL_SIZE 1024
#define LB_NETWORK_SIZE_STEP 32
#define LB_NETWORK_MIN_SIZE 128
#define LB_NETWORK_MAX_SIZE 2048
/* The square's pixels along one cell of a mask, and of the coarsest features. */
#define LB_NETWORK_MASK_STRIDE 4
#define LB_NETWORK_FEATURE_STRIDE 16
#define LB_NETWORK_MAX_POINTS 64
/* Mask 0 is meant for a prompt that leaves no doubt, such as a box or several points. Masks 1 to 3
 * are the readings of a single point: the part, the whole and the clump, in no fixed order. */
#define LB_NETWORK_MASKS 4

typedef struct _LbNetwork LbNetwork;
/* What the network has made of one view. It never changes, and keeps its network alive. */
typedef struct _LbEncoding LbEncoding;

typedef struct
{
  const float *rgb; /* red, green and blue of each pixel, from 0 to 1, in rows without gaps */
  int width, height;
  int size; /* of the square */
} LbNetworkView;

/* In the view's pixels: the centre of the first is (0.5, 0.5). */
typedef struct
{
  float x, y;
  gboolean is_background;
} LbPromptPoint;

/* Any mixture of the three. */
typedef struct
{
  const LbPromptPoint *points;
  int n_points;
  gboolean has_box;
  float left, top, right, bottom;
  const float *mask; /* logits, laid out like one mask of a prediction; or NULL */
} LbPrompt;

typedef struct
{
  int side;                       /* each mask is side × side cells, and covers the whole view */
  float *masks[LB_NETWORK_MASKS]; /* logits: positive inside */
  float iou[LB_NETWORK_MASKS];    /* how well the network expects each to overlap its object */
  float object_score;             /* a logit: positive if there is an object at all */
} LbPrediction;

typedef enum
{
  LB_FEATURES_FINE,   /* stride 4; 32 channels */
  LB_FEATURES_MIDDLE, /* stride 8; 64 channels */
  LB_FEATURES_COARSE, /* stride 16; 256 channels, which say most about what a thing is */
  LB_N_FEATURE_LEVELS,
} LbFeatureLevel;

typedef struct
{
  int side, channels;
  float values[]; /* [y][x][channel], covering the whole view */
} LbFeatureMap;

/* @folder is as for lb_network_locate(); missing files give G_IO_ERROR_NOT_FOUND. A @device that
 * lacks its library of matrix products is replaced by the CPU. The process keeps the network that
 * it opened last, with its cache, so opening that again costs nothing. */
LbNetwork *lb_network_open (const char *folder, LbDevice *device, GCancellable *cancellable,
                            GError **error);
LbNetwork *lb_network_ref (LbNetwork *self);
void lb_network_unref (LbNetwork *self);
const char *lb_network_get_name (LbNetwork *self);
LbDevice *lb_network_get_device (LbNetwork *self);

/* Views are cached by their pixels and size, so there is no key to choose or to invalidate. The
 * encoding that was cancelled last goes on where it stopped, if its view is asked for again. */
LbEncoding *lb_network_encode (LbNetwork *self, const LbNetworkView *view,
                               GCancellable *cancellable, GError **error);
/* The encoding if it is cached, else NULL. Never waits for the network. */
LbEncoding *lb_network_find_encoding (LbNetwork *self, const LbNetworkView *view);
/* The least recently used encodings leave the cache to keep it within @bytes. One of the full size
 * takes 17 MB. */
void lb_network_set_cache_budget (LbNetwork *self, guint64 bytes);

void lb_encoding_unref (LbEncoding *self);
/* The view's sizes, without its pixels. */
LbNetworkView lb_encoding_get_view (const LbEncoding *self);
/* A copy, for g_free(). */
LbFeatureMap *lb_encoding_read_features (LbEncoding *self, LbFeatureLevel level, GError **error);

/* One prediction for each prompt, in a single block for g_free(). Each takes 1 MB at the full size,
 * so ask for thousands in several calls. */
LbPrediction *lb_encoding_prompt (LbEncoding *self, const LbPrompt *prompts, int n_prompts,
                                  GCancellable *cancellable, GError **error);

/* Stretches @mask of @self bilinearly over @width × @height pixels. */
void lb_prediction_stretch (const LbPrediction *self, int mask, float *logits, int width,
                            int height);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbNetwork, lb_network_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbEncoding, lb_encoding_unref)
