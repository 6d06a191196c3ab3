/* Perimeters and surface areas by Crofton's formula, which counts where lines in several directions
 * cross the boundary. */
#pragma once

#include "analysis/region.h"

typedef struct _LbCrofton LbCrofton;

/* For an image of @depth slices, whose @upright geometry comes from lb_geometry_upright(). Free it
 * with g_free(). NULL where memory runs out. */
LbCrofton *lb_crofton_new (const LbGeometry *upright, int depth, GError **error);
double lb_region_boundary (const LbRegion *region, const LbCrofton *crofton);
