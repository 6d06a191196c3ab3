/* A bar of a round length, for the screen and for an exported picture. */
#pragma once

#include "gl/viewport.h"

#include "core/geometry.h"

typedef struct
{
  double width;  /* in the picture's units */
  char text[40]; /* such as "20 µm" */
} LbScaleBar;

/* The longest of 1, 2 or 5 times a power of ten that fits @most_width, where one of the picture's
 * units is @per_unit of @unit. */
LbScaleBar lb_scale_bar_fit (double per_unit, const char *unit, double most_width);

/* Paints it into the lower left corner of 8-bit RGB. Any thread may call this. */
void lb_scale_bar_paint (const LbScaleBar *self, guint8 *rgb, int width, int height);
/* Likewise a ruler between two points of the picture, with @text beyond the second. */
void lb_ruler_paint (const LbScreenPoint ends[2], const char *text, guint8 *rgb, int width,
                     int height);
