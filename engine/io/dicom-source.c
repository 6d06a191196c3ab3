#include "io/dicom-source.h"

#include "io/formats/scans/dicom-series.h"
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
has_grid_of (const LbImageInfo *info, const LbImageInfo *like)
{
  return like == NULL
         || (info->extent.width == like->extent.width && info->extent.height == like->extent.height
             && count_planes (info) == count_planes (like)
             && hypot (hypot (info->geometry.origin[0] - like->geometry.origin[0],
                              info->geometry.origin[1] - like->geometry.origin[1]),
                       info->geometry.origin[2] - like->geometry.origin[2])
                    < LB_SAME_POSITION_MM);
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
      if (has_grid_of (&series->info, like))
        return series;
    }
  lb_fail (error, LB_ERROR_INVALID, _ ("The folder does not hold the chosen series"));
  return NULL;
}

/* The headers of the files, as the reader of images sees them. */
static GPtrArray *
read_files (char **paths, LbJob *job, GError **error)
{
  g_autoptr (GPtrArray) files =
      g_ptr_array_new_with_free_func ((GDestroyNotify) lb_dicom_file_free);
  g_autoptr (LbHelper) helper =
      lb_helper_start ("dicom", "DICOM", (const char *const *) paths, FALSE, job, error);
  for (char **path = paths; helper != NULL && *path != NULL; path++)
    {
      LbDicomFile *file = lb_dicom_file_receive (helper, *path, NULL, error);
      if (file == NULL)
        return NULL;
      g_ptr_array_add (files, file);
    }
  return helper ? g_steal_pointer (&files) : NULL;
}

/* For each of @files, an LbSourcePlane with the UIDs that the reader of images never reads. */
static GHashTable *
read_identities (GPtrArray *files, char **paths, LbJob *job, GError **error)
{
  g_autoptr (GHashTable) identities = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (LbHelper) helper =
      lb_helper_start ("objects", "DICOM", (const char *const *) paths, FALSE, job, error);
  for (guint i = 0; helper != NULL && i < files->len; i++)
    {
      g_autoptr (LbDicomObjects) found = lb_dicom_objects_next (helper, error);
      if (found == NULL || (found->planes->len != 1 && !lb_fail_damaged (error, "DICOM", NULL)))
        return NULL;
      g_hash_table_insert (identities, files->pdata[i],
                           g_memdup2 (found->planes->data, sizeof (LbSourcePlane)));
    }
  return helper ? g_steal_pointer (&identities) : NULL;
}

/* A file of many frames may hold other stacks besides the chosen one. */
static const LbDicomStack *
find_stack (const LbDicomStacks *stacks, const LbSeries *series, GError **error)
{
  for (guint i = 0; i < stacks->stacks->len; i++)
    {
      const LbDicomStack *stack = lb_dicom_stacks_get (stacks, i);
      g_autofree char *number = g_strdup_printf ("%u", i + 1); /* the id of a file's series */
      if ((stacks->stacks->len == 1 || g_str_equal (stack->id, series->id)
           || g_str_equal (number, series->id))
          && stack->planes.count == count_planes (&series->info)
          && stack->planes.at[0].file->header.layout != LB_DICOM_TILES)
        return stack;
    }
  lb_fail (error, LB_ERROR_FORMAT,
           _ ("The image’s slices are not whole frames of its DICOM files"));
  return NULL;
}

static LbSourcePlane
describe_plane (const LbDicomStack *stack, gsize index, LbSourcePlane plane)
{
  const LbDicomFile *file = stack->planes.at[index].file;
  const LbDicomFrame *frame = stack->planes.at[index].frame;
  int depth = stack->info.extent.depth;
  plane.frame = file->info.extent.depth > 1 ? (int) (frame - file->frames) + 1 : 0;
  plane.time_point = (int) (index / depth);
  plane.z = (int) (index % depth);
  plane.has_position = frame->has_position && frame->has_orientation && frame->spacing[0] > 0
                       && frame->spacing[1] > 0;
  memcpy (plane.position, frame->position, sizeof plane.position);
  memcpy (plane.axes, frame->axes, sizeof plane.axes);
  memcpy (plane.spacing, frame->spacing, sizeof plane.spacing);
  if (depth > 1 && plane.has_position)
    plane.spacing[2] = lb_geometry_slice_thickness (&stack->info.geometry, plane.z);
  return plane;
}

LbDicomObjects *
lb_dicom_source_read (const char *path, const char *series, const LbImageInfo *like, LbJob *job,
                      GError **error)
{
  g_autoptr (GPtrArray) list = lb_list_series (path, job, error);
  const LbSeries *chosen = list ? choose_series (list, series, like, error) : NULL;
  g_autoptr (GPtrArray) files = chosen ? read_files (chosen->files, job, error) : NULL;
  g_autoptr (LbDicomStacks) stacks =
      files ? lb_dicom_divide ((LbDicomFile *const *) files->pdata, files->len, error) : NULL;
  const LbDicomStack *stack = stacks ? find_stack (stacks, chosen, error) : NULL;
  g_autoptr (GHashTable) identities =
      stack ? read_identities (files, chosen->files, job, error) : NULL;
  if (identities == NULL)
    return NULL;

  g_autoptr (LbDicomObjects) self = lb_dicom_objects_new ();
  self->header.width = chosen->info.extent.width;
  self->header.height = chosen->info.extent.height;
  if (!lb_dicom_objects_add_text (self, chosen->files[0], &self->header.source_path, error))
    return NULL;
  for (gsize i = 0; i < stack->planes.count; i++)
    {
      const LbSourcePlane *identity = g_hash_table_lookup (identities, stack->planes.at[i].file);
      LbSourcePlane plane = describe_plane (stack, i, *identity);
      if (!lb_array_append (self->planes, &plane, error))
        return NULL;
    }
  return g_steal_pointer (&self);
}
