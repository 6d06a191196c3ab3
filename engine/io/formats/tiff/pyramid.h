/* A tiled TIFF as a slide. Its levels are the SubIFDs of its pages, as in OME-TIFF, or else the
 * smaller pages that follow, as Aperio, Akoya and libvips write them. */
#pragma once

#include "io/formats/tiff/series.h"

/* @pyramid has its info already. @access is left alone where @series is not stored in that way.
 * Unless it @is_alone in the file, a smaller page is its level only if it is marked as reduced. */
gboolean lb_tiff_open_pyramid (LbTiffFile *file, const LbTiffSeries *series, gboolean is_alone,
                               const LbTiffPixel *pixel, LbPyramid *pyramid, LbSlideAccess *access,
                               GError **error);
