#pragma once

#include "segmentation/edits.h"

/* lb_segmentation_edit_labels() on a slide. @amount counts pixels of each object's own scale. */
gboolean lb_segmentation_edit_footprints (LbSegmentation *self, LbEdit edit, LbLabel label,
                                          double amount, GError **error);
