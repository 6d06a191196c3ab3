/* Fits an image and its strokes to DRLSE's settings, which were made for clean 8-bit pictures. */
#pragma once

#include "ops/drlse/edge-map.h"

/* Sets @source's scale so that edges are strong while noise stays too weak to stop the contour. */
gboolean lb_drlse_choose_scale (LbJob *job, LbEdgeSource *source, GError **error);

/* Widens each stroke of @strokes to about @radius, where tension would otherwise shrink it away. It
 * crosses no edge, nor anything painted in @obstacles. */
gboolean lb_drlse_widen_dabs (LbJob *job, LbEdgeSource source, LbTileMap *strokes,
                              const LbTileMap *obstacles, double radius, GError **error);
