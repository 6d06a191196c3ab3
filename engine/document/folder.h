/* The images of a folder, and the names of the files that go with them. */
#pragma once

#include "core/common.h"

/* Their paths, in the order that people count: 2 before 10. Empty where it cannot be read. */
GStrv lb_folder_list_images (const char *folder);

/* A file's name without its folder and its ending, such as ".png" or ".nii.gz". */
char *lb_path_stem (const char *path);
