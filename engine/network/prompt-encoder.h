/* Turns prompts into what the decoder takes: points and corners become tokens, and a mask is added
 * to the features. */
#pragma once

#include "network/configuration.h"
#include "network/loader.h"
#include "network/network.h"

/* The tokens that begin every prompt, and that the decoder turns into its answers. */
enum
{
  LB_TOKEN_OBJECT,
  LB_TOKEN_IOU,
  LB_TOKEN_MASKS,
  LB_ANSWER_TOKENS = LB_TOKEN_MASKS + LB_NETWORK_MASKS,
};

typedef struct _LbPromptEncoder LbPromptEncoder;

LbPromptEncoder *lb_prompt_encoder_load (LbLoader *loader, const LbNetworkConfig *config);
void lb_prompt_encoder_free (LbPromptEncoder *self);

int lb_prompt_count_tokens (const LbPrompt *prompt);
/* The next two take prompts that are alike in their number of tokens, and in having a mask. */
LbTensor *lb_prompt_encoder_make_tokens (const LbPromptEncoder *self, LbPass *pass,
                                         const LbNetworkView *view, const LbPrompt *prompts,
                                         int count);
/* The coarse @features, once for each prompt. */
LbTensor *lb_prompt_encoder_add_masks (const LbPromptEncoder *self, LbPass *pass,
                                       const LbTensor *features, int side, const LbPrompt *prompts,
                                       int count);
/* Where each cell of a grid lies, in the code that the points have. */
LbTensor *lb_prompt_encoder_locate_cells (const LbPromptEncoder *self, LbPass *pass, int side);
