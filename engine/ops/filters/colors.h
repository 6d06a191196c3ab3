/* Colour samples for the classifier: an N×1 image of 8-bit RGB, kept in files as CSV. */
#pragma once

#include "core/image.h"

LbImage *lb_colors_load (const char *path, GError **error);
/* Reads the contents of such a file; errors call it @name. */
LbImage *lb_colors_parse (const char *text, gsize length, const char *name, GError **error);
/* Replaces the file atomically. */
gboolean lb_colors_save (const LbImage *colors, const char *path, GError **error);

/* The distinct colours of @image, which is 8-bit RGB, where @mask is not 0. The mask has the
 * image's size and any sample type. Fails where it marks nothing. */
LbImage *lb_colors_pick (const LbImage *image, const LbImage *mask, GError **error);
