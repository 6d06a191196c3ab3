/* The part of a flat image that the network is shown for one object. */
#pragma once

#include "network/network.h"
#include "ops/auto/clipping.h"

/* A square of at least @side, where the image has room, with @object well inside. Its size and
 * place are rounded, so that neighbours share a view and the network encodes it once. */
LbBox lb_auto_choose_view (LbExtent extent, LbBox object, int side);

/* Stretches the values in @box to full contrast, and encodes them. */
LbEncoding *lb_auto_encode_view (LbNetwork *network, const LbImage *image,
                                 const LbAutoClipping *clipping, LbBox box,
                                 GCancellable *cancellable, GError **error);
