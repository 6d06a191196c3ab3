/* The DICOM frames that make one image: their order in space and time, and its geometry. */
#pragma once

#include "io/formats/scans/dicom-file.h"

#define LB_SAME_POSITION_MM 1e-3

/* A frame of a file, on its way into a stack. */
typedef struct
{
  const LbDicomFile *file;
  const LbDicomFrame *frame;
  gsize number;  /* in the order of the files, and of the frames in each */
  double height; /* along the slices' normal; the same for all that have no position */
  double key;    /* what the planes are sorted by at the moment */
  gsize place;   /* in a stack: its slice, counted through all time points */
} LbDicomPlane;

typedef struct
{
  LbDicomPlane *at;
  gsize count;
} LbDicomPlanes;

/* By height, and at one height by time. */
void lb_dicom_sort_by_height (LbDicomPlanes planes);
/* As the scanner numbered them. */
void lb_dicom_sort_by_instance (LbDicomPlanes planes);
/* Of sorted planes: how many from @first on lie at its height. */
gsize lb_dicom_count_at_height (LbDicomPlanes planes, gsize first);

typedef struct
{
  LbImageInfo info;     /* of the samples as they are stored */
  LbDicomPlanes planes; /* in the order of their places; borrowed */
  gboolean is_tiled;    /* each plane covers a part of its place */
  char *id, *title;
  LbDicomDoubt doubts;
} LbDicomStack;

/* Orders @planes, of which every height has equally many, unless they are tiles or slices without
 * positions. FALSE where memory runs out. */
gboolean lb_dicom_stack_init (LbDicomStack *self, LbDicomPlanes planes, GError **error);
void lb_dicom_stack_clear (LbDicomStack *self);

/* Appends it to a list of LbSeries. */
LbSeries *lb_dicom_stack_list (const LbDicomStack *self, GPtrArray *list);
void lb_dicom_stack_warn (const LbDicomStack *self, LbJob *job);
