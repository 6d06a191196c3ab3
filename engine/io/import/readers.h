/* The reader of each format of objects. */
#pragma once

#include "io/dicom-objects.h"
#include "io/format.h"
#include "io/import/drawing.h"

typedef struct
{
  const char *endings[3]; /* without the first dot */
  /* @data is the start of the file, and then its end. */
  gboolean (*sniff) (const guint8 *data, gsize size);
  /* Errors give the cause alone; the caller adds the file's name. */
  gboolean (*read) (const LbSource *source, LbDrawing *drawing, GError **error);
  gboolean has_helper; /* else the source is loaded for it */
} LbObjectFormat;

extern const LbObjectFormat lb_objects_coco, lb_objects_dicom, lb_objects_slicer,
    lb_objects_geojson, lb_objects_imagej, lb_objects_itk_snap;

/* The part of reading DICOM that follows the helper's. It changes @file. */
gboolean lb_draw_dicom_objects (LbDicomObjects *file, LbDrawing *drawing, GError **error);
