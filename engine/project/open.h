/* A file becomes a segmentation. */
#pragma once

#include "segmentation/portion.h"

/* With nothing marked. @series is an id from lb_list_series(), or NULL for the first. A large
 * image in tiles is opened as a whole slide: see segmentation/slide.h. */
LbSegmentation *lb_segmentation_open_image (const char *path, const char *series, LbJob *job,
                                            GError **error);
/* The same for the part that @choice names, if it is set. */
LbSegmentation *lb_segmentation_open_choice (const char *path, const char *series,
                                             LbRegionChoice choice, LbJob *job, GError **error);
/* The same for a search, where a level alone leaves a slide whole if it is still large there. */
LbSegmentation *lb_segmentation_open_to_search (const char *path, const char *series,
                                                LbRegionChoice choice, LbJob *job, GError **error);
/* The same for work that needs all the pixels at once, so never as a slide. */
LbSegmentation *lb_segmentation_open_pixels (const char *path, const char *series,
                                             LbRegionChoice choice, LbJob *job, GError **error);

/* Sets *@id to that of the @number-th image at @path, from 1; for 0, to NULL. */
gboolean lb_find_series (const char *path, int number, char **id, LbJob *job, GError **error);
