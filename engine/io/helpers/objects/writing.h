/* From LbDicomObjects to a file. The shapes come sorted by segment, and then by plane. */
#pragma once

#include "io/dicom-objects.h"
#include "io/helpers/helper.h"
#include "io/helpers/objects/gdcm-writer.h"
#include "io/helpers/objects/tags.h"

/* These fill in what is their own. */
void lb_put_rtstruct (LbGdcmItem *root, const LbDicomObjects *objects);
void lb_put_seg (LbGdcmItem *root, const LbDicomObjects *objects);
/* The element of a SEG's pixels follows what GDCM writes, so that it is never in memory. */
guint64 lb_measure_seg_pixels (const LbDicomObjects *objects);
gboolean lb_send_seg_pixels (const LbDicomObjects *objects);

/* A new series in the source's study. Call it last: opening the source limits what GDCM may take.
 */
gboolean lb_put_identity (LbGdcmItem *root, const LbDicomObjects *objects);

void lb_put_text (LbGdcmItem *item, guint32 tag, const char *vr, const char *text);
void lb_put_integer (LbGdcmItem *item, guint32 tag, guint value);
void lb_put_decimals (LbGdcmItem *item, guint32 tag, const double *values, gsize count);
void lb_put_now (LbGdcmItem *item, guint32 date_tag, guint32 time_tag);
/* Names the plane's instance, and its frame if it has frames. */
void lb_put_reference (LbGdcmItem *item, const LbSourcePlane *plane);
/* The name of the segment that the file calls @number, and our private attributes. */
void lb_put_name (LbGdcmItem *item, guint32 tag, const LbDicomObjects *objects, guint index,
                  guint number);
