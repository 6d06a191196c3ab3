/* One crop of the image at working size, and the classifier's scores of its cells. */
#pragma once

#include "ops/auto/graph.h"
#include "ops/auto/proposal.h"
#include "ops/auto/sampler.h"

typedef struct
{
  LbAutoGrid grid;
  LbAutoSampler sampler;
  LbAutoRaster raster; /* owns its arrays */
  GArray *seed_labels;
  const LbTileMap *masks; /* at full size; NULL where the crop holds none */

  /* On the device. */
  LbBuffer *raw_colors, *colors;
  LbBuffer *scores; /* twice the probability of an object, less 1 */
  LbBuffer *labels; /* the object that each cell would belong to */
  LbBuffer *node_at, *edges;
} LbAutoCrop;

/* Reads the crop's colours and prompts. */
LbAutoCrop *lb_auto_crop_new (LbJob *job, const LbImage *image, const LbAutoClipping *clipping,
                              const LbAutoPrompts *prompts, const LbAutoGrid *grid, GError **error);
void lb_auto_crop_free (LbAutoCrop *self);

/* Lays @proposals, of LbAutoProposal, over the cells. NULL does nothing. */
gboolean lb_auto_crop_add_proposals (LbAutoCrop *self, GArray *proposals, GError **error);

/* Sets the scores, labels and edges, as the mean of that many partitions. */
gboolean lb_auto_crop_classify (LbAutoCrop *self, LbJob *job, int n_predictions, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoCrop, lb_auto_crop_free)
