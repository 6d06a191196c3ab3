/* The values that the model tells apart. Others count as the nearest of them. */
#pragma once

#include "core/image.h"

typedef struct
{
  double low, high;
  double fill; /* a value that stands for no data and is left out of statistics, or NaN */
} LbAutoClipping;

/* Sets one for each channel: to @range, which is "LO,HI" or NULL, and short of any fill value. */
gboolean lb_auto_choose_clipping (const LbImage *image, const char *range, LbAutoClipping *clipping,
                                  GError **error);
