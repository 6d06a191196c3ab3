/* The member "image": how a project names its image, and finds it again. */
#pragma once

#include "project/project-format.h"

/* @checksum is NULL for an image that the project holds. */
JsonObject *lb_reference_describe (const LbSegmentation *segmentation, const char *project_path,
                                   const char *checksum);
/* A blank segmentation of the image's size, which knows the image's path but has not read it. */
LbSegmentation *lb_reference_parse (JsonObject *reference, const char *project_path,
                                    GError **error);
/* Gives it its source, in the shape that the project's maps have. Where the file is read today as
 * the same planes at another number of time points, @n_time_points is that; else 0. An image that
 * is nowhere gives G_IO_ERROR_NOT_FOUND. */
gboolean lb_reference_resolve (JsonObject *reference, const char *project_path,
                               const char *image_path, LbSegmentation *segmentation,
                               int *n_time_points, LbJob *job, GError **error);
