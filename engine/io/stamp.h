/* Stamps tell later whether what was read has changed, without reading it. No name goes into one,
 * so a study may be moved. */
#pragma once

#include "core/common.h"

/* Appends a line with the file's size and time; nothing where @path is NULL or missing. */
void lb_stamp_file (GString *stamp, const char *path);
/* Appends lines for what else goes into the image at @path, which may be NULL: the files with its
 * pixels, and a pixel size noted beside it. Most images have nothing else. */
void lb_stamp_companions (GString *stamp, const char *path);
