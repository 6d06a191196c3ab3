/* What measuring maps and measuring a slide share. */
#pragma once

#include "analysis/measure.h"
#include "analysis/shape.h"

/* Of one channel's samples; zeroed, of none. Spread is summed about the first value, so that a
 * large offset costs no precision. */
typedef struct
{
  double count, origin, sum, shifted, squares, low, high;
} LbTally;

void lb_tally_run (LbTally *tally, const LbImage *image, int channel, LbRun run);

/* With its columns, and no rows. */
LbMeasurements *lb_measurements_new (gboolean is_volume, int channels, int n_time_points,
                                     const char *unit);
/* The values of @region, in an image of @extent, given a tally for each of its @channels. Only
 * a volume needs its @geometry. */
gboolean lb_measurement_fill (LbMeasurement *row, const LbRegion *region, LbExtent extent,
                              const LbLattice *lattice, const LbGeometry *geometry,
                              const LbTally *tallies, int channels, GError **error);
