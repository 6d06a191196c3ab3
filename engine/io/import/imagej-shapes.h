/* The fields and the outline of one of ImageJ's ROIs. */
#pragma once

#include "io/imagej-roi.h"
#include "io/import/path.h"

typedef struct
{
  const guint8 *data;
  gsize size;
} LbRoi;

/* An unsigned field of up to four bytes; 0 beyond the end. */
guint32 lb_roi_get (LbRoi roi, gsize place, int size);

/* Points, lines, angles, text and pasted pictures have none. */
gboolean lb_roi_has_area (LbRoi roi);
/* Adds its outline to @path, as far as it matters to an image of @height rows. */
gboolean lb_roi_trace (LbRoi roi, int height, LbPath *path, GError **error);
