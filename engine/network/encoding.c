/* Encoding a view, and prompting the encoding. */
#include "core/memory.h"
#include "core/parallel.h"
#include "network/network-private.h"

#define STRETCHED_ROWS_IN_PIECE 32

static gboolean
check_view (const LbNetworkView *view, GError **error)
{
  if (view->size < LB_NETWORK_MIN_SIZE || view->size > LB_NETWORK_MAX_SIZE
      || view->size % LB_NETWORK_SIZE_STEP != 0)
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("The network’s input size must be a multiple of %d from %d to %d"),
                    LB_NETWORK_SIZE_STEP, LB_NETWORK_MIN_SIZE, LB_NETWORK_MAX_SIZE);
  if (MIN (view->width, view->height) < 1 || MAX (view->width, view->height) > LB_MAX_SIDE)
    return lb_fail (error, LB_ERROR_INVALID, _ ("The network cannot look at %d × %d pixels"),
                    view->width, view->height);
  return TRUE;
}

/* Takes @features, which may be NULL. */
static LbEncoding *
new_encoding (LbNetwork *network, LbFeatures *features)
{
  if (features == NULL)
    return NULL;
  LbEncoding *self = g_atomic_rc_box_new (LbEncoding);
  LbViewKey key = features->key;
  *self =
      (LbEncoding){ lb_network_ref (network), features, { NULL, key.width, key.height, key.size } };
  return self;
}

static LbDraft
take_draft (LbNetwork *self, LbViewKey key)
{
  LbDraft draft = self->interrupted;
  if (draft.features == NULL || !lb_view_keys_equal (draft.features->key, key))
    return (LbDraft){ lb_features_new (key) };
  self->interrupted = (LbDraft){ 0 };
  return draft;
}

static LbFeatures *
compute_features (LbNetwork *self, const LbNetworkView *view, LbViewKey key,
                  GCancellable *cancellable, GError **error)
{
  LbPass *pass = lb_shared_pass_begin (&self->encoding, cancellable, error);
  if (pass == NULL)
    return NULL;

  /* The thread whose turn it was may have had the same view. */
  g_autoptr (LbFeatures) features = lb_feature_cache_find (&self->cache, key);
  if (features != NULL)
    return lb_network_finish_encoding (self, NULL, error) ? g_steal_pointer (&features) : NULL;

  LbDraft draft = take_draft (self, key);
  features = lb_features_ref (draft.features);
  lb_encoder_run (self->weights->encoder, pass, view, &draft.progress, features->levels);
  return lb_network_finish_encoding (self, &draft, error) ? g_steal_pointer (&features) : NULL;
}

LbEncoding *
lb_network_encode (LbNetwork *self, const LbNetworkView *view, GCancellable *cancellable,
                   GError **error)
{
  if (!check_view (view, error))
    return NULL;

  LbViewKey key = lb_view_get_key (view);
  g_autoptr (GError) failure = NULL;
  LbFeatures *features = lb_feature_cache_find (&self->cache, key);
  if (features == NULL)
    features = compute_features (self, view, key, cancellable, &failure);
  if ((g_error_matches (failure, LB_ERROR, LB_ERROR_DEVICE_MEMORY)
       || g_error_matches (failure, LB_ERROR, LB_ERROR_TOO_LARGE))
      && lb_feature_cache_empty (&self->cache))
    features = compute_features (self, view, key, cancellable, error);
  else if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return new_encoding (self, features);
}

LbEncoding *
lb_network_find_encoding (LbNetwork *self, const LbNetworkView *view)
{
  if (!check_view (view, NULL))
    return NULL;
  return new_encoding (self, lb_feature_cache_find (&self->cache, lb_view_get_key (view)));
}

static void
clear_encoding (gpointer data)
{
  LbEncoding *self = data;
  lb_features_unref (self->features);
  lb_network_unref (self->network);
}

void
lb_encoding_unref (LbEncoding *self)
{
  g_atomic_rc_box_release_full (self, clear_encoding);
}

LbNetworkView
lb_encoding_get_view (const LbEncoding *self)
{
  return self->view;
}

LbFeatureMap *
lb_encoding_read_features (LbEncoding *self, LbFeatureLevel level, GError **error)
{
  g_return_val_if_fail (level < LB_N_FEATURE_LEVELS, NULL);
  const LbTensor *tensor = self->features->levels[level];
  g_autofree LbFeatureMap *map =
      lb_try_alloc (1, sizeof *map + lb_buffer_get_size (tensor->buffer), error);
  if (map == NULL)
    return NULL;

  map->side = self->view.size / LB_NETWORK_MASK_STRIDE >> level;
  map->channels = tensor->columns;
  LbPass *pass = lb_shared_pass_begin (&self->network->prompting, NULL, error);
  lb_pass_read (pass, tensor, 0, tensor->rows, map->values);
  return lb_network_finish_prompting (self->network, error) ? g_steal_pointer (&map) : NULL;
}

static gboolean
check_prompt (const LbPrompt *prompt, int side, GError **error)
{
  if (prompt->n_points < 0 || prompt->n_points > LB_NETWORK_MAX_POINTS)
    return lb_fail (error, LB_ERROR_INVALID, _ ("A prompt can have at most %d points"),
                    LB_NETWORK_MAX_POINTS);

  gboolean is_finite =
      !prompt->has_box || isfinite (prompt->left + prompt->top + prompt->right + prompt->bottom);
  for (int i = 0; i < prompt->n_points; i++)
    is_finite &= isfinite (prompt->points[i].x + prompt->points[i].y) != 0;
  for (int i = 0; prompt->mask != NULL && i < side * side; i++)
    is_finite &= isfinite (prompt->mask[i]) != 0;
  return is_finite || lb_fail (error, LB_ERROR_INVALID, _ ("A prompt’s numbers must be finite"));
}

LbPrediction *
lb_encoding_prompt (LbEncoding *self, const LbPrompt *prompts, int n_prompts,
                    GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (n_prompts >= 0, NULL);
  for (int i = 0; i < n_prompts; i++)
    if (!check_prompt (&prompts[i], self->view.size / LB_NETWORK_MASK_STRIDE, error))
      return NULL;
  g_autofree LbPrediction *predictions = lb_predictions_new (&self->view, n_prompts, error);
  if (predictions == NULL)
    return NULL;

  LbNetwork *network = self->network;
  LbDecoderInput input = { &self->view, self->features->levels };
  for (int first = 0, count; first < n_prompts; first += count)
    {
      LbPass *pass = lb_shared_pass_begin (&network->prompting, cancellable, error);
      if (pass == NULL)
        return NULL;
      count = lb_decoder_count_batch (pass, &self->view, prompts + first, n_prompts - first);
      lb_tensor_free (lb_decoder_run (network->weights->decoder, pass, input, prompts + first,
                                      count, predictions + first));
      if (!lb_network_finish_prompting (network, error))
        return NULL;
    }
  return lb_predictions_check (predictions, n_prompts, error) ? g_steal_pointer (&predictions)
                                                              : NULL;
}

typedef struct
{
  const float *cells;
  float *pixels;
  int side, width, height;
} Stretching;

/* The cell before the centre of @pixel, and how far that centre lies towards the next cell. */
static inline int
find_cell (int pixel, float scale, int side, float *share)
{
  float at = CLAMP ((pixel + 0.5f) * scale - 0.5f, 0, side - 1);
  int cell = MIN ((int) at, side - 2);
  *share = at - cell;
  return cell;
}

static void
stretch_rows (gpointer data, gsize begin, gsize end)
{
  const Stretching *job = data;
  int side = job->side;
  float line[LB_NETWORK_MAX_SIZE / LB_NETWORK_MASK_STRIDE], share;
  float scale_x = (float) side / job->width, scale_y = (float) side / job->height;
  for (gsize y = begin; y < end; y++)
    {
      const float *above = job->cells + find_cell ((int) y, scale_y, side, &share) * side;
      for (int u = 0; u < side; u++)
        line[u] = above[u] + share * (above[side + u] - above[u]);
      for (int x = 0; x < job->width; x++)
        {
          const float *left = line + find_cell (x, scale_x, side, &share);
          job->pixels[y * job->width + x] = left[0] + share * (left[1] - left[0]);
        }
    }
}

void
lb_prediction_stretch (const LbPrediction *self, int mask, float *logits, int width, int height)
{
  g_return_if_fail (mask >= 0 && mask < LB_NETWORK_MASKS);
  lb_parallel_for (height, STRETCHED_ROWS_IN_PIECE, stretch_rows,
                   &(Stretching){ self->masks[mask], logits, self->side, width, height });
}
