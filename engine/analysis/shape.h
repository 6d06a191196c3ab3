/* Figures of one region's shape, in the system of lb_geometry_upright(). */
#pragma once

#include "analysis/region.h"

/* What the voxels of one image share, worked out once. */
typedef struct _LbLattice LbLattice;

/* With a @depth of 1, regions are flat. NULL where memory runs out. */
LbLattice *lb_lattice_new (const LbGeometry *geometry, int depth, GError **error);
void lb_lattice_free (LbLattice *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbLattice, lb_lattice_free)

typedef struct
{
  double size;     /* area or volume */
  double boundary; /* perimeter or surface area */
  double centroid[3];
  double variances[3];        /* along the principal axes, largest first */
  double corner[3], sides[3]; /* of the bounding box */
  double feret;               /* the longest distance between the middles of two pixel sides */
} LbShape;

gboolean lb_region_shape (const LbRegion *region, const LbLattice *lattice, LbShape *shape,
                          GError **error);
