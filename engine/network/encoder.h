/* The image encoder: Hiera, a transformer in four stages that attends within windows, and the neck
 * that turns its stages into three maps of features. */
#pragma once

#include "network/configuration.h"
#include "network/loader.h"
#include "network/network.h"

typedef struct _LbEncoder LbEncoder;

typedef struct
{
  int n_blocks;   /* that are done */
  LbTensor *grid; /* what the last of them gave; NULL before the first and after the last */
} LbEncoderProgress;

/* For g_free(). */
LbEncoder *lb_encoder_load (LbLoader *loader, const LbNetworkConfig *config);
/* Starts from @progress, which is zeroed at first. If the pass is cancelled, @progress and
 * @features are left for another run on the same view to go on from. Both outlive the pass. */
void lb_encoder_run (const LbEncoder *self, LbPass *pass, const LbNetworkView *view,
                     LbEncoderProgress *progress, LbTensor *features[LB_N_FEATURE_LEVELS]);
