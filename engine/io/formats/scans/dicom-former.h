/* Release 1.0 put all the frames of one size and direction into one image, be they clips, views,
 * echoes or tiles. Projects that were drawn on such a stack open on it still. */
#pragma once

#include "io/formats/scans/dicom-file.h"

/* Reading number @attempt, from 0, of those that give @wanted's size; NULL without an error after
 * the last. */
LbImage *lb_dicom_stack_as_formerly (GPtrArray *files, const LbImageInfo *wanted, guint attempt,
                                     LbJob *job, GError **error);
