/* One crop of the image at working size, and the classifier's scores of its cells. */
#pragma once

#include "ops/auto/cache.h"
#include "ops/auto/ensemble.h"
#include "ops/auto/proposal.h"
#include "ops/auto/sampler.h"

typedef struct
{
  LbAutoGrid grid;
  LbAutoRaster raster; /* its colours and gradient are the samples' */
  GArray *seed_labels;
  const LbTileMap *masks; /* at full size; NULL where the crop holds none */
  LbAutoSamples *samples;
  GObject *cache;                                   /* which gets the samples in the end; or NULL */
  gboolean is_sampled;                              /* and the device has been waited for */
  LbAutoPrediction predictions[LB_AUTO_PARTITIONS]; /* until they are spread */
  int n_predictions;

  /* On the device. */
  LbBuffer *scores; /* twice the probability of an object, less 1 */
  LbBuffer *labels; /* the object that each cell would belong to */
  LbBuffer *node_at, *edges;
} LbAutoCrop;

/* The steps come in this order. Those without a queue may run for several crops at once. */

/* Reads the crop's prompts, and fits its colours for @device or finds them in @cache, which may be
 * NULL. */
LbAutoCrop *lb_auto_crop_new (LbImage *image, const LbAutoClipping *clipping,
                              const LbAutoPrompts *prompts, const LbAutoGrid *grid,
                              LbDevice *device, GObject *cache, GError **error);
/* Lays @proposals, of LbAutoProposal, over the cells. NULL does nothing. */
gboolean lb_auto_crop_add_proposals (LbAutoCrop *self, GArray *proposals, GError **error);
/* Reads the colours, unless they were kept. Wait for the queue after it. */
void lb_auto_crop_sample (LbAutoCrop *self, LbQueue *queue);
/* Classifies those partitions. It asks @job only whether to go on. */
gboolean lb_auto_crop_predict (LbAutoCrop *self, LbJob *job, LbAutoPartitions partitions,
                               GError **error);
/* Sets the scores, labels and edges, as the mean of the predictions. */
gboolean lb_auto_crop_spread (LbAutoCrop *self, LbJob *job, GError **error);

void lb_auto_crop_free (LbAutoCrop *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoCrop, lb_auto_crop_free)
