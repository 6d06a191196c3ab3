/* A binary Segmentation (PS3.3 A.51), with a frame for each shape. */
#include "io/helpers/objects/cielab.h"
#include "io/helpers/objects/texts.h"
#include "io/helpers/objects/writing.h"

#define ELEMENT_HEADER_SIZE 12

static void
put_short (LbGdcmItem *item, guint32 tag, guint value)
{
  lb_gdcm_put (item, tag, "US", &(guint16){ value }, 2);
}

static void
put_code (LbGdcmItem *parent, guint32 tag, const char *value, const char *scheme,
          const char *meaning)
{
  LbGdcmItem *item = lb_gdcm_add_item (parent, tag);
  lb_put_text (item, DCM_CODE_VALUE, "SH", value);
  lb_put_text (item, DCM_CODING_SCHEME_DESIGNATOR, "SH", scheme);
  lb_put_text (item, DCM_CODE_MEANING, "LO", meaning);
}

static void
put_segment (LbGdcmItem *item, const LbDicomObjects *objects, guint index)
{
  const LbDicomSegment *segment = lb_dicom_segment (objects, index);
  guint16 lab[3];
  lb_color_to_cielab (segment->color, lab);
  put_short (item, DCM_SEGMENT_NUMBER, index + 1);
  lb_put_name (item, DCM_SEGMENT_LABEL, objects, index, index + 1);
  lb_gdcm_put (item, DCM_RECOMMENDED_DISPLAY_CIELAB_VALUE, "US", lab, sizeof lab);
  lb_put_text (item, DCM_SEGMENT_ALGORITHM_TYPE, "CS", "SEMIAUTOMATIC");
  lb_put_text (item, DCM_SEGMENT_ALGORITHM_NAME, "LO", "Levelbrush");
  put_code (item, DCM_SEGMENTED_PROPERTY_CATEGORY_CODE, TISSUE_CODE, "SCT", "Tissue");

  /* A class is a local code, which is the same in every file. */
  g_autofree char *meaning = lb_dicom_shorten (lb_dicom_string (objects, segment->class_name));
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, meaning, -1);
  digest[16] = '\0';
  if (*meaning != '\0')
    put_code (item, DCM_SEGMENTED_PROPERTY_TYPE_CODE, digest, "99LEVELBRUSH", meaning);
  else
    put_code (item, DCM_SEGMENTED_PROPERTY_TYPE_CODE, TISSUE_CODE, "SCT", "Tissue");
}

/* Besides its segment, a frame is told by its position, its time point or both. */
static gboolean
has_time (const LbDicomObjects *objects)
{
  return lb_dicom_plane (objects, objects->planes->len - 1)->time_point > 0;
}

static void
put_tag (LbGdcmItem *item, guint32 tag, guint32 value)
{
  lb_gdcm_put (item, tag, "AT", (guint16[]){ value >> 16, value & 0xffff }, 4);
}

static void
put_dimension (LbGdcmItem *root, const char *uid, guint32 tag, guint32 group)
{
  LbGdcmItem *item = lb_gdcm_add_item (root, DCM_DIMENSION_INDEX);
  lb_put_text (item, DCM_DIMENSION_ORGANIZATION_UID, "UI", uid);
  put_tag (item, DCM_DIMENSION_INDEX_POINTER, tag);
  put_tag (item, DCM_FUNCTIONAL_GROUP_POINTER, group);
}

static void
put_dimensions (LbGdcmItem *root, const LbDicomObjects *objects)
{
  g_autofree char *uid = lb_gdcm_make_uid ();
  lb_put_text (lb_gdcm_add_item (root, DCM_DIMENSION_ORGANIZATION), DCM_DIMENSION_ORGANIZATION_UID,
               "UI", uid);
  put_dimension (root, uid, DCM_REFERENCED_SEGMENT_NUMBER, DCM_SEGMENT_IDENTIFICATION);
  if (has_time (objects))
    put_dimension (root, uid, DCM_TEMPORAL_POSITION_INDEX, DCM_FRAME_CONTENT);
  if (lb_dicom_plane (objects, 0)->has_position)
    put_dimension (root, uid, DCM_IMAGE_POSITION_PATIENT, DCM_PLANE_POSITION);
}

static void
put_shared_groups (LbGdcmItem *groups, const LbDicomObjects *objects)
{
  const LbSourcePlane *first = lb_dicom_plane (objects, 0);
  if (first->has_position)
    lb_put_decimals (lb_gdcm_add_item (groups, DCM_PLANE_ORIENTATION),
                     DCM_IMAGE_ORIENTATION_PATIENT, (const double *) first->axes, 6);
  if (first->spacing[0] == 0 || first->spacing[1] == 0)
    return;

  double thinnest = INFINITY, thickest = 0;
  for (guint i = 0; i < objects->planes->len; i++)
    {
      thinnest = MIN (thinnest, lb_dicom_plane (objects, i)->spacing[2]);
      thickest = MAX (thickest, lb_dicom_plane (objects, i)->spacing[2]);
    }
  LbGdcmItem *measures = lb_gdcm_add_item (groups, DCM_PIXEL_MEASURES);
  lb_put_decimals (measures, DCM_PIXEL_SPACING, (double[]){ first->spacing[1], first->spacing[0] },
                   2);
  lb_put_decimals (measures, DCM_SLICE_THICKNESS, &(double){ thinnest > 0 ? thinnest : 1 }, 1);
  if (first->has_position && thinnest > 0 && thinnest == thickest)
    lb_put_decimals (measures, DCM_SPACING_BETWEEN_SLICES, &thinnest, 1);
}

static void
put_frame (LbGdcmItem *groups, const LbDicomObjects *objects, const LbDicomShape *shape)
{
  const LbSourcePlane *plane = lb_dicom_plane (objects, shape->plane);
  LbGdcmItem *derivation = lb_gdcm_add_item (groups, DCM_DERIVATION_IMAGE);
  put_code (derivation, DCM_DERIVATION_CODE, "113076", "DCM", "Segmentation");
  LbGdcmItem *source = lb_gdcm_add_item (derivation, DCM_SOURCE_IMAGES);
  lb_put_reference (source, plane);
  lb_put_text (source, DCM_SPATIAL_LOCATIONS_PRESERVED, "CS", "YES");
  put_code (source, DCM_PURPOSE_OF_REFERENCE_CODE, "121322", "DCM",
            "Source image for image processing operation");

  guint32 indices[3] = { shape->segment + 1 }, *next = indices + 1;
  LbGdcmItem *content = lb_gdcm_add_item (groups, DCM_FRAME_CONTENT);
  put_short (lb_gdcm_add_item (groups, DCM_SEGMENT_IDENTIFICATION), DCM_REFERENCED_SEGMENT_NUMBER,
             shape->segment + 1);
  if (has_time (objects))
    {
      *next = plane->time_point + 1;
      lb_gdcm_put (content, DCM_TEMPORAL_POSITION_INDEX, "UL", next++, 4);
    }
  if (plane->has_position)
    {
      *next++ = plane->z + 1;
      lb_put_decimals (lb_gdcm_add_item (groups, DCM_PLANE_POSITION), DCM_IMAGE_POSITION_PATIENT,
                       plane->position, 3);
    }
  lb_gdcm_put (content, DCM_DIMENSION_INDEX_VALUES, "UL", indices, 4 * (next - indices));
}

static void
put_sources (LbGdcmItem *series, const LbDicomObjects *objects)
{
  g_autoptr (GHashTable) listed = g_hash_table_new (g_str_hash, g_str_equal);
  lb_put_text (series, DCM_SERIES_INSTANCE_UID, "UI", lb_dicom_plane (objects, 0)->series);
  for (guint i = 0; i < objects->planes->len; i++)
    {
      LbSourcePlane whole = *lb_dicom_plane (objects, i);
      whole.frame = 0;
      if (g_hash_table_add (listed, lb_dicom_plane (objects, i)->instance))
        lb_put_reference (lb_gdcm_add_item (series, DCM_REFERENCED_INSTANCES), &whole);
    }
}

static void
put_pixel_layout (LbGdcmItem *root, const LbDicomObjects *objects)
{
  put_short (root, DCM_SAMPLES_PER_PIXEL, 1);
  lb_put_text (root, DCM_PHOTOMETRIC_INTERPRETATION, "CS", "MONOCHROME2");
  lb_put_integer (root, DCM_NUMBER_OF_FRAMES, objects->shapes->len);
  put_short (root, DCM_ROWS, objects->header.height);
  put_short (root, DCM_COLUMNS, objects->header.width);
  put_short (root, DCM_BITS_ALLOCATED, 1);
  put_short (root, DCM_BITS_STORED, 1);
  put_short (root, DCM_HIGH_BIT, 0);
  put_short (root, DCM_PIXEL_REPRESENTATION, 0);
}

void
lb_put_seg (LbGdcmItem *root, const LbDicomObjects *objects)
{
  lb_put_text (root, DCM_SOP_CLASS_UID, "UI", LB_SEG_CLASS_UID);
  lb_put_text (root, DCM_MODALITY, "CS", "SEG");
  lb_put_text (root, DCM_IMAGE_TYPE, "CS", "DERIVED\\PRIMARY");
  lb_put_now (root, DCM_CONTENT_DATE, DCM_CONTENT_TIME);
  lb_put_text (root, DCM_CONTENT_LABEL, "CS", "SEGMENTATION");
  lb_put_text (root, DCM_CONTENT_DESCRIPTION, "LO", "");
  lb_put_text (root, DCM_CONTENT_CREATOR_NAME, "PN", "");
  lb_put_text (root, DCM_SEGMENTATION_TYPE, "CS", "BINARY");
  lb_put_text (root, DCM_SEGMENTS_OVERLAP, "CS", "NO");
  if (!lb_dicom_plane (objects, 0)->has_position)
    lb_put_text (root, DCM_PATIENT_ORIENTATION, "CS", "");

  put_pixel_layout (root, objects);
  put_dimensions (root, objects);
  put_sources (lb_gdcm_add_item (root, DCM_REFERENCED_SERIES), objects);
  put_shared_groups (lb_gdcm_add_item (root, DCM_SHARED_FUNCTIONAL_GROUPS), objects);
  for (guint i = 0; i < objects->segments->len; i++)
    put_segment (lb_gdcm_add_item (root, DCM_SEGMENTS), objects, i);
  for (guint i = 0; i < objects->shapes->len; i++)
    put_frame (lb_gdcm_add_item (root, DCM_PER_FRAME_FUNCTIONAL_GROUPS), objects,
               lb_dicom_shape (objects, i));
}

guint64
lb_measure_seg_pixels (const LbDicomObjects *objects)
{
  guint64 bits = (guint64) objects->header.width * objects->header.height * objects->shapes->len;
  return ELEMENT_HEADER_SIZE + 2 * LB_CEIL_DIV (bits, 16);
}

gboolean
lb_send_seg_pixels (const LbDicomObjects *objects)
{
  guint64 left = lb_measure_seg_pixels (objects) - ELEMENT_HEADER_SIZE;
  gsize width = objects->header.width, frame_bits = width * objects->header.height;
  g_autofree guint8 *bytes = g_malloc0 (frame_bits / 8 + 2);
  if (!lb_helper_send ("\xe0\x7f\x10\0OB\0\0", 8)
      || !lb_helper_send (&(guint32){ GUINT32_TO_LE (left) }, 4))
    return FALSE;

  /* A frame starts at the bit where the last ended, so part of a byte is carried over. */
  gsize carried = 0;
  for (guint s = 0; s < objects->shapes->len; s++)
    {
      const LbDicomShape *shape = lb_dicom_shape (objects, s);
      for (guint r = shape->first; r < shape->first + shape->count; r++)
        {
          const LbRun *run = lb_dicom_run (objects, r);
          gsize first = carried + run->y * width + run->x;
          for (gsize bit = first; bit < first + run->length; bit++)
            bytes[bit / 8] |= 1 << bit % 8;
        }

      gsize whole = (carried + frame_bits) / 8;
      if (!lb_helper_send (bytes, whole))
        return FALSE;
      bytes[0] = bytes[whole];
      memset (bytes + 1, 0, whole);
      carried = (carried + frame_bits) % 8;
      left -= whole;
    }
  return lb_helper_send (bytes, left);
}
