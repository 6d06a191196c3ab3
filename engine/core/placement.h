/* Two grids meet through their geometries. core/geometry.h converts single points. */
#pragma once

#include "core/image.h"

/* What the user should be told of a map that was placed. */
typedef struct
{
  gboolean is_resampled;    /* its voxels are not the image's, so each took the nearest */
  gboolean spacing_ignored; /* it differs from the image in spacing alone, and went by index */
  gsize n_outside;          /* its voxels that are not 0 and lie outside the image */
} LbPlacement;

/* Gives @map, of any type, channels and time points, on the grid of @image and with its geometry:
 * flipped, permuted, cropped, padded with 0, or resampled. Samples are shared where they need not
 * move. @placement may be NULL.
 *
 * A map of the image's size goes by index where one of the two has no position, or the map has the
 * identity. So does a stack with a slice for each time point of a film, which becomes a film.
 *
 * Fails where the two do not overlap, and where sizes differ and positions are missing. The error
 * gives the cause alone; the caller adds the file's name. */
LbImage *lb_place_map (LbImage *map, const LbImageInfo *image, LbPlacement *placement,
                       GError **error);
/* The same for another scan, in which 0 is a value like any other. It is padded with NaN, or the
 * lowest value of its type, and what lies outside the image is not counted. */
LbImage *lb_place_values (LbImage *values, const LbImageInfo *image, LbPlacement *placement,
                          GError **error);

/* A warning about the map called @name, to show and free; NULL where there is nothing to say. */
char *lb_placement_describe (const LbPlacement *self, const char *name);
