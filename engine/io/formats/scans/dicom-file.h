/* What the helper has told of one DICOM file. */
#pragma once

#include "io/helper-client.h"
#include "io/helpers/scans/dicom-protocol.h"

typedef struct
{
  char *path;
  LbImageInfo info; /* as stored: the depth counts frames, and there is no geometry */
  LbDicomHeader header;
  LbDicomFrame *frames;
} LbDicomFile;

/* Takes the next file's header and frames from @helper. NULL if it fails; @status says why. */
LbDicomFile *lb_dicom_file_receive (LbHelper *helper, const char *path, LbHelperStatus *status,
                                    GError **error);
void lb_dicom_file_free (LbDicomFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbDicomFile, lb_dicom_file_free)

/* Whether all that was read of the two is the same. */
gboolean lb_dicom_file_equal (gconstpointer a, gconstpointer b);
guint lb_dicom_file_hash (gconstpointer file);
