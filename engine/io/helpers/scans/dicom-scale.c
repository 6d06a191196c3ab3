/* The size of a DICOM frame's pixels, at the object, and the directions of its axes. */
#include "io/helpers/scans/dicom.h"

#define REGION_UNIT_CM 3
#define MAX_MAGNIFICATION 100

static gboolean
take_spacing (double x, double y, double spacing[2])
{
  LbGeometry trial = LB_GEOMETRY_INIT;
  if (!lb_geometry_set_spacing (&trial, 0, x) || !lb_geometry_set_spacing (&trial, 1, y))
    return FALSE;
  memcpy (spacing, trial.spacing, 2 * sizeof *spacing);
  return TRUE;
}

/* DICOM gives the distance between rows first. */
static gboolean
read_pair (const LbGdcmSet *set, guint32 tag, double magnification, double spacing[2])
{
  double distances[2];
  int count = lb_dicom_numbers (set, tag, distances, 2);
  return count > 0
         && take_spacing (distances[count - 1] / magnification, distances[0] / magnification,
                          spacing);
}

static gboolean
read_object_spacing (const LbGdcmSet *set, double spacing[2])
{
  gsize size;
  float distances[2];
  const guint8 *value = lb_gdcm_value (set, TAG_OBJECT_PIXEL_SPACING, &size);
  if (size != sizeof distances)
    return FALSE;
  memcpy (distances, value, size);
  return take_spacing (distances[1], distances[0], spacing);
}

static double
as_magnification (double factor)
{
  return factor >= 1 && factor <= MAX_MAGNIFICATION ? factor : 1;
}

static double
divide_tags (const LbGdcmSet *root, guint32 far, guint32 near)
{
  double distance = lb_dicom_number (root, near, 0);
  return distance > 0 ? lb_dicom_number (root, far, 0) / distance : 0;
}

/* Pixel Spacing is at the object, unless it only repeats the detector's (PS3.3, 10.7.1). */
static gboolean
read_pixel_spacing (const LbGdcmSet *root, int number, double spacing[2])
{
  const LbGdcmSet *measures = lb_dicom_group (root, TAG_MEASURES_GROUP, number);
  const LbGdcmSet *detector = lb_dicom_group (root, TAG_PIXEL_PROPERTIES_GROUP, number);
  double imager[2] = { 0 };
  read_pair (detector, TAG_IMAGER_PIXEL_SPACING, 1, imager);
  if (read_pair (measures, TAG_PIXEL_SPACING, 1, spacing)
      && (fabs (imager[0] / spacing[0] - 1) > 1e-4
          || lb_dicom_is_one_of (root, TAG_CALIBRATION_TYPE, "GEOMETRY FIDUCIAL")))
    return TRUE;

  double factor = lb_dicom_number (root, TAG_MAGNIFICATION, 0);
  if (factor == 0)
    factor = divide_tags (root, TAG_SOURCE_TO_DETECTOR, TAG_SOURCE_TO_PATIENT);
  double to_isocentre = divide_tags (root, TAG_SOURCE_TO_IMAGE, TAG_SOURCE_TO_AXIS);
  return read_object_spacing (lb_dicom_group (root, TAG_PROJECTION_GROUP, number), spacing)
         || read_pair (detector, TAG_IMAGER_PIXEL_SPACING, as_magnification (factor), spacing)
         || read_pair (root, TAG_SCANNED_PIXEL_SPACING, as_magnification (factor), spacing)
         || read_pair (root, TAG_PLANE_PIXEL_SPACING, as_magnification (to_isocentre), spacing);
}

/* Only regions with a length along both axes show anatomy; the others are traces and spectra. */
static void
read_ultrasound_spacing (const LbGdcmSet *root, double spacing[2], LbDicomHeader *header)
{
  const LbGdcmSet *region;
  gboolean is_stale = FALSE;
  for (int i = 0; (region = lb_gdcm_item (root, TAG_ULTRASOUND_REGIONS, i)) != NULL; i++)
    {
      double own[2];
      if (lb_dicom_short (region, TAG_REGION_UNITS_X, 0, 0) != REGION_UNIT_CM
          || lb_dicom_short (region, TAG_REGION_UNITS_Y, 0, 0) != REGION_UNIT_CM
          || !take_spacing (10 * fabs (lb_dicom_double (region, TAG_REGION_DELTA_X, 0)),
                            10 * fabs (lb_dicom_double (region, TAG_REGION_DELTA_Y, 0)), own))
        continue;

      if (spacing[0] == 0)
        memcpy (spacing, own, sizeof own);
      if (fabs (own[0] / spacing[0] - 1) > 1e-3 || fabs (own[1] / spacing[1] - 1) > 1e-3)
        {
          spacing[0] = spacing[1] = 0;
          header->doubts |= LB_DICOM_SCALES_DIFFER;
          return;
        }
      is_stale |= lb_dicom_long (region, TAG_REGION_RIGHT, 0)
                      > 1.1 * lb_dicom_short (root, TAG_COLUMNS, 0, 0)
                  || lb_dicom_long (region, TAG_REGION_BOTTOM, 0)
                         > 1.1 * lb_dicom_short (root, TAG_ROWS, 0, 0);
    }
  if (is_stale)
    header->doubts |= LB_DICOM_SCALE_IS_STALE;
}

static gboolean
read_axes (const LbGdcmSet *set, LbDicomFrame *frame)
{
  double axes[6];
  LbGeometry geometry = LB_GEOMETRY_INIT;
  if (lb_dicom_numbers (set, TAG_ORIENTATION, axes, 6) < 6
      || !lb_geometry_set_step (&geometry, 0, axes)
      || !lb_geometry_set_step (&geometry, 1, axes + 3) || !lb_geometry_complete_axes (&geometry))
    return FALSE;
  memcpy (frame->axes, geometry.direction, sizeof frame->axes);
  return TRUE;
}

void
lb_dicom_read_scale (const LbGdcmSet *root, int number, LbDicomFrame *frame, LbDicomHeader *header)
{
  int detector = MAX (lb_dicom_short (root, TAG_DETECTOR_VECTOR, number, 1), 1);
  memcpy (frame->axes, (double[]){ 1, 0, 0, 0, 1, 0 }, sizeof frame->axes);
  frame->has_orientation = read_axes (lb_dicom_group (root, TAG_ORIENTATION_GROUP, number), frame)
                           || read_axes (lb_gdcm_item (root, TAG_DETECTORS, detector - 1), frame);
  if (!read_pixel_spacing (root, number, frame->spacing))
    read_ultrasound_spacing (root, frame->spacing, header);

  /* The slices' positions overrule these. */
  const LbGdcmSet *measures = lb_dicom_group (root, TAG_MEASURES_GROUP, number);
  double between = lb_dicom_number (measures, TAG_SPACING_BETWEEN_SLICES,
                                    lb_dicom_number (root, TAG_SPACING_BETWEEN_SLICES, 0));
  frame->traits[LB_TRAIT_THICKNESS] = fabs (lb_dicom_number (measures, TAG_SLICE_THICKNESS, 0));
  frame->spacing[2] = between != 0 ? fabs (between) : frame->traits[LB_TRAIT_THICKNESS];
}
