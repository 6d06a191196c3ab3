/* A file becomes a segmentation. */
#pragma once

#include "segmentation/segmentation.h"

/* With nothing marked. @series is an id from lb_list_series(), or NULL for the first. */
LbSegmentation *lb_segmentation_open_image (const char *path, const char *series, LbJob *job,
                                            GError **error);

/* Sets *@id to that of the @number-th image at @path, from 1; for 0, to NULL. */
gboolean lb_find_series (const char *path, int number, char **id, LbJob *job, GError **error);
