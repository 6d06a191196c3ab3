/* The automatic model on a volume. docs/models.md explains it.
 *
 * Each new object is outlined on its slice and carried outwards. A pass in 3D then gives a second
 * reading, the network revises the better of the two, and the strokes that still disagree are
 * corrections. A step is a slice or a piece of a pass, so the work shows as it goes. */
#pragma once

#include "ops/auto/pass.h"

typedef struct _LbAutoVolume LbAutoVolume;

/* Sets @self, or leaves it NULL where a single pass suits @task better: on a flat image, with a
 * first contour or an erased stroke, and for a crowd. */
gboolean lb_auto_volume_start (const LbAutoTask *task, gboolean uses_network, LbAutoVolume **self,
                               GError **error);
void lb_auto_volume_free (LbAutoVolume *self);

/* Takes one step, and tells @solver. */
gboolean lb_auto_volume_advance (LbAutoVolume *self, LbSolver *solver, GError **error);
LbAutoResult lb_auto_volume_show (LbAutoVolume *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoVolume, lb_auto_volume_free)
