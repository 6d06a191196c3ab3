/* The image encoder: Hiera, a transformer in four stages that attends within windows, and the neck
 * that turns its stages into three maps of features. */
#pragma once

#include "network/configuration.h"
#include "network/loader.h"
#include "network/network.h"

typedef struct _LbEncoder LbEncoder;

/* For g_free(). */
LbEncoder *lb_encoder_load (LbLoader *loader, const LbNetworkConfig *config);
/* The @features outlive the pass. */
void lb_encoder_run (const LbEncoder *self, LbPass *pass, const LbNetworkView *view,
                     LbTensor *features[LB_N_FEATURE_LEVELS]);
