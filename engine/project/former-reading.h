/* A project holds maps in the shape that its image was read in, and a later release may read that
 * file's axes better. */
#pragma once

#include "core/image.h"

typedef struct
{
  gboolean is_exact;               /* the samples have the checksum, or there is none */
  gboolean has_channels_as_planes; /* as they were misread; merging them would lose objects */
  int n_time_points; /* that the same planes have today, which loses nothing; or 0 for no change */
} LbReadingMatch;

/* @image in the shape @stored. NULL, perhaps with no error, where it cannot have been read so. */
LbImage *lb_fit_former_reading (LbImage *image, const LbImageInfo *stored, const char *checksum,
                                LbReadingMatch *match, GError **error);
