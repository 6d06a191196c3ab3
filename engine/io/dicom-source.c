#include "io/dicom-source.h"

#include "io/growth.h"

static gboolean
receive (gpointer helper, gpointer data, gsize size, GError **error)
{
  return lb_helper_receive (helper, data, size, error);
}

LbDicomObjects *
lb_dicom_objects_next (LbHelper *helper, GError **error)
{
  LbHelperReply reply;
  return lb_helper_next (helper, &reply, error) ? lb_dicom_objects_receive (receive, helper, error)
                                                : NULL;
}

static gsize
count_planes (const LbImageInfo *info)
{
  return (gsize) info->extent.depth * info->n_time_points;
}

static gboolean
has_size_of (const LbImageInfo *info, const LbImageInfo *like)
{
  return like == NULL
         || (info->extent.width == like->extent.width && info->extent.height == like->extent.height
             && count_planes (info) == count_planes (like));
}

static const LbSeries *
choose_series (GPtrArray *list, const char *id, const LbImageInfo *like, GError **error)
{
  for (guint i = 0; i < list->len; i++)
    {
      const LbSeries *series = list->pdata[i];
      if (id != NULL && !g_str_equal (id, series->id))
        continue;
      if (!lb_looks_like_dicom (series->files[0]))
        {
          lb_fail (error, LB_ERROR_INVALID,
                   _ ("This format refers to the study of a DICOM image, but the image is not "
                      "DICOM. Use .seg.nrrd or .nii instead"));
          return NULL;
        }
      if (has_size_of (&series->info, like))
        return series;
    }
  lb_fail (error, LB_ERROR_INVALID, _ ("The labels do not cover the whole of a DICOM series"));
  return NULL;
}

static gboolean
fail_unordered (GError **error)
{
  return lb_fail (error, LB_ERROR_FORMAT, _ ("The image’s slices cannot be matched to its files"));
}

/* The reader may have sorted a file's frames, so a plane's position tells its slice. The planes at
 * one position come in the order of time. @filled counts them for each slice. */
static gboolean
place_plane (LbDicomObjects *self, LbDicomPlane plane, gsize number, const LbImageInfo *info,
             int *filled, GError **error)
{
  int depth = info->extent.depth;
  double voxel[3] = { 0, 0, (double) (number % depth) };
  const LbGeometry *geometry = &info->geometry;
  if (plane.has_position && depth > 1 && plane.frame > 0)
    lb_geometry_to_voxel (geometry, plane.position, voxel);
  if (!(voxel[2] > -0.5 && voxel[2] < depth - 0.5))
    return fail_unordered (error);

  plane.z = (int) round (voxel[2]);
  plane.time_point = filled[plane.z]++;
  if (plane.time_point >= info->n_time_points)
    return fail_unordered (error);

  if (depth > 1 && geometry->has_orientation)
    plane.spacing[2] = lb_geometry_slice_thickness (geometry, plane.z);
  *lb_dicom_plane (self, (gsize) plane.time_point * depth + plane.z) = plane;
  return TRUE;
}

LbDicomObjects *
lb_dicom_source_read (const char *path, const char *series, const LbImageInfo *like, LbJob *job,
                      GError **error)
{
  g_autoptr (GPtrArray) list = lb_list_series (path, job, error);
  const LbSeries *chosen = list ? choose_series (list, series, like, error) : NULL;
  if (chosen == NULL)
    return NULL;

  const LbImageInfo *info = &chosen->info;
  g_autoptr (LbDicomObjects) self = lb_dicom_objects_new ();
  g_autofree int *filled = g_new0 (int, info->extent.depth);
  self->header = (LbDicomHeader){ .width = info->extent.width, .height = info->extent.height };
  if (!lb_dicom_objects_add_text (self, chosen->files[0], &self->header.source_path, error)
      || !lb_check_growth (0, count_planes (info), sizeof (LbDicomPlane), error))
    return NULL;
  g_array_set_size (self->planes, count_planes (info));

  g_autoptr (LbHelper) helper =
      lb_helper_start ("objects", "DICOM", (const char *const *) chosen->files, FALSE, job, error);
  gsize number = 0;
  for (char **file = chosen->files; helper != NULL && *file != NULL; file++)
    {
      g_autoptr (LbDicomObjects) found = lb_dicom_objects_next (helper, error);
      if (found == NULL)
        return NULL;
      for (guint i = 0; i < found->planes->len; i++)
        if (!place_plane (self, *lb_dicom_plane (found, i), number++, info, filled, error))
          return NULL;
    }
  if (helper == NULL || (number != self->planes->len && !fail_unordered (error)))
    return NULL;
  return g_steal_pointer (&self);
}
