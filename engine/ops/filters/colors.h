/* Colour samples for the classifier: an N×1 image of 8-bit RGB. */
#pragma once

#include "core/image.h"

/* The distinct colours of @image, which is 8-bit RGB, where @mask is not 0. The mask has the
 * image's size and any sample type. Fails where it marks nothing. */
LbImage *lb_colors_pick (const LbImage *image, const LbImage *mask, GError **error);

/* Fails unless @image is 8-bit RGB, the only kind that a table of colours can classify. */
gboolean lb_colors_check_image (const LbImage *image, GError **error);

/* Takes @bytes, three for each colour. There may be more of them than an image may be wide. */
LbImage *lb_colors_new (GByteArray *bytes);
