/* The values that the model tells apart. Others count as the nearest of them. */
#pragma once

#include "core/image.h"

typedef struct
{
  double low, high;
  double fill; /* a value that stands for no data and is left out of statistics, or NaN */
} LbAutoClipping;

gboolean lb_auto_parse_range (const char *text, double *low, double *high, GError **error);
/* Sets one for each channel, short of any fill value. */
void lb_auto_find_clipping (const LbImage *image, LbAutoClipping *clipping);
/* Narrows each to @range, which is "LO,HI" or NULL. */
gboolean lb_auto_narrow_clipping (LbAutoClipping *clipping, int channels, const char *range,
                                  GError **error);
