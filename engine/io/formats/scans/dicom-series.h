/* Divides the frames of DICOM files into the images that they are. */
#pragma once

#include "io/formats/scans/dicom-stack.h"

typedef struct
{
  LbDicomPlane *planes;
  GArray *stacks; /* of LbDicomStack */
} LbDicomStacks;

/* The @files, at least one, must outlive the result. Stacks with most planes come first, and equal
 * ones in the order of their series' files, then of their instance numbers. */
LbDicomStacks *lb_dicom_divide (LbDicomFile *const *files, guint n_files, GError **error);
void lb_dicom_stacks_free (LbDicomStacks *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbDicomStacks, lb_dicom_stacks_free)

static inline const LbDicomStack *
lb_dicom_stacks_get (const LbDicomStacks *self, guint index)
{
  return &g_array_index (self->stacks, LbDicomStack, index);
}
