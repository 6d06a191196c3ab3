#include "io/helpers/objects/reading.h"

#include "io/growth.h"

gboolean
lb_reading_append (LbDicomReading *self, GArray *array, gconstpointer item)
{
  return lb_array_append (array, item, NULL)
         || lb_helper_refuse (self->reply, LB_HELPER_NO_MEMORY, NULL);
}

gboolean
lb_reading_refuse (LbDicomReading *self, const char *keyword)
{
  return lb_helper_refuse (self->reply, LB_HELPER_DAMAGED, keyword);
}

void
lb_dicom_uid (const LbGdcmSet *set, guint32 tag, LbUid uid)
{
  g_autofree char *text = lb_dicom_text (set, tag);
  g_strlcpy (uid, text, sizeof (LbUid));
}

void
lb_read_reference (const LbGdcmSet *item, LbSourcePlane *plane)
{
  lb_dicom_uid (item, DCM_REFERENCED_SOP_INSTANCE_UID, plane->instance);
  plane->frame = lb_dicom_integer (item, DCM_REFERENCED_FRAME_NUMBER);
}

gboolean
lb_read_identity (LbDicomReading *self)
{
  LbSourcePlane plane = { 0 };
  lb_dicom_uid (self->root, DCM_STUDY_INSTANCE_UID, plane.study);
  lb_dicom_uid (self->root, DCM_SERIES_INSTANCE_UID, plane.series);
  lb_dicom_uid (self->root, DCM_FRAME_OF_REFERENCE_UID, plane.frame_of_reference);
  lb_dicom_uid (self->root, DCM_SOP_CLASS_UID, plane.sop_class);
  lb_dicom_uid (self->root, DCM_SOP_INSTANCE_UID, plane.instance);
  return lb_reading_append (self, self->objects->planes, &plane);
}

/* Ours are ASCII whatever the file's character set, with %-escapes as in a URI. */
static char *
read_private (const LbGdcmSet *item, guint32 tag)
{
  g_autofree char *creator = lb_dicom_text (item, PRIVATE_CREATOR);
  g_autofree char *text = lb_dicom_text (item, tag);
  g_autofree char *plain = g_uri_unescape_string (text, NULL);
  gboolean is_ours = g_str_equal (creator, PRIVATE_CREATOR_NAME) && plain != NULL && *plain != '\0';
  return is_ours ? g_utf8_make_valid (plain, -1) : NULL;
}

gboolean
lb_reading_add_segment (LbDicomReading *self, const LbGdcmSet *item, int number, guint32 name_tag,
                        const char *class_name)
{
  g_autofree char *stored = lb_dicom_text (item, name_tag);
  g_autofree char *name = lb_dicom_decode (self->root, stored);
  g_autofree char *label = read_private (item, PRIVATE_LABEL);
  g_autofree char *whole_name = read_private (item, PRIVATE_NAME);
  g_autofree char *whole_class = read_private (item, PRIVATE_CLASS);

  /* Another program may have renamed it since, and kept what it did not know. */
  g_autofree char *expected = whole_name ? lb_dicom_shorten (whole_name) : NULL;
  gboolean is_unchanged = expected != NULL && (*expected == '\0' || g_str_equal (expected, name));

  LbDicomSegment segment = { label ? g_ascii_strtoull (label, NULL, 10)
                                   : (LbLabel) MAX (number, 0) };
  if (!g_hash_table_insert (self->segments, GINT_TO_POINTER (number),
                            GUINT_TO_POINTER (self->objects->segments->len + 1)))
    return lb_reading_refuse (self, "two segments have one number");
  if (!lb_dicom_objects_add_text (self->objects, is_unchanged ? whole_name : name, &segment.name,
                                  NULL)
      || !lb_dicom_objects_add_text (self->objects, whole_class ? whole_class : class_name,
                                     &segment.class_name, NULL))
    return lb_helper_refuse (self->reply, LB_HELPER_NO_MEMORY, NULL);
  return lb_reading_append (self, self->objects->segments, &segment);
}

LbDicomSegment *
lb_reading_find_segment (LbDicomReading *self, int number, guint *index)
{
  guint found = GPOINTER_TO_UINT (g_hash_table_lookup (self->segments, GINT_TO_POINTER (number)));
  *index = found - 1;
  return found > 0 ? lb_dicom_segment (self->objects, found - 1) : NULL;
}
