/* Revises an object by following its outline from the painted slice with the network's memory.
 *
 * Only a few slices are encoded, small and cropped, and the surface is lofted between them. The
 * network draws better outlines than the carry, but it runs on past an object's end. So it is
 * believed where the two agree, and elsewhere only while it is very sure. */
#pragma once

#include "network/network.h"
#include "ops/auto/volume/contrast.h"
#include "ops/auto/volume/solid.h"

typedef struct _LbAutoSweep LbAutoSweep;

/* It starts from @outline's part on @mark's slice. @solid is the object as it was found without
 * the network, and is revised in place. All but @outline must outlive it. */
LbAutoSweep *lb_auto_sweep_new (const LbAutoMark *mark, const LbAutoContrast *contrast,
                                LbNetwork *network, const LbTileMap *outline, LbTileMap *solid,
                                GError **error);
void lb_auto_sweep_free (LbAutoSweep *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoSweep, lb_auto_sweep_free)

/* Encodes one slice. */
gboolean lb_auto_sweep_advance (LbAutoSweep *self, GError **error);
double lb_auto_sweep_get_progress (const LbAutoSweep *self);
gboolean lb_auto_sweep_is_done (const LbAutoSweep *self);
