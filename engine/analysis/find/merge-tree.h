/* Every plausible object in a landscape: its hills, and the groups that they form as neighbours are
 * merged, those with the highest ground between them first. */
#pragma once

#include "analysis/region-tools.h"
#include "ops/job.h"

typedef struct
{
  LbExtent extent;
  const float *heights; /* -INFINITY where there is no object */
  /* Judges a pass by its highest point against the lower peak, as suits distances from an outline.
   * Otherwise its mean height counts. */
  gboolean by_necks;
  guint64 min_pixels, max_pixels;
} LbLandscape;

/* @region is only lent. */
typedef void (*LbRegionFunc) (const LbRegion *region, gpointer data);

gboolean lb_landscape_for_each_group (const LbLandscape *self, LbRegionFunc func, gpointer data,
                                      LbJob *job, GError **error);
