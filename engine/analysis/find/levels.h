/* Any image as three channels from about 0 to 1, at any size. */
#pragma once

#include "analysis/region.h"

/* These are floats, as is all that a finder stores. */
typedef struct
{
  float channels[3]; /* all the same in a grey image */
  float low[3], high[3];
} LbLevels;

/* Of more than three channels, takes those in which @examples, LbRegions, stand out most. */
LbLevels lb_levels_choose (const LbImage *image, const GPtrArray *examples);
/* @learnt for another image with the same channels, whose exposure may differ. */
LbLevels lb_levels_adapt (const LbLevels *learnt, const LbImage *image, gboolean is_same_type);

static inline gboolean
lb_levels_are_grey (const LbLevels *self)
{
  return self->channels[0] == self->channels[1];
}

/* Channel @which of the three, for @box of the image, shrunk to @extent, which is no larger. */
float *lb_levels_read (const LbLevels *self, const LbImage *image, int which, LbBox box,
                       LbExtent extent, GError **error);
