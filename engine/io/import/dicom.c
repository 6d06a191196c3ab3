/* DICOM SEG and RTSTRUCT, from the arrays that their helper makes of them. */
#include "io/dicom-source.h"
#include "io/formats/scans/scans.h"
#include "io/import/dicom-grid.h"
#include "io/import/path.h"
#include "io/import/readers.h"

/* An ROI of points or lines alone, such as an isocentre, is no object, and stays NULL. */
static gboolean
make_objects (const LbDicomObjects *file, LbDrawnObject **objects, LbDrawing *drawing,
              GError **error)
{
  g_autofree gboolean *has_area = lb_try_new (gboolean, file->segments->len, error);
  for (guint i = 0; has_area != NULL && i < file->shapes->len; i++)
    has_area[lb_dicom_shape (file, i)->segment] = TRUE;

  for (guint i = 0; has_area != NULL && i < file->segments->len; i++)
    {
      const LbDicomSegment *segment = lb_dicom_segment (file, i);
      drawing->n_passed_over += segment->has_open_contours != FALSE;
      if (segment->has_open_contours && !has_area[i])
        continue;

      objects[i] = lb_drawing_add_object (drawing, segment->label, error);
      if (objects[i] == NULL)
        return FALSE;
      lb_object_info_set_name (&objects[i]->info, lb_dicom_string (file, segment->name));
      lb_object_info_set_class (&objects[i]->info, lb_dicom_string (file, segment->class_name));
      if (segment->has_color)
        lb_drawn_object_set_color (objects[i], segment->color);
    }
  return has_area != NULL;
}

static gboolean
draw_frames (LbDicomObjects *file, LbDrawnObject **objects, LbDrawing *drawing, GError **error)
{
  for (guint s = 0; s < file->shapes->len; s++)
    {
      const LbDicomShape *shape = lb_dicom_shape (file, s);
      const LbSourcePlane *plane = lb_dicom_plane (file, shape->plane);
      for (guint r = shape->first; r < shape->first + shape->count; r++)
        {
          const LbRun *run = lb_dicom_run (file, r);
          LbRun moved = { plane->x + run->x, plane->y + run->y, plane->z, run->length };
          if (!lb_drawing_add_run (drawing, objects[shape->segment], plane->time_point, moved,
                                   error))
            return FALSE;
        }
    }
  if (file->header.is_fractional)
    lb_warn (drawing->job, _ ("“%s” holds fractions: a voxel counts where it has a half or more"),
             drawing->file_name);
  return TRUE;
}

static int
compare_contours (gconstpointer first, gconstpointer second, gpointer data)
{
  const LbDicomShape *a = first, *b = second;
  const LbDicomObjects *file = data;
  if (a->segment != b->segment)
    return a->segment < b->segment ? -1 : 1;
  return lb_dicom_plane (file, a->plane)->z - lb_dicom_plane (file, b->plane)->z;
}

/* An ROI's contours in a slice are filled together, so one inside another is a hole. */
static gboolean
draw_contours (LbDicomObjects *file, LbDrawnObject **objects, LbDrawing *drawing, GError **error)
{
  if (!lb_memory_check ((double) sizeof (LbDicomShape) * file->shapes->len, error))
    return FALSE;
  g_array_sort_with_data (file->shapes, compare_contours, file);

  g_auto (LbPath) path = { 0 };
  for (guint s = 0; s < file->shapes->len; s++)
    {
      const LbDicomShape *shape = lb_dicom_shape (file, s);
      for (guint p = shape->first; p < shape->first + shape->count; p++)
        lb_path_add_point (&path, lb_dicom_point (file, p)[0], lb_dicom_point (file, p)[1]);
      lb_path_close (&path);
      if ((s + 1 == file->shapes->len || compare_contours (shape, shape + 1, file) != 0)
          && !lb_path_fill (&path, drawing, objects[shape->segment], 0,
                            lb_dicom_plane (file, shape->plane)->z, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
lb_draw_dicom_objects (LbDicomObjects *file, LbDrawing *drawing, GError **error)
{
  g_autofree LbDrawnObject **objects = lb_try_new (LbDrawnObject *, file->segments->len, error);
  return objects != NULL && make_objects (file, objects, drawing, error)
         && lb_dicom_find_grid (file, drawing, error)
         && (file->header.has_contours ? draw_contours : draw_frames) (file, objects, drawing,
                                                                       error);
}

static gboolean
read_dicom (const LbSource *source, LbDrawing *drawing, GError **error)
{
  if (!lb_format_dicom.sniff (source->start, MIN (source->size, LB_SNIFF_SIZE)))
    return lb_fail_damaged (error, "DICOM", NULL);

  /* A path like /dev/stdin would mean another file to the helper. */
  g_autofree char *path = realpath (source->path, NULL);
  const char *paths[] = { path ? path : "", NULL };
  g_autoptr (LbHelper) helper =
      lb_helper_start ("objects", "DICOM", paths, TRUE, source->job, error);
  g_autoptr (LbDicomObjects) file = helper ? lb_dicom_objects_next (helper, error) : NULL;
  return file != NULL && lb_draw_dicom_objects (file, drawing, error);
}

/* Plans and doses name these classes too, so the UID must follow the tag of the file's own. */
static gboolean
has_class (const guint8 *data, gsize size, const char *uid)
{
  gsize length = strlen (uid);
  const guint8 *found = memmem (data, size, uid, length);
  if (found == NULL || found < data + 8 || found + length == data + size
      || g_ascii_isdigit (found[length]))
    return FALSE;
  return memcmp (found - 8, "\2\0\2\0", 4) == 0 || memcmp (found - 8, "\10\0\26\0", 4) == 0;
}

static gboolean
sniff_dicom (const guint8 *data, gsize size)
{
  size = MIN (size, LB_SNIFF_SIZE);
  return lb_format_dicom.sniff (data, size)
         && (has_class (data, size, LB_SEG_CLASS_UID)
             || has_class (data, size, LB_LABEL_MAP_CLASS_UID)
             || has_class (data, size, LB_RTSTRUCT_CLASS_UID));
}

const LbObjectFormat lb_objects_dicom = {
  { "seg.dcm", "rtstruct.dcm" }, sniff_dicom, read_dicom, TRUE
};
