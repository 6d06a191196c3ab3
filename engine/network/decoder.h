/* The mask decoder: from a view's features and a prompt to masks and their scores. */
#pragma once

#include "network/configuration.h"
#include "network/loader.h"
#include "network/network.h"

typedef struct _LbDecoder LbDecoder;

typedef struct
{
  const LbNetworkView *view;
  LbTensor *const *features;
  /* The coarse features after the memory's attention; NULL for a view on its own. */
  const LbTensor *remembered;
} LbDecoderInput;

LbDecoder *lb_decoder_load (LbLoader *loader, const LbNetworkConfig *config);
void lb_decoder_free (LbDecoder *self);

/* How many of these prompts, from the first on, can run together. */
int lb_decoder_count_batch (LbPass *pass, const LbNetworkView *view, const LbPrompt *prompts,
                            int count);
/* Fills in a batch's @predictions, and returns its tokens. Only one pass may run at a time. */
LbTensor *lb_decoder_run (LbDecoder *self, LbPass *pass, LbDecoderInput input,
                          const LbPrompt *prompts, int count, LbPrediction *predictions);
/* Call it after a pass has failed: what that pass computed for later ones is not to be trusted. */
void lb_decoder_forget (LbDecoder *self);

/* Room for predictions, with each one's masks in a row. For g_free(). */
LbPrediction *lb_predictions_new (const LbNetworkView *view, int count, GError **error);
gboolean lb_predictions_check (const LbPrediction *predictions, int count, GError **error);
