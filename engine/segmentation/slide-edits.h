#pragma once

#include "segmentation/edits.h"

/* For a slide, in place of lb_segmentation_edit_labels(). @amount counts pixels of each object's
 * own scale. */
gboolean lb_segmentation_edit_footprints (LbSegmentation *self, LbEdit edit, LbLabel label,
                                          double amount, LbJob *job, GError **error);
