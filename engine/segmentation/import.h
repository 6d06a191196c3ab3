/* Maps from outside come into a segmentation by one road: they are read as an LbImport, on its
 * grid, and then merged. The public functions do both. */
#pragma once

#include "io/import/import.h"
#include "segmentation/segmentation.h"

/* These give a map for each of @self's time points, or just one, or none where the file has names
 * alone. With LB_IMPORT_AS_SAVED they may change @self's time points and pixel size. */
LbImport *lb_segmentation_convert_map (LbSegmentation *self, LbImage *map, LbMapRole role,
                                       LbImportFlags flags, LbJob *job, GError **error);
LbImport *lb_segmentation_read_map (LbSegmentation *self, const char *path, LbMapRole role,
                                    LbImportFlags flags, LbJob *job, GError **error);

/* @import is not changed. This fails only for want of memory or of numbers. */
gboolean lb_segmentation_merge (LbSegmentation *self, const LbImport *import, LbMapRole role,
                                LbImportFlags flags, GError **error);

/* Merges @import, which is NULL after a failure, into @changed, a copy of @self, and makes that
 * @self. Takes both. */
gboolean lb_segmentation_finish_import (LbSegmentation *self, LbSegmentation *changed,
                                        LbImport *import, LbMapRole role, LbImportFlags flags,
                                        GError **error);

/* A segmentation with no image, in the shape of a label image or a file of objects. */
LbSegmentation *lb_segmentation_read_labels (const char *path, LbJob *job, GError **error);
