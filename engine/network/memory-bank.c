/* Only the decoder runs in the prompts' pass, so that hovering does not wait for the rest. */
#include "network/memory-bank.h"

#include "core/memory.h"
#include "network/network-private.h"
#include "network/prompt-encoder.h"

#include <float.h>

typedef struct
{
  LbTensor *map;
  float *pointer;
  int time;
  gboolean was_given;
} Entry;

struct _LbMemoryBank
{
  LbNetwork *network;
  LbWeights *weights;
  int recent;
  int size;           /* of the encodings; 0 until the first */
  int time;           /* of the next view */
  GPtrArray *entries; /* the oldest first */
  LbMemoryPlaces places;
};

static Entry *
new_entry (const LbMemoryBank *self, gboolean was_given)
{
  Entry entry = { NULL, g_new0 (float, self->weights->config.channels), self->time, was_given };
  return g_memdup2 (&entry, sizeof entry);
}

static void
free_entry (Entry *entry)
{
  g_clear_pointer (&entry->map, lb_tensor_free);
  g_free (entry->pointer);
  g_free (entry);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Entry, free_entry)

LbMemoryBank *
lb_memory_bank_new (LbNetwork *network, int recent, GError **error)
{
  const LbNetworkConfig *config = &network->weights->config;
  if (!config->has_memory)
    {
      lb_fail (error, LB_ERROR_INVALID,
               _ ("The network “%s” has no memory layers, so it cannot follow an object"),
               network->name);
      return NULL;
    }

  LbMemoryBank *self = g_new (LbMemoryBank, 1);
  int most = MIN (config->remembered_masks, config->remembered_pointers) - 1;
  *self = (LbMemoryBank){ lb_network_ref (network), network->weights, CLAMP (recent, 0, most),
                          .entries = g_ptr_array_new_with_free_func ((GDestroyNotify) free_entry) };
  return self;
}

void
lb_memory_bank_free (LbMemoryBank *self)
{
  g_ptr_array_unref (self->entries);
  lb_memory_places_clear (&self->places);
  lb_network_unref (self->network);
  g_free (self);
}

/* Moves on to the next view, and forgets what that one will not attend to. */
static void
advance (LbMemoryBank *self, Entry *newest)
{
  g_ptr_array_add (self->entries, newest);
  self->time++;
  int given = 1; /* the first entry, which stays */
  for (guint i = self->entries->len - 1; i > 0; i--)
    {
      Entry *entry = self->entries->pdata[i];
      int age = self->time - entry->time;
      if (entry->was_given ? ++given > LB_MEMORY_BANK_MAX_MASKS
                           : age >= self->weights->config.remembered_pointers)
        g_ptr_array_remove_index (self->entries, i);
      else if (!entry->was_given && age > self->recent)
        g_clear_pointer (&entry->map, lb_tensor_free);
    }
}

void
lb_memory_bank_rewind (LbMemoryBank *self)
{
  self->time = 0;
  for (guint i = self->entries->len; i-- > 0;)
    {
      const Entry *entry = self->entries->pdata[i];
      if (entry->was_given)
        self->time = MAX (self->time, entry->time + 1);
      else
        g_ptr_array_remove_index (self->entries, i);
    }
}

static gboolean
check_encoding (const LbMemoryBank *self, const LbEncoding *encoding, GError **error)
{
  return (encoding->network == self->network
          && (self->size == 0 || self->size == encoding->view.size))
         || lb_fail (error, LB_ERROR_INVALID,
                     _ ("An object can only be followed through views that one network has encoded "
                        "at one size"));
}

static LbTensor *
get_coarse (const LbEncoding *encoding)
{
  return encoding->features->levels[LB_FEATURES_COARSE];
}

/* Runs the decoder on @features, and makes @entry's pointer from the best of the three readings. */
static LbPrediction *
decode (LbMemoryBank *self, LbEncoding *encoding, const LbTensor *features, const float *logits,
        gboolean is_absent, Entry *entry, int *best, GCancellable *cancellable, GError **error)
{
  g_autofree LbPrediction *found = lb_predictions_new (&encoding->view, 1, error);
  LbPass *pass =
      found ? lb_shared_pass_begin (&self->network->prompting, cancellable, error) : NULL;
  if (pass == NULL)
    return NULL;

  LbDecoderInput input = { &encoding->view, encoding->features->levels, features };
  LbTensor *tokens =
      lb_decoder_run (self->weights->decoder, pass, input, &(LbPrompt){ .mask = logits }, 1, found);
  *best = 1;
  for (int i = 2; i < LB_NETWORK_MASKS; i++)
    if (found->iou[i] > found->iou[*best])
      *best = i;
  LbMatrix token =
      lb_matrix_crop (lb_tensor_matrix (tokens), LB_TOKEN_MASKS + *best, 0, 1, tokens->columns);
  lb_memory_encoder_make_pointer (self->weights->memory_encoder, pass,
                                  found->object_score > 0 && !is_absent ? &token : NULL,
                                  entry->pointer);
  lb_tensor_free (tokens);
  return lb_network_finish_prompting (self->network, error)
                 && lb_predictions_check (found, 1, error)
             ? g_steal_pointer (&found)
             : NULL;
}

/* Makes @entry's map, and the @logits of a prompt unless they are NULL. */
static gboolean
memorize (LbMemoryBank *self, LbEncoding *encoding, const float *values, int width, int height,
          LbMaskKind kind, Entry *entry, float *logits, GCancellable *cancellable, GError **error)
{
  LbPass *pass = lb_shared_pass_begin (&self->network->encoding, cancellable, error);
  if (pass == NULL)
    return FALSE;

  const LbMemoryEncoder *encoder = self->weights->memory_encoder;
  int size = encoding->view.size;
  StretchParams stretch = { width, height, size, size, 1, -FLT_MAX, FLT_MAX, .gain = { 1 } };
  LbTensor *mask = lb_pass_upload (pass, values, height, width);
  lb_tensor_replace (&mask, lb_stretch (pass, mask, stretch));
  entry->map = lb_memory_encoder_make_map (encoder, pass, get_coarse (encoding), mask, kind, size);
  if (logits != NULL)
    lb_memory_encoder_make_prompt (encoder, pass, mask, size, logits);
  lb_tensor_free (mask);
  return lb_network_finish_encoding (self->network, NULL, error);
}

static gboolean
add (LbMemoryBank *self, LbEncoding *encoding, const float *mask, gboolean was_given,
     GCancellable *cancellable, GError **error)
{
  LbNetworkView view = encoding->view;
  gboolean is_absent = TRUE;
  for (gsize i = 0; i < (gsize) view.width * view.height && is_absent; i++)
    is_absent = !(mask[i] >= 0.5f);

  int side = view.size / LB_NETWORK_MASK_STRIDE, best;
  g_autoptr (Entry) entry = new_entry (self, was_given);
  g_autofree float *logits =
      check_encoding (self, encoding, error) ? lb_try_new (float, side *side, error) : NULL;
  if (logits == NULL
      || !memorize (self, encoding, mask, view.width, view.height,
                    is_absent ? LB_MASK_ABSENT : LB_MASK_GIVEN, entry, logits, cancellable, error))
    return FALSE;
  g_autofree LbPrediction *found = decode (self, encoding, get_coarse (encoding), logits, is_absent,
                                           entry, &best, cancellable, error);
  if (found == NULL)
    return FALSE;

  self->size = view.size;
  advance (self, g_steal_pointer (&entry));
  return TRUE;
}

gboolean
lb_memory_bank_add_mask (LbMemoryBank *self, LbEncoding *encoding, const float *mask,
                         GCancellable *cancellable, GError **error)
{
  return add (self, encoding, mask, TRUE, cancellable, error);
}

gboolean
lb_memory_bank_add_answer (LbMemoryBank *self, LbEncoding *encoding, const float *mask,
                           GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (self->entries->len > 0, FALSE);
  return add (self, encoding, mask, FALSE, cancellable, error);
}

static LbTensor *
recall (LbMemoryBank *self, LbEncoding *encoding, GCancellable *cancellable, GError **error)
{
  int count = (int) self->entries->len, side = self->size / LB_NETWORK_FEATURE_STRIDE;
  g_autofree LbRecollection *past = g_new (LbRecollection, count);
  for (int i = 0; i < count; i++)
    {
      const Entry *entry = self->entries->pdata[i];
      past[i] = (LbRecollection){ entry->map, entry->pointer, self->time - entry->time,
                                  entry->was_given };
    }

  LbPass *pass = lb_shared_pass_begin (&self->network->encoding, cancellable, error);
  if (pass == NULL)
    return NULL;
  g_autoptr (LbTensor) features = NULL;
  if (self->places.side == side
      || lb_memory_places_init (&self->places, &self->weights->config, pass, side, error))
    features = lb_memory_attention_run (self->weights->memory_attention, pass,
                                        get_coarse (encoding), &self->places, past, count);
  if (lb_network_finish_encoding (self->network, NULL, features ? error : NULL))
    return g_steal_pointer (&features);
  lb_memory_places_clear (&self->places);
  return NULL;
}

LbPrediction *
lb_memory_bank_follow (LbMemoryBank *self, LbEncoding *encoding, int *best,
                       GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (self->entries->len > 0, NULL);
  g_autoptr (LbTensor) features =
      check_encoding (self, encoding, error) ? recall (self, encoding, cancellable, error) : NULL;
  if (features == NULL)
    return NULL;

  g_autoptr (Entry) entry = new_entry (self, FALSE);
  g_autofree LbPrediction *found =
      decode (self, encoding, features, NULL, FALSE, entry, best, cancellable, error);
  if (found == NULL
      || !memorize (self, encoding, found->masks[*best], found->side, found->side,
                    found->object_score > 0 ? LB_MASK_LOGITS : LB_MASK_ABSENT, entry, NULL,
                    cancellable, error))
    return NULL;

  advance (self, g_steal_pointer (&entry));
  return g_steal_pointer (&found);
}
