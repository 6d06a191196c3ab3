/* The two lengths by which radiologists size a lesion: its longest diameter in an axial slice, and
 * the longest one at right angles to that. */
#pragma once

#include "analysis/region.h"

typedef struct
{
  double length;     /* in the geometry's unit */
  double ends[2][3]; /* voxel (0, 0, 0) covers the cube from 0 to 1 */
} LbDiameter;

typedef struct
{
  int axis, slice; /* where both lie */
  LbDiameter longest, perpendicular;
} LbDiameters;

/* The axis that runs nearest to head and foot; z for a flat image, or one with no orientation. */
int lb_axial_axis (const LbGeometry *geometry, LbExtent extent);

/* Both run from outline to outline of one connected piece of a slice across @axis, and may cross a
 * dent or a hole on the way. The outline joins the middles of the pixels' sides. */
gboolean lb_region_diameters (const LbRegion *region, const LbGeometry *geometry, int axis,
                              LbDiameters *diameters, GError **error);
