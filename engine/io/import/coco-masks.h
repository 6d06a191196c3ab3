/* The pixels of a COCO annotation's "segmentation": polygons, or run lengths as a list or packed
 * into a string. They are the ones that COCO's own tools give. */
#pragma once

#include "io/import/drawing.h"
#include "io/import/json-view.h"

gboolean lb_coco_fill (LbJson segmentation, LbDrawing *drawing, LbDrawnObject *object,
                       int time_point, int z, GError **error);
