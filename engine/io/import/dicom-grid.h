/* The grid that a SEG's frames or an RTSTRUCT's contours are drawn on. That is the image's, if they
 * lie in its slices, or else one of their own, which has to be resampled. */
#pragma once

#include "io/dicom-objects.h"
#include "io/import/drawing.h"

/* Sets each plane's z, and in a SEG its time_point, x and y, to its place in the drawing's grid.
 * Contours' points become that grid's pixels, as import/path.h counts them. */
gboolean lb_dicom_find_grid (LbDicomObjects *objects, LbDrawing *drawing, GError **error);
