/* A folder of images other than DICOM. Files of one size whose names differ only in their numbers
 * make one series; any other image is a series of its own. Errors name the folder or a file. */
#pragma once

#include "io/format.h"

GPtrArray *lb_list_image_folder (const char *folder, LbJob *job, GError **error);
LbImage *lb_read_image_folder (const LbSource *request, GError **error);
