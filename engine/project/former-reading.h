/* A project holds maps in the shape that its image was read in, and a later release may read that
 * file's axes better. */
#pragma once

#include "core/image.h"

#include <levelbrush/job.h>

typedef struct
{
  gboolean is_exact;      /* the samples have the checksum, or there is none */
  gboolean stays_misread; /* the planes are as they were read then, or objects would be lost */
  int n_time_points; /* that the same planes have today, which loses nothing; or 0 for no change */
} LbReadingMatch;

/* @image in the shape @stored; NULL where it has not the same planes. */
LbImage *lb_fit_former_reading (LbImage *image, const LbImageInfo *stored, const char *checksum,
                                LbReadingMatch *match);
/* The TIFF pages or DICOM frames at @path as release 1.0 stacked them, if that gives @stored's size
 * and the @checksum; else NULL. */
LbImage *lb_fit_former_stack (const char *path, const LbImageInfo *stored, const char *checksum,
                              LbReadingMatch *match, LbJob *job);
