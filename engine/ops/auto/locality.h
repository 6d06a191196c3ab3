/* Keeps a correction near its stroke where the classifier would remake the whole object. */
#pragma once

#include "ops/auto/crop.h"

typedef struct
{
  LbLabel label;       /* of the object that is corrected */
  gboolean is_removal; /* else it gains */
  gint32 *cells;       /* those that would change, the stroke's own first */
  int n_cells, n_painted;
} LbAutoCorrection;

/* Moves the cells that may change to the front, in their order, and returns their count. @accepted
 * has each cell's label so far. */
int lb_auto_keep_local (const LbAutoCrop *crop, const LbLabel *accepted,
                        LbAutoCorrection correction);
