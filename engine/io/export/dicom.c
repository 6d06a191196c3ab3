/* DICOM SEG and RTSTRUCT: gathers the arrays from which their helper makes the file. */
#include "core/labels.h"
#include "io/dicom-source.h"
#include "io/export/keyhole.h"
#include "io/export/writers.h"
#include "io/growth.h"

typedef struct
{
  const LbWriting *writing;
  LbDicomObjects *objects;
  GArray *labels;
} Gathering;

/* Both formats refer to the source's instances, so it must have what they name. */
static LbDicomObjects *
read_source (const char *path, const char *series, gboolean has_contours, LbJob *job,
             GError **error)
{
  if (path == NULL)
    {
      lb_fail (error, LB_ERROR_INVALID,
               _ ("This format refers to the study of a DICOM image, but no image is given"));
      return NULL;
    }
  g_autoptr (LbDicomObjects) source = lb_dicom_source_read (path, series, NULL, job, error);
  if (source == NULL)
    return NULL;

  gboolean is_placed = TRUE, is_named = TRUE;
  for (guint i = 0; i < source->planes->len; i++)
    {
      const LbSourcePlane *plane = lb_dicom_plane (source, i);
      is_placed &= plane->has_position && *plane->frame_of_reference != '\0';
      is_named &= *plane->study && *plane->series && *plane->sop_class && *plane->instance;
    }
  if (!is_named || (has_contours && !is_placed))
    {
      lb_fail (error, LB_ERROR_INVALID, "%s",
               is_named ? _ ("An RT structure set needs an image with a frame of reference and "
                             "positions, which this one lacks. Use .seg.dcm instead")
                        : _ ("The image lacks the UIDs of its study, series or instances, to which "
                             "this format must refer"));
      return NULL;
    }

  /* Planes without a place can only follow one another. */
  for (guint i = 0; !is_placed && i < source->planes->len; i++)
    {
      LbSourcePlane *plane = lb_dicom_plane (source, i);
      plane->has_position = FALSE;
      plane->time_point = (int) i;
    }
  source->header.has_contours = has_contours;
  return g_steal_pointer (&source);
}

gboolean
lb_check_dicom_source (const char *path, const char *series, gboolean has_contours, GError **error)
{
  g_autoptr (LbDicomObjects) source = read_source (path, series, has_contours, NULL, error);
  return source != NULL;
}

/* Leaves the planes that the labels lie on, counted from the first of them. */
static gboolean
keep_planes (const LbWriting *writing, LbDicomObjects *source, GError **error)
{
  LbExtent extent = writing->extent;
  gsize first = (gsize) writing->source->first_time_point * extent.depth;
  gsize count = (gsize) writing->source->n_time_points * extent.depth;
  if (extent.width != source->header.width || extent.height != source->header.height
      || first + count > source->planes->len || source->planes->len % extent.depth != 0)
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("The labels do not have the size of the DICOM image"));

  g_array_set_size (g_array_remove_range (source->planes, 0, first), count);
  for (gsize i = count; i-- > 0;)
    {
      lb_dicom_plane (source, i)->time_point -= lb_dicom_plane (source, 0)->time_point;
      lb_dicom_plane (source, i)->z -= lb_dicom_plane (source, 0)->z;
    }
  return TRUE;
}

static gboolean
add_segments (Gathering *self, GError **error)
{
  for (guint i = 0; i < self->labels->len; i++)
    {
      LbLabel label = g_array_index (self->labels, LbLabel, i);
      LbDicomSegment segment = { label, TRUE, lb_writing_color (self->writing, label) };
      g_autofree char *name = lb_writing_name (self->writing, label);
      if (!lb_dicom_objects_add_text (self->objects, name, &segment.name, error)
          || !lb_dicom_objects_add_text (self->objects, lb_writing_class (self->writing, label),
                                         &segment.class_name, error)
          || !lb_array_append (self->objects->segments, &segment, error))
        return FALSE;
    }
  return TRUE;
}

static LbDicomShape
begin_shape (const Gathering *self, const LbExportShape *shape, const GArray *items)
{
  LbDicomShape begun = { 0, shape->time_point * self->writing->extent.depth + shape->z,
                         items->len };
  g_array_binary_search (self->labels, &shape->label, lb_compare_labels, &begun.segment);
  return begun;
}

static gboolean
add_frame (const LbExportShape *shape, gpointer data, GError **error)
{
  Gathering *self = data;
  GArray *runs = self->objects->runs;
  LbDicomShape frame = begin_shape (self, shape, runs);
  frame.count = shape->region->runs->len;
  return lb_check_growth (runs->len, frame.count, sizeof (LbRun), error)
         && g_array_append_vals (runs, shape->region->runs->data, frame.count) != NULL
         && lb_array_append (self->objects->shapes, &frame, error);
}

static gboolean
add_contours (const LbExportShape *shape, gpointer data, GError **error)
{
  Gathering *self = data;
  LbDicomObjects *objects = self->objects;
  for (guint p = 0; p < shape->polygons->len; p++)
    {
      g_autoptr (GArray) ring =
          lb_polygon_join_holes (shape->polygons->pdata[p],
                                 self->writing->source->labels[shape->time_point], shape->label);
      LbDicomShape contour = begin_shape (self, shape, objects->points);
      const LbSourcePlane *plane = lb_dicom_plane (objects, contour.plane);
      for (; contour.count < ring->len; contour.count++)
        {
          /* A plane's position is the centre of its first pixel. */
          LbCorner corner = g_array_index (ring, LbCorner, contour.count);
          LbDicomPoint point;
          for (int i = 0; i < 3; i++)
            point.at[i] = plane->position[i]
                          + (corner.x - 0.5) * plane->spacing[0] * plane->axes[0][i]
                          + (corner.y - 0.5) * plane->spacing[1] * plane->axes[1][i];
          if (!lb_array_append (objects->points, &point, error))
            return FALSE;
        }
      if (!lb_array_append (objects->shapes, &contour, error))
        return FALSE;
    }
  return TRUE;
}

/* An empty frame for each plane without objects gives the SEG the whole size of its source. */
static gboolean
complete_frames (LbDicomObjects *objects, GError **error)
{
  guint n_drawn = objects->shapes->len, next = 0;
  for (guint plane = 0; plane < objects->planes->len; plane++)
    {
      while (next < n_drawn && lb_dicom_shape (objects, next)->plane < plane)
        next++;
      if ((next == n_drawn || lb_dicom_shape (objects, next)->plane > plane)
          && !lb_array_append (objects->shapes, &(LbDicomShape){ .plane = plane }, error))
        return FALSE;
    }

  double bits = (double) objects->header.width * objects->header.height * objects->shapes->len;
  return (objects->segments->len <= G_MAXUINT16 && bits / 8 < G_MAXUINT32 - 2)
         || lb_fail (error, LB_ERROR_TOO_LARGE,
                     _ ("A DICOM SEG holds at most 65535 objects, and 4 GB of slices, which it "
                        "stores once for each object. Use .seg.nrrd instead"));
}

static int
compare_shapes (gconstpointer first, gconstpointer second)
{
  const LbDicomShape *a = first, *b = second;
  if (a->segment != b->segment)
    return a->segment < b->segment ? -1 : 1;
  return (a->plane > b->plane) - (a->plane < b->plane);
}

static gboolean
append_to_request (gpointer request, gpointer data, gsize size, GError **error)
{
  return lb_check_growth (((GByteArray *) request)->len, size, 1, error)
         && g_byte_array_append (request, data, size) != NULL;
}

static gboolean
run_helper (const LbWriting *writing, LbDicomObjects *objects, GString *out, GError **error)
{
  g_autoptr (GByteArray) request = g_byte_array_new ();
  if (!lb_dicom_objects_send (objects, append_to_request, request, error))
    return FALSE;

  g_autoptr (GBytes) bytes = g_bytes_new_static (request->data, request->len);
  g_auto (LbSource) source = { .job = writing->job };
  g_autoptr (LbHelper) helper = lb_source_open_bytes (&source, bytes, error)
                                    ? lb_helper_start_source ("objects", "DICOM", &source, error)
                                    : NULL;
  guint64 left;
  if (helper == NULL || !lb_helper_next (helper, &(LbHelperReply){ 0 }, error)
      || !lb_helper_receive (helper, &left, sizeof left, error))
    return FALSE;

  char block[65536];
  for (gsize size; (size = MIN (left, sizeof block)) > 0; left -= size)
    if (!lb_helper_receive (helper, block, size, error)
        || !lb_writing_write (writing, out, block, size, error))
      return FALSE;
  return TRUE;
}

static gboolean
write_dicom (const LbWriting *writing, gboolean has_contours, GString *out, GError **error)
{
  const LbExport *export = writing->source;
  g_autoptr (LbDicomObjects) objects =
      read_source (export->image_path, export->series, has_contours, writing->job, error);
  g_autoptr (GArray) labels = objects && keep_planes (writing, objects, error)
                                  ? lb_writing_list_objects (writing, error)
                                  : NULL;
  if (labels == NULL)
    return FALSE;
  if (labels->len == 0)
    return lb_fail (error, LB_ERROR_INVALID, _ ("There are no objects, and this format needs one"));

  Gathering self = { writing, objects, labels };
  if (!add_segments (&self, error)
      || !lb_writing_for_each_shape (writing, out, has_contours ? add_contours : add_frame, &self,
                                     error)
      || (!has_contours && !complete_frames (objects, error))
      || !lb_memory_check ((double) sizeof (LbDicomShape) * objects->shapes->len, error))
    return FALSE;
  g_array_sort (objects->shapes, compare_shapes);
  return run_helper (writing, objects, out, error);
}

gboolean
lb_write_dicom_seg (const LbWriting *writing, GString *out, GError **error)
{
  return write_dicom (writing, FALSE, out, error);
}

gboolean
lb_write_rtstruct (const LbWriting *writing, GString *out, GError **error)
{
  return write_dicom (writing, TRUE, out, error);
}
