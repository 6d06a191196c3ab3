/* Figures of one region's shape. Lengths are in the unit of @spacing. */
#pragma once

#include "analysis/region.h"

/* Crofton's formula counts where lines in several directions cross the boundary. */
typedef struct
{
  int n_directions;
  int steps[16][3];
  double weights[16]; /* what each entry of a line into the region adds */
} LbLineSet;

typedef struct
{
  LbLineSet near; /* short steps, which miss no thin part */
  LbLineSet far;  /* more directions, for flat objects of at least min_radius */
  double min_radius, pixel_area;
} LbCrofton;

/* Directions in the plane give a perimeter; in a volume, a surface area. */
LbCrofton lb_crofton_new (gboolean is_volume, const double spacing[3]);
double lb_region_boundary (const LbRegion *region, const LbCrofton *crofton);

/* The centroid, and the variances along the principal axes, largest first. */
void lb_region_moments (const LbRegion *region, const double spacing[3], double centroid[3],
                        double variances[3]);

/* The longest distance between the middles of two pixel sides. */
double lb_region_feret (const LbRegion *region, gboolean is_volume, const double spacing[3]);
