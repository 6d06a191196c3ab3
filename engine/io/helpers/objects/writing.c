#include "io/helpers/objects/writing.h"

#include "io/helpers/objects/texts.h"
#include "io/helpers/scans/dicom-tags.h"

/* High, so that viewers list it after the scanner's own. */
#define SERIES_NUMBER 300

void
lb_put_text (LbGdcmItem *item, guint32 tag, const char *vr, const char *text)
{
  lb_gdcm_put (item, tag, vr, text, strlen (text));
}

void
lb_put_integer (LbGdcmItem *item, guint32 tag, guint value)
{
  g_autofree char *text = g_strdup_printf ("%u", value);
  lb_put_text (item, tag, "IS", text);
}

/* Ten digits keep to the sixteen characters that a Decimal String may have. */
void
lb_put_decimals (LbGdcmItem *item, guint32 tag, const double *values, gsize count)
{
  g_autoptr (GString) text = g_string_new (NULL);
  for (gsize i = 0; i < count; i++)
    {
      char number[G_ASCII_DTOSTR_BUF_SIZE];
      g_string_append (text, i > 0 ? "\\" : "");
      g_string_append (text, g_ascii_formatd (number, sizeof number, "%.10g", values[i] + 0.0));
    }
  lb_put_text (item, tag, "DS", text->str);
}

void
lb_put_now (LbGdcmItem *item, guint32 date_tag, guint32 time_tag)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *date = g_date_time_format (now, "%Y%m%d");
  g_autofree char *time = g_date_time_format (now, "%H%M%S");
  lb_put_text (item, date_tag, "DA", date);
  lb_put_text (item, time_tag, "TM", time);
}

void
lb_put_reference (LbGdcmItem *item, const LbSourcePlane *plane)
{
  lb_put_text (item, DCM_REFERENCED_SOP_CLASS_UID, "UI", plane->sop_class);
  lb_put_text (item, DCM_REFERENCED_SOP_INSTANCE_UID, "UI", plane->instance);
  if (plane->frame > 0)
    lb_put_integer (item, DCM_REFERENCED_FRAME_NUMBER, plane->frame);
}

static void
put_private (LbGdcmItem *item, guint32 tag, const char *text)
{
  g_autofree char *escaped = g_uri_escape_string (text, NULL, FALSE);
  lb_put_text (item, PRIVATE_CREATOR, "LO", PRIVATE_CREATOR_NAME);
  lb_put_text (item, tag, "UT", escaped);
}

void
lb_put_name (LbGdcmItem *item, guint32 tag, const LbDicomObjects *objects, guint index,
             guint number)
{
  const LbDicomSegment *segment = lb_dicom_segment (objects, index);
  const char *name = lb_dicom_string (objects, segment->name);
  const char *class_name = lb_dicom_string (objects, segment->class_name);
  g_autofree char *label = g_strdup_printf ("%u", segment->label);
  g_autofree char *shortened = lb_dicom_shorten (name);
  lb_put_text (item, tag, "LO", *shortened != '\0' ? shortened : label);

  if (segment->label != number)
    put_private (item, PRIVATE_LABEL, label);
  if (!g_str_equal (shortened, name))
    put_private (item, PRIVATE_NAME, name);
  if (*class_name != '\0')
    put_private (item, PRIVATE_CLASS, class_name);
}

static gboolean
has_plain_names (const LbDicomObjects *objects)
{
  for (guint i = 0; i < objects->segments->len; i++)
    if (!g_str_is_ascii (lb_dicom_string (objects, lb_dicom_segment (objects, i)->name))
        || !g_str_is_ascii (lb_dicom_string (objects, lb_dicom_segment (objects, i)->class_name)))
      return FALSE;
  return TRUE;
}

/* Archives match a patient byte by byte, so the source's character set stays unless a name needs
 * Unicode. */
static void
copy_patient_and_study (LbGdcmItem *root, const LbGdcmSet *source, gboolean needs_unicode)
{
  static const struct
  {
    guint32 tag;
    const char *vr;
    gboolean is_optional; /* the others are present even if empty */
  } attributes[] = {
    { DCM_SPECIFIC_CHARACTER_SET, "CS", TRUE },
    { DCM_PATIENT_NAME, "PN" },
    { DCM_PATIENT_ID, "LO" },
    { DCM_ISSUER_OF_PATIENT_ID, "LO", TRUE },
    { DCM_PATIENT_BIRTH_DATE, "DA" },
    { DCM_PATIENT_SEX, "CS" },
    { DCM_STUDY_INSTANCE_UID, "UI" },
    { DCM_STUDY_DATE, "DA" },
    { DCM_STUDY_TIME, "TM" },
    { DCM_STUDY_ID, "SH" },
    { DCM_STUDY_DESCRIPTION, "LO", TRUE },
    { DCM_ACCESSION_NUMBER, "SH" },
    { DCM_REFERRING_PHYSICIAN_NAME, "PN" },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (attributes); i++)
    {
      g_autofree char *text = lb_dicom_text (source, attributes[i].tag);
      g_autofree char *unicode = needs_unicode ? lb_dicom_decode (source, text) : NULL;
      if (*text != '\0' || !attributes[i].is_optional)
        lb_put_text (root, attributes[i].tag, attributes[i].vr, unicode ? unicode : text);
    }
  if (needs_unicode)
    lb_put_text (root, DCM_SPECIFIC_CHARACTER_SET, "CS", "ISO_IR 192");
}

static void
copy_lossiness (LbGdcmItem *root, const LbGdcmSet *source)
{
  g_autofree char *state = lb_dicom_text (source, DCM_LOSSY_IMAGE_COMPRESSION);
  g_autofree char *ratio = lb_dicom_text (source, DCM_LOSSY_IMAGE_COMPRESSION_RATIO);
  g_autofree char *method = lb_dicom_text (source, DCM_LOSSY_IMAGE_COMPRESSION_METHOD);
  gboolean is_lossy = g_str_equal (state, "01");
  lb_put_text (root, DCM_LOSSY_IMAGE_COMPRESSION, "CS", is_lossy ? "01" : "00");
  if (is_lossy && *ratio != '\0')
    lb_put_text (root, DCM_LOSSY_IMAGE_COMPRESSION_RATIO, "DS", ratio);
  if (is_lossy && *method != '\0')
    lb_put_text (root, DCM_LOSSY_IMAGE_COMPRESSION_METHOD, "CS", method);
}

gboolean
lb_put_identity (LbGdcmItem *root, const LbDicomObjects *objects)
{
  g_autofree char *series = lb_gdcm_make_uid (), *instance = lb_gdcm_make_uid ();
  lb_put_text (root, DCM_SERIES_INSTANCE_UID, "UI", series);
  lb_put_text (root, DCM_SOP_INSTANCE_UID, "UI", instance);
  lb_put_integer (root, DCM_SERIES_NUMBER, SERIES_NUMBER);
  lb_put_integer (root, DCM_INSTANCE_NUMBER, 1);
  lb_put_text (root, DCM_SERIES_DESCRIPTION, "LO", "Levelbrush");
  lb_put_text (root, DCM_MANUFACTURER, "LO", "Levelbrush");
  lb_put_text (root, DCM_MANUFACTURER_MODEL_NAME, "LO", "Levelbrush");
  lb_put_text (root, DCM_DEVICE_SERIAL_NUMBER, "LO", "0");
  lb_put_text (root, DCM_SOFTWARE_VERSIONS, "LO", LB_VERSION);

  gboolean is_truncated;
  g_autoptr (LbGdcmFile) file =
      lb_gdcm_open (lb_dicom_string (objects, objects->header.source_path), FALSE, &is_truncated);
  if (file == NULL)
    return FALSE;

  const LbGdcmSet *source = lb_gdcm_root (file);
  const LbSourcePlane *first = lb_dicom_plane (objects, 0);
  copy_patient_and_study (root, source, !has_plain_names (objects));
  if (!objects->header.has_contours)
    copy_lossiness (root, source);
  if (first->has_position)
    {
      lb_put_text (root, DCM_FRAME_OF_REFERENCE_UID, "UI", first->frame_of_reference);
      lb_put_text (root, DCM_POSITION_REFERENCE_INDICATOR, "LO", "");
    }
  return TRUE;
}
