/* The projects that lie beside an image: a.levelbrush first, then a.png.levelbrush,
 * a.png-2.levelbrush and so on. */
#pragma once

#include "project/project.h"

/* The first of those names that no file has. */
char *lb_project_name_beside (const char *image_path);

/* Those that are of this image, newest first. It fails where one cannot be read. */
GStrv lb_project_list_beside (const char *image_path, GError **error);

/* The one that was saved last, and in @file its name and digest; NULL where there is none. A NULL
 * @series is any. @job hears of the others, and of those that cannot be read. */
LbSegmentation *lb_project_read_beside (const char *image_path, const char *series,
                                        LbKnownFile *file, LbJob *job);
