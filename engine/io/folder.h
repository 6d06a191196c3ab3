/* The images of a folder, and the names of the files that go with them. */
#pragma once

#include "core/common.h"

/* Their paths, in the order that people count: 2 before 10. Empty where it cannot be read. */
GStrv lb_folder_list_images (const char *folder);

/* A file's name without its folder and its ending, such as ".png" or ".nii.gz". */
char *lb_path_stem (const char *path);

/* A text that is the same for every way of naming a file; NULL where there is none yet. */
char *lb_path_identify (const char *path);

/* Where a missing @path may be after one of its folders was renamed: the files that exist under the
 * same name, below any neighbour of the folder that is gone. */
GStrv lb_path_list_renamed (const char *path);

/* For g_ptr_array_sort(): the order of lb_folder_list_images(). */
int lb_compare_paths_by_name (gconstpointer a, gconstpointer b);
/* For g_ptr_array_sort(): the file that was written last comes first. */
int lb_compare_paths_by_age (gconstpointer a, gconstpointer b);
