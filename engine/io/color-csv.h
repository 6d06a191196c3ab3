/* The classifier's sample colours as a CSV file of r,g,b. */
#pragma once

#include "ops/filters/colors.h"

LbImage *lb_colors_load (const char *path, GError **error);
/* Reads the contents of such a file; errors call it @name. */
LbImage *lb_colors_parse (const char *text, gsize length, const char *name, GError **error);
/* Replaces the file atomically. */
gboolean lb_colors_save (const LbImage *colors, const char *path, GError **error);
