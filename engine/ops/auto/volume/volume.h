/* The automatic model on a volume. docs/models.md explains it.
 *
 * Each new object is outlined on its slice, carried outwards, and read again in 3D. The network
 * then revises it, and the strokes that still disagree are corrections. A step is a slice or a
 * reading, so the work shows as it goes. */
#pragma once

#include "ops/auto/pass.h"

typedef struct _LbAutoVolume LbAutoVolume;

/* Sets @self, or leaves it NULL where a single pass suits @task better: on a flat image, with a
 * first contour or an erased stroke, and for a crowd. */
gboolean lb_auto_volume_start (const LbAutoTask *task, gboolean uses_network, LbAutoVolume **self,
                               GError **error);
void lb_auto_volume_free (LbAutoVolume *self);

/* Takes a step, or up to @max_steps of a carry, and tells @solver. */
gboolean lb_auto_volume_advance (LbAutoVolume *self, LbSolver *solver, int max_steps,
                                 GError **error);
LbAutoResult lb_auto_volume_show (LbAutoVolume *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoVolume, lb_auto_volume_free)
