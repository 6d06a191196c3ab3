/* Folders of DICOM files. */
#pragma once

#include "io/source.h"

LbImage *lb_dicom_read_folder (const char *folder, const char *series, gboolean wants_labels,
                               LbJob *job, GError **error);
GPtrArray *lb_dicom_list_folder (const char *folder, LbJob *job, GError **error);
