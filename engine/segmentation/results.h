/* What comes out of a segmentation: labels, tables, outlines, and files of them. */
#pragma once

#include "io/export/coco.h"
#include "io/export/table.h"
#include "segmentation/segmentation.h"

/* The part that a result covers. */
typedef struct
{
  int time_point; /* or LB_ALL_TIME_POINTS */
  int channel;    /* that is measured; or LB_ALL_CHANNELS */
} LbSelection;

#define LB_SELECT_ALL ((LbSelection){ LB_ALL_TIME_POINTS, LB_ALL_CHANNELS })

typedef enum
{
  LB_RESULT_OBJECTS,       /* labels, outlines, a table or surfaces, as the name's ending says */
  LB_RESULT_OUTLINE_IMAGE, /* each object's number on its outermost pixels */
  LB_RESULT_PHI,
} LbResult;

/* For asking before the work starts: whether @path can hold such a result. */
gboolean lb_segmentation_check_result (const LbSegmentation *self, LbSelection selection,
                                       LbResult result, const char *path, GError **error);
/* For a menu. */
gboolean lb_segmentation_fits_format (const LbSegmentation *self, const LbExportFormat *format);

/* Each @job may be NULL. */
gboolean lb_segmentation_stage_result (const LbSegmentation *self, LbSelection selection,
                                       LbResult result, LbStaging *staging, const char *path,
                                       LbJob *job, GError **error);
gboolean lb_segmentation_add_to_coco (const LbSegmentation *self, LbSelection selection,
                                      LbCocoSet *set, const char *name, LbJob *job, GError **error);
LbTable *lb_segmentation_tabulate (const LbSegmentation *self, LbSelection selection, LbJob *job,
                                   GError **error);
/* The same rows with their titles and units, to be shown. */
LbMeasurements *lb_segmentation_get_measurements (const LbSegmentation *self, LbJob *job,
                                                  GError **error);

/* The objects that have pixels, and all their pixels. */
guint lb_segmentation_count (const LbSegmentation *self, LbSelection selection, guint64 *pixels);
