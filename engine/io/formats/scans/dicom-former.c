#include "io/formats/scans/dicom-former.h"

#include "io/formats/scans/dicom-assembly.h"

/* What 1.0 took for a file's position and pixel size is no longer known, so each is tried with and
 * without. */
enum
{
  BY_POSITION = 1,
  BY_SPACING = 2,
  N_WAYS = 4,
};

static gboolean
were_stacked (const LbDicomFile *a, const LbDicomFile *b, int way)
{
  for (int axis = 0; axis < 2; axis++)
    if (lb_dot (a->frames->axes[axis], b->frames->axes[axis]) < 0.9999
        || (way & BY_SPACING
            && fabs (a->frames->spacing[axis] - b->frames->spacing[axis])
                   > 1e-3 * a->frames->spacing[axis]))
      return FALSE;
  return g_str_equal (a->header.series, b->header.series) && a->info.type == b->info.type
         && a->info.extent.width == b->info.extent.width && a->info.channels == b->info.channels
         && a->info.extent.height == b->info.extent.height
         && a->info.display.is_indexed == b->info.display.is_indexed;
}

/* Counts the frames that were stacked with file @first's, and lists them unless @planes is NULL.
 * There are none if that file was itself stacked with an earlier one. */
static gsize
gather (GPtrArray *files, guint first, int way, LbDicomPlane *planes)
{
  const LbDicomFile *model = files->pdata[first];
  double normal[3];
  lb_cross (model->frames->axes[0], model->frames->axes[1], normal);
  for (guint i = first; i-- > 0;)
    if (were_stacked (files->pdata[i], model, way))
      return 0;

  gsize count = 0;
  for (guint i = first; i < files->len; i++)
    {
      const LbDicomFile *file = files->pdata[i];
      for (int f = 0; f < file->info.extent.depth && were_stacked (model, file, way); f++, count++)
        if (planes != NULL)
          planes[count] =
              (LbDicomPlane){ file, &file->frames[f], count,
                              way & BY_POSITION ? lb_dot (file->frames[f].position, normal) : 0 };
    }
  return count;
}

static LbImage *
read_planes (LbDicomPlanes planes, const LbImageInfo *wanted, LbJob *job, GError **error)
{
  lb_dicom_sort_by_height (planes);
  for (gsize first = 0, run; first < planes.count; first += run)
    {
      run = lb_dicom_count_at_height (planes, first);
      lb_dicom_sort_by_instance ((LbDicomPlanes){ planes.at + first, run });
    }
  gsize repeats = wanted->n_time_points;
  for (gsize i = 0; i < planes.count; i++)
    planes.at[i].place = i % repeats * wanted->extent.depth + i / repeats;

  LbDicomStack stack = { planes.at[planes.count / 2].file->info, planes };
  stack.info.extent = wanted->extent;
  stack.info.n_time_points = wanted->n_time_points;
  stack.info.geometry = wanted->geometry;
  return lb_dicom_read_stack (&stack, FALSE, job, error);
}

LbImage *
lb_dicom_stack_as_formerly (GPtrArray *files, const LbImageInfo *wanted, guint attempt, LbJob *job,
                            GError **error)
{
  gsize count = (gsize) wanted->extent.depth * wanted->n_time_points;
  for (int way = N_WAYS - 1; way >= 0; way--)
    for (guint first = 0; first < files->len; first++)
      {
        LbExtent frame = ((LbDicomFile *) files->pdata[first])->info.extent;
        if (frame.width != wanted->extent.width || frame.height != wanted->extent.height
            || gather (files, first, way, NULL) != count || attempt-- > 0)
          continue;

        g_autofree LbDicomPlane *planes = lb_try_new (LbDicomPlane, count, error);
        if (planes == NULL)
          return NULL;
        gather (files, first, way, planes);
        return read_planes ((LbDicomPlanes){ planes, count }, wanted, job, error);
      }
  return NULL;
}
