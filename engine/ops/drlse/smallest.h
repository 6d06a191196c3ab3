/* Finds the smallest object, however close to a large one it lies, from a survey's samples. */
#pragma once

#include "core/geometry.h"
#include "drlse/params.h"

/* The area over the perimeter of a disc as large as the smallest object, or a ball's volume over
 * its surface. It is infinite where there is none, and 0 where memory is short. */
double lb_drlse_measure_smallest (const DrlseSamples *samples, LbExtent image);
