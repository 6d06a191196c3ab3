/* A flat image as overlapping squares for the network, at a zoom that suits the objects. */
#pragma once

#include "analysis/find/levels.h"
#include "network/network.h"
#include "ops/job.h"

/* The coarse features, then the middle ones. */
#define LB_VIEW_COARSE_FEATURES 256
#define LB_VIEW_FEATURES (LB_VIEW_COARSE_FEATURES + 64)

typedef struct
{
  LbNetwork *network;
  const LbImage *image;
  const LbLevels *levels;
  int side; /* of a view, in the image's pixels */
  int size; /* and in the network's */
  int columns, rows;
} LbViews;

typedef struct
{
  LbBox box;  /* a square, which reaches beyond an image that is narrower */
  LbBox core; /* the part of the image that is nearer to this view's middle than to another's */
  LbEncoding *encoding;
  LbFeatureMap *coarse, *middle;
} LbView;

LbViews lb_views_lay_out (LbNetwork *network, const LbImage *image, const LbLevels *levels,
                          double diameter);
LbBox lb_views_core (const LbViews *self, int index);
LbView *lb_views_encode (const LbViews *self, int index, LbJob *job, GError **error);
void lb_view_free (LbView *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbView, lb_view_free)

/* Adds @weight times the features at a point of the image to @sums. */
void lb_view_add_features (const LbView *self, double x, double y, float weight, float *sums);
/* The mean features of the part of @region that is in view, or zeros. */
void lb_view_pool_features (const LbView *self, const LbRegion *region, float *means);

static inline gboolean
lb_box_holds (LbBox box, double x, double y)
{
  return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}
