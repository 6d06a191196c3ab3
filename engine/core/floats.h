/* Distances and blurs on packed floats, in place. @steps is the size of a cell along each axis. */
#pragma once

#include "core/geometry.h"

/* Turns 0 on some cells and INFINITY elsewhere into the distance to the nearest of them. */
void lb_floats_distance (float *values, LbExtent extent, const double steps[3]);
/* Close to a Gaussian, at a cost that does not depend on @sigma. The border repeats. */
void lb_floats_blur (float *values, LbExtent extent, double sigma, const double steps[3]);
