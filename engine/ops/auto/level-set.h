/* The level set, which settles first on a crop's cells and then on the pixels near its front. */
#pragma once

#include "ops/auto/crop.h"

typedef struct
{
  double smooth, grow;
} LbAutoOutlineStyle;

/* A level set on the host. The labels are those that the cells would have if inside. */
typedef struct
{
  LbAutoGrid grid;
  const float *phi;
  const LbLabel *labels;
  LbBuffer *phi_memory, *label_memory;
} LbAutoLevelSet;

static inline LbLabel
lb_auto_level_set_label (const LbAutoLevelSet *self, int cell)
{
  return self->phi[cell] > 0 ? self->labels[cell] : 0;
}

void lb_auto_level_set_clear (LbAutoLevelSet *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbAutoLevelSet, lb_auto_level_set_clear)

/* Settles the whole crop. The result also replaces the crop's scores. Wait before reading either.
 */
gboolean lb_auto_settle_cells (LbAutoCrop *crop, LbJob *job, LbAutoOutlineStyle style,
                               LbAutoLevelSet *level_set, GError **error);

/* Settles the pixels of @box, and a margin round it. Wait before reading them. */
gboolean lb_auto_settle_pixels (LbAutoCrop *crop, LbJob *job, LbAutoOutlineStyle style, LbBox box,
                                LbAutoLevelSet *level_set, GError **error);
