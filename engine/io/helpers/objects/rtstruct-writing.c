/* An RT Structure Set (PS3.3 A.19), with a closed planar contour for each shape. */
#include "io/helpers/objects/writing.h"

/* The retired class that the standard still gives for naming a study here. */
#define STUDY_CLASS_UID "1.2.840.10008.3.1.2.3.1"

static void
put_sources (LbGdcmItem *root, const LbDicomObjects *objects)
{
  const LbSourcePlane *first = lb_dicom_plane (objects, 0);
  LbGdcmItem *frame = lb_gdcm_add_item (root, DCM_REFERENCED_FRAME_OF_REFERENCE);
  lb_put_text (frame, DCM_FRAME_OF_REFERENCE_UID, "UI", first->frame_of_reference);
  LbGdcmItem *study = lb_gdcm_add_item (frame, DCM_RT_REFERENCED_STUDY);
  lb_put_text (study, DCM_REFERENCED_SOP_CLASS_UID, "UI", STUDY_CLASS_UID);
  lb_put_text (study, DCM_REFERENCED_SOP_INSTANCE_UID, "UI", first->study);
  LbGdcmItem *series = lb_gdcm_add_item (study, DCM_RT_REFERENCED_SERIES);
  lb_put_text (series, DCM_SERIES_INSTANCE_UID, "UI", first->series);
  for (guint i = 0; i < objects->planes->len; i++)
    lb_put_reference (lb_gdcm_add_item (series, DCM_CONTOUR_IMAGES), lb_dicom_plane (objects, i));
}

/* A class that is one of the standard's terms is the ROI's type. */
static const char *
find_type (const char *class_name)
{
  static const char *const terms[] = {
    "AVOIDANCE",      "BOLUS", "CAVITY",       "CONTRAST_AGENT",
    "CONTROL",        "CTV",   "DOSE_REGION",  "EXTERNAL",
    "FIXATION",       "GTV",   "IRRAD_VOLUME", "MARKER",
    "ORGAN",          "PTV",   "REGISTRATION", "SUPPORT",
    "TREATED_VOLUME",
  };
  for (gsize i = 0; i < G_N_ELEMENTS (terms); i++)
    if (g_ascii_strcasecmp (class_name, terms[i]) == 0)
      return terms[i];
  return "";
}

/* Returns the item for its contours. */
static LbGdcmItem *
put_roi (LbGdcmItem *root, const LbDicomObjects *objects, guint index)
{
  const LbDicomSegment *segment = lb_dicom_segment (objects, index);
  gboolean labels_fit = lb_dicom_segment (objects, objects->segments->len - 1)->label <= G_MAXINT;
  guint number = labels_fit ? segment->label : index + 1;

  LbGdcmItem *roi = lb_gdcm_add_item (root, DCM_STRUCTURE_SET_ROIS);
  lb_put_integer (roi, DCM_ROI_NUMBER, number);
  lb_put_text (roi, DCM_REFERENCED_FRAME_OF_REFERENCE_UID, "UI",
               lb_dicom_plane (objects, 0)->frame_of_reference);
  lb_put_name (roi, DCM_ROI_NAME, objects, index, number);
  lb_put_text (roi, DCM_ROI_GENERATION_ALGORITHM, "CS", "SEMIAUTOMATIC");

  LbGdcmItem *observation = lb_gdcm_add_item (root, DCM_RT_ROI_OBSERVATIONS);
  lb_put_integer (observation, DCM_OBSERVATION_NUMBER, number);
  lb_put_integer (observation, DCM_REFERENCED_ROI_NUMBER, number);
  lb_put_text (observation, DCM_RT_ROI_INTERPRETED_TYPE, "CS",
               find_type (lb_dicom_string (objects, segment->class_name)));
  lb_put_text (observation, DCM_ROI_INTERPRETER, "PN", "");

  LbColor color = segment->color;
  g_autofree char *levels = g_strdup_printf ("%d\\%d\\%d", LB_COLOR_RED (color),
                                             LB_COLOR_GREEN (color), LB_COLOR_BLUE (color));
  LbGdcmItem *contours = lb_gdcm_add_item (root, DCM_ROI_CONTOURS);
  lb_put_integer (contours, DCM_REFERENCED_ROI_NUMBER, number);
  lb_put_text (contours, DCM_ROI_DISPLAY_COLOR, "IS", levels);
  return contours;
}

static void
put_contour (LbGdcmItem *item, const LbDicomObjects *objects, const LbDicomShape *shape)
{
  lb_put_reference (lb_gdcm_add_item (item, DCM_CONTOUR_IMAGES),
                    lb_dicom_plane (objects, shape->plane));
  lb_put_text (item, DCM_CONTOUR_GEOMETRIC_TYPE, "CS", "CLOSED_PLANAR");
  lb_put_integer (item, DCM_NUMBER_OF_CONTOUR_POINTS, shape->count);
  lb_put_decimals (item, DCM_CONTOUR_DATA,
                   (const double *) objects->points->data + 3 * (gsize) shape->first,
                   3 * (gsize) shape->count);
}

void
lb_put_rtstruct (LbGdcmItem *root, const LbDicomObjects *objects)
{
  lb_put_text (root, DCM_SOP_CLASS_UID, "UI", LB_RTSTRUCT_CLASS_UID);
  lb_put_text (root, DCM_MODALITY, "CS", "RTSTRUCT");
  lb_put_text (root, DCM_OPERATORS_NAME, "PN", "");
  lb_put_text (root, DCM_STRUCTURE_SET_LABEL, "SH", "Levelbrush");
  lb_put_now (root, DCM_STRUCTURE_SET_DATE, DCM_STRUCTURE_SET_TIME);
  put_sources (root, objects);

  for (guint i = 0, s = 0; i < objects->segments->len; i++)
    {
      LbGdcmItem *contours = put_roi (root, objects, i);
      for (; s < objects->shapes->len && lb_dicom_shape (objects, s)->segment == i; s++)
        put_contour (lb_gdcm_add_item (contours, DCM_CONTOURS), objects,
                     lb_dicom_shape (objects, s));
    }
}
