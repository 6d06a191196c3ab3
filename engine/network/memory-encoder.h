/* Makes the two things that are remembered of an object in one view: a map of its mask fused with
 * the view's features, and a pointer, which is one token that stands for the whole object. */
#pragma once

#include "network/configuration.h"
#include "network/loader.h"

typedef struct _LbMemoryEncoder LbMemoryEncoder;

typedef enum
{
  LB_MASK_GIVEN,  /* 1 inside and 0 outside */
  LB_MASK_LOGITS, /* as the decoder gives them */
  LB_MASK_ABSENT, /* there is no object, whatever the values */
} LbMaskKind;

/* For g_free(). */
LbMemoryEncoder *lb_memory_encoder_load (LbLoader *loader, const LbNetworkConfig *config);

/* @mask has a row for each pixel of the network's square of @size. The map outlives the pass. */
LbTensor *lb_memory_encoder_make_map (const LbMemoryEncoder *self, LbPass *pass,
                                      const LbTensor *features, const LbTensor *mask,
                                      LbMaskKind kind, int size);
/* From one of the decoder's mask tokens, or from NULL where there is no object. */
void lb_memory_encoder_make_pointer (const LbMemoryEncoder *self, LbPass *pass,
                                     const LbMatrix *token, float *pointer);
/* Turns a given mask into the logits that prompt the decoder for its token. */
void lb_memory_encoder_make_prompt (const LbMemoryEncoder *self, LbPass *pass, const LbTensor *mask,
                                    int size, float *logits);
