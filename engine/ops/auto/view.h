/* The parts of a flat image that the network is shown. Their sides are powers of two and they lie
 * half a side apart, so that neighbours share a view and the network encodes it once. */
#pragma once

#include "network/network.h"
#include "ops/auto/clipping.h"

#define LB_AUTO_DAB_VIEW 256 /* the side of the view that every dab gets */

typedef struct
{
  LbNetwork *network;
  const LbImage *image;
  const LbAutoClipping *clipping;
  GCancellable *cancellable;
  guint n_subjects; /* many must share their views, so they get no close ones */
} LbAutoViewer;

typedef struct
{
  LbBox box;
  LbNetworkView shown; /* owns its pixels, which are at full contrast */
  LbEncoding *encoding;
} LbAutoView;

static inline gboolean
lb_auto_is_crowd (const LbAutoViewer *viewer)
{
  return viewer->n_subjects > 4;
}

/* The side of the view that suits @object. */
int lb_auto_view_side (const LbAutoViewer *viewer, LbBox object);
/* The view of that @side, or as much as the image has, whose middle is nearest to @object's. */
LbBox lb_auto_place_view (LbExtent extent, LbBox object, int side);

LbAutoView *lb_auto_view_new (const LbAutoViewer *viewer, LbBox box, GError **error);
void lb_auto_view_free (LbAutoView *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoView, lb_auto_view_free)
