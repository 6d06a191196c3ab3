/* Another scan of the same subject, on the grid of the first. */
#pragma once

#include "ops/job.h"

/* The first channel of the image at @path, placed on @first by lb_place_values(). It keeps its time
 * points if they are as many as those of @first, and else the first alone. @own gets the same on
 * its own grid. @job hears what was left out, and of a placement that is a guess. */
LbImage *lb_read_second_image (const char *path, const LbImageInfo *first, LbImage **own,
                               LbJob *job, GError **error);
