/* The DICOM image that objects were drawn on, for a SEG or an RTSTRUCT to refer to. What is read
 * here identifies a patient's study: it must never reach a project. */
#pragma once

#include "io/dicom-objects.h"
#include "io/helper-client.h"

/* The helper's next answer, to a path. */
LbDicomObjects *lb_dicom_objects_next (LbHelper *helper, GError **error);

/* The planes of the image at @path, by time point and then slice, with its width, height and
 * source_path. Without @series it is the first that has the size and origin of @like, where that is
 * given; a stack may stand for a film. Errors give the cause alone. */
LbDicomObjects *lb_dicom_source_read (const char *path, const char *series, const LbImageInfo *like,
                                      LbJob *job, GError **error);
