/* The engine's side of DICOM: from the files that a helper reads to series and volumes. */
#pragma once

#include "io/helper-client.h"

typedef struct
{
  char *path;
  LbHelperReply header;
  LbHelperPlane *planes;
} LbDicomFile;

/* Takes the next file's header and planes from @helper. NULL if it fails; @status says why. */
LbDicomFile *lb_dicom_file_receive (LbHelper *helper, const char *path, LbHelperStatus *status,
                                    GError **error);
void lb_dicom_file_free (LbDicomFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbDicomFile, lb_dicom_file_free)

/* Whether the planes of two files can lie in one image. */
gboolean lb_dicom_files_match (const LbDicomFile *a, const LbDicomFile *b);

/* Where the planes of some matching files go. */
typedef struct
{
  LbImageInfo info;
  gsize *places; /* for each plane, in the order of the files, its number in the image */
  gboolean is_uneven;
} LbDicomStack;

void lb_dicom_stack_init (LbDicomStack *self, LbDicomFile *const *files, guint n_files);
void lb_dicom_stack_clear (LbDicomStack *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbDicomStack, lb_dicom_stack_clear)

/* Reads the files of one series, whose headers are known. */
LbImage *lb_dicom_read_files (GPtrArray *files, gboolean wants_labels, LbJob *job, GError **error);
LbImage *lb_dicom_read_folder (const char *folder, const char *series, gboolean wants_labels,
                               LbJob *job, GError **error);
GPtrArray *lb_dicom_list_folder (const char *folder, LbJob *job, GError **error);
