/* RT structure sets (PS3.3 A.19), which describe each ROI in three sequences. */
#include "io/helpers/objects/reading.h"

static gboolean
read_rois (LbDicomReading *self)
{
  g_autoptr (GHashTable) types = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  const LbGdcmSet *item;
  for (int i = 0; (item = lb_gdcm_item (self->root, DCM_RT_ROI_OBSERVATIONS, i)) != NULL; i++)
    g_hash_table_insert (types,
                         GINT_TO_POINTER (lb_dicom_integer (item, DCM_REFERENCED_ROI_NUMBER)),
                         lb_dicom_text (item, DCM_RT_ROI_INTERPRETED_TYPE));

  for (int i = 0; (item = lb_gdcm_item (self->root, DCM_STRUCTURE_SET_ROIS, i)) != NULL; i++)
    {
      int number = lb_dicom_integer (item, DCM_ROI_NUMBER);
      if (!lb_reading_add_segment (self, item, number, DCM_ROI_NAME,
                                   g_hash_table_lookup (types, GINT_TO_POINTER (number))))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_contour (LbDicomReading *self, const LbGdcmSet *contour, guint segment, LbSourcePlane plane)
{
  LbDicomObjects *objects = self->objects;
  g_autofree char *type = lb_dicom_text (contour, DCM_CONTOUR_GEOMETRIC_TYPE);
  if (!g_str_has_prefix (type, "CLOSED"))
    {
      lb_dicom_segment (objects, segment)->has_open_contours = TRUE;
      return TRUE;
    }

  gsize size;
  const guint8 *text = lb_gdcm_value (contour, DCM_CONTOUR_DATA, &size);
  int count = size > 0;
  for (gsize i = 0; i < size; i++)
    count += text[i] == '\\';
  g_autofree double *numbers = lb_helper_alloc (self->reply, count * sizeof *numbers);
  if (numbers == NULL)
    return FALSE;
  if (count % 3 != 0 || lb_dicom_numbers (contour, DCM_CONTOUR_DATA, numbers, count) != count)
    return lb_reading_refuse (self, "ContourData");
  if (count == 0)
    return TRUE;

  LbDicomShape shape = { segment, objects->planes->len, objects->points->len, count / 3 };
  for (int i = 0; i < count; i += 3)
    if (!lb_reading_append (self, objects->points, numbers + i))
      return FALSE;
  lb_read_reference (lb_gdcm_item (contour, DCM_CONTOUR_IMAGES, 0), &plane);
  return lb_reading_append (self, objects->planes, &plane)
         && lb_reading_append (self, objects->shapes, &shape);
}

static gboolean
read_contours (LbDicomReading *self, const LbGdcmSet *roi)
{
  guint index;
  LbDicomSegment *segment =
      lb_reading_find_segment (self, lb_dicom_integer (roi, DCM_REFERENCED_ROI_NUMBER), &index);
  if (segment == NULL)
    return lb_reading_refuse (self, "ReferencedROINumber");

  double levels[3];
  segment->has_color = lb_dicom_numbers (roi, DCM_ROI_DISPLAY_COLOR, levels, 3) == 3;
  for (int i = 0; segment->has_color && i < 3; i++)
    segment->color = segment->color << 8 | (LbColor) CLAMP (levels[i], 0, 255);

  LbSourcePlane plane = { 0 };
  lb_dicom_uid (lb_gdcm_item (self->root, DCM_STRUCTURE_SET_ROIS, (int) index),
                DCM_REFERENCED_FRAME_OF_REFERENCE_UID, plane.frame_of_reference);
  const LbGdcmSet *contour;
  for (int i = 0; (contour = lb_gdcm_item (roi, DCM_CONTOURS, i)) != NULL; i++)
    if (!read_contour (self, contour, index, plane))
      return FALSE;
  return TRUE;
}

gboolean
lb_read_rtstruct (LbDicomReading *self)
{
  self->objects->header.has_contours = TRUE;
  if (!read_rois (self))
    return FALSE;
  if (lb_gdcm_item (self->root, DCM_ROI_CONTOURS, 0) == NULL)
    return lb_reading_refuse (self, "ROIContourSequence");

  const LbGdcmSet *roi;
  for (int i = 0; (roi = lb_gdcm_item (self->root, DCM_ROI_CONTOURS, i)) != NULL; i++)
    if (!read_contours (self, roi))
      return FALSE;
  return TRUE;
}
