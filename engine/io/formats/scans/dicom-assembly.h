/* Gathers the frames that the helper decodes into one image. */
#pragma once

#include "io/formats/scans/dicom-stack.h"

/* For a stack of one file, whose samples @helper is about to send. */
LbImage *lb_dicom_receive_stack (const LbDicomStack *stack, LbHelper *helper, gboolean wants_labels,
                                 LbJob *job, GError **error);
/* For a stack of any files, which it reads anew. Errors name the file. */
LbImage *lb_dicom_read_stack (const LbDicomStack *stack, gboolean wants_labels, LbJob *job,
                              GError **error);
