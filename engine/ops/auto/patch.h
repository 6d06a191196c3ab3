/* One window of the image at working size, and what the model believes of its cells. */
#pragma once

#include "ops/auto/graph.h"
#include "ops/auto/marks.h"
#include "ops/auto/sampler.h"

typedef struct
{
  LbAutoGrid grid;
  LbAutoSampler sampler;
  LbAutoRaster raster; /* owns its arrays */
  GArray *labels_of_marks;

  /* On the device. */
  LbBuffer *raw_colors, *colors;
  LbBuffer *beliefs; /* from -1, background, to 1 */
  LbBuffer *labels;  /* the object that each cell would belong to */
  LbBuffer *node_at, *edges;
} LbAutoPatch;

/* Reads the window's colours and marks. */
LbAutoPatch *lb_auto_patch_new (LbJob *job, const LbImage *image, const LbAutoMarks *marks,
                                const LbAutoGrid *window, GError **error);
void lb_auto_patch_free (LbAutoPatch *self);

/* Sets the beliefs, labels and edges, from that many graphs of different layout. */
gboolean lb_auto_patch_judge (LbAutoPatch *self, LbJob *job, int n_opinions, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoPatch, lb_auto_patch_free)
