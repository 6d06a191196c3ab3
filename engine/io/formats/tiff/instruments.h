/* The pixel sizes that instruments note in their TIFFs. */
#pragma once

#include "io/formats/tiff/file.h"
#include "io/pixel-size.h"

#define LB_TIFF_TAG_OLYMPUS_SIS 33560

/* Returns what an electron microscope or a slide scanner says. Without that, @geometry gets what
 * the page's other tags say. */
LbNotedSize lb_tiff_find_pixel_size (LbTiffFile *file, guint page, LbGeometry *geometry);
