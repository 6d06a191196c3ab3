/* From a parsed file to LbDicomObjects. Each reader returns FALSE with the reply's status set. */
#pragma once

#include "io/dicom-objects.h"
#include "io/helpers/helper.h"
#include "io/helpers/objects/tags.h"
#include "io/helpers/objects/texts.h"
#include "io/helpers/scans/dicom-tags.h"

typedef struct
{
  LbGdcmFile *file;
  const LbGdcmSet *root;
  double file_size;
  LbDicomObjects *objects;
  GHashTable *segments; /* from a number in the file to its index, plus 1 */
  LbHelperReply *reply;
} LbDicomReading;

gboolean lb_read_identity (LbDicomReading *self);
gboolean lb_read_seg (LbDicomReading *self);
gboolean lb_read_rtstruct (LbDicomReading *self);

/* What those share. */
gboolean lb_reading_append (LbDicomReading *self, GArray *array, gconstpointer item);
gboolean lb_reading_refuse (LbDicomReading *self, const char *keyword);
void lb_dicom_uid (const LbGdcmSet *set, guint32 tag, LbUid uid);
/* Takes the instance and the frame that an item of a sequence of images names. */
void lb_read_reference (const LbGdcmSet *item, LbSourcePlane *plane);

/* Adds the segment that the file calls @number. Our private attributes in @item come before that
 * number, the text of @name_tag and @class_name, which may be NULL. */
gboolean lb_reading_add_segment (LbDicomReading *self, const LbGdcmSet *item, int number,
                                 guint32 name_tag, const char *class_name);
/* NULL where the file has none of that number. */
LbDicomSegment *lb_reading_find_segment (LbDicomReading *self, int number, guint *index);
