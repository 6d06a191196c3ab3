/* The network's outline of the object under one stroke, chosen from those that it offers. */
#pragma once

#include "ops/auto/prompts.h"
#include "ops/auto/view.h"

typedef struct
{
  LbLabel label;
  LbBox view;
  int side;
  float *logits; /* side × side, stretched over the view */
  float trust;   /* from 0 to 1: its share of the logit, beside the classifier's */
} LbAutoProposal;

/* What is known before the network is asked. */
typedef struct
{
  LbNetwork *network;
  const LbImage *image;
  const LbAutoClipping *clipping;
  const LbAutoLayer *strokes;
  const LbAutoLayer *objects; /* as the classifier found them alone */
  GCancellable *cancellable;
} LbAutoProposer;

gboolean lb_auto_propose (const LbAutoProposer *self, guint stroke, LbAutoProposal *proposal,
                          GError **error);
void lb_auto_proposal_clear (LbAutoProposal *self);

/* At a place in the image, where the first pixel's middle is (0.5, 0.5). */
float lb_auto_proposal_logit (const LbAutoProposal *self, float x, float y);
