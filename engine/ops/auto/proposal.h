/* The network's outline of one subject, chosen from those that it offers. */
#pragma once

#include "ops/auto/inquiry.h"

typedef struct
{
  LbLabel label;
  LbAutoSketch sketch; /* owns its logits */
  float trust;         /* from 0 to 1: its share of the logit, beside the classifier's */
} LbAutoProposal;

/* A @reading of 0 is the best outline. Higher ones step through the distinct others, from small to
 * large, and then round again. */
gboolean lb_auto_propose (const LbAutoViewer *viewer, const LbAutoSubject *subject, int reading,
                          LbAutoProposal *proposal, GError **error);
void lb_auto_proposal_clear (LbAutoProposal *self);
