/* Folders of DICOM files, and what old projects need of them. */
#pragma once

#include "io/source.h"

LbImage *lb_dicom_read_folder (const char *folder, const char *series, gboolean wants_labels,
                               LbJob *job, GError **error);
GPtrArray *lb_dicom_list_folder (const char *folder, LbJob *job, GError **error);

/* For a project of release 1.0 that fits none of the series of a DICOM file or folder: the frames
 * as that release stacked them, with the size and geometry of @wanted. There may be several such
 * readings, so count @attempt up from 0 until one has the project's checksum. NULL after the last,
 * and for anything that cannot be read so. */
LbImage *lb_dicom_read_as_formerly (const char *path, const LbImageInfo *wanted, guint attempt,
                                    LbJob *job);
