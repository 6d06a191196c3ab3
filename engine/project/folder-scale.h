/* The pixel size that a folder keeps for its flat images of one size, as they come from one
 * instrument at one magnification. */
#pragma once

#include "segmentation/segmentation.h"

/* Keeps the pixel size of @geometry for the images like the one at @image_path; NULL forgets it. */
gboolean lb_folder_scale_keep (const char *image_path, LbExtent extent, const LbGeometry *geometry,
                               GError **error);
/* Whether there is one; it then goes into @geometry. */
gboolean lb_folder_scale_find (const char *image_path, LbExtent extent, LbGeometry *geometry);

/* Gives it to a segmentation that has no pixel size of its own, and tells @job, which may be NULL.
 */
void lb_folder_scale_apply (LbSegmentation *segmentation, LbJob *job);
/* Appends the scales that the image might take, to tell later whether they have changed. */
void lb_folder_scale_describe (const char *image_path, GString *text);
