/* Orders DICOM planes into slices and time points, and finds the step between slices. */
#include "io/calibration.h"
#include "io/formats/scans/dicom.h"

#define SAME_POSITION_MM 1e-3
#define UNEVEN_SHARE 0.1

typedef struct
{
  const LbDicomFile *file;
  const LbHelperPlane *plane;
  gsize number;  /* in the order of the files */
  double height; /* along the normal of the slices */
} Plane;

gboolean
lb_dicom_files_match (const LbDicomFile *a, const LbDicomFile *b)
{
  const LbImageInfo *p = &a->header.info, *q = &b->header.info;
  for (int axis = 0; axis < 2; axis++)
    if (lb_dot (p->geometry.direction[axis], q->geometry.direction[axis]) < 0.9999
        || fabs (p->geometry.spacing[axis] / q->geometry.spacing[axis] - 1) > 1e-3)
      return FALSE;
  return g_str_equal (a->header.series, b->header.series) && p->extent.width == q->extent.width
         && p->extent.height == q->extent.height && p->channels == q->channels && p->type == q->type
         && p->n_time_points == q->n_time_points && p->display.is_indexed == q->display.is_indexed;
}

static int
by_acquisition (const void *a, const void *b)
{
  const Plane *p = a, *q = b;
  if (p->file->header.instance != q->file->header.instance)
    return p->file->header.instance < q->file->header.instance ? -1 : 1;
  return (p->number > q->number) - (p->number < q->number);
}

static int
by_height (const void *a, const void *b)
{
  const Plane *p = a, *q = b;
  return (p->height > q->height) - (p->height < q->height);
}

static gboolean
descends (const Plane *planes, gsize count)
{
  for (gsize i = 1; i < count; i++)
    if (planes[i].height > planes[i - 1].height - SAME_POSITION_MM)
      return FALSE;
  return TRUE;
}

/* Sorts by position, and returns how many planes each position has; 1 where that varies. */
static gsize
sort_by_position (Plane *planes, gsize count)
{
  qsort (planes, count, sizeof *planes, by_height);
  gsize repeats = 0;
  for (gsize first = 0, run; first < count; first += run)
    {
      for (run = 1; first + run < count
                    && planes[first + run].height - planes[first].height < SAME_POSITION_MM;)
        run++;
      qsort (planes + first, run, sizeof *planes, by_acquisition);
      repeats = first == 0 || run == repeats ? run : 1;
    }
  return MAX (repeats, 1);
}

/* With a tilted gantry, the step does not follow the normal. */
static void
measure_step (LbDicomStack *self, const Plane *planes)
{
  gsize frames = self->info.n_time_points, gaps = self->info.extent.depth - 1;
  const Plane *last = &planes[gaps * frames];
  double step[3], rise = (last->height - planes[0].height) / gaps;
  for (int i = 0; i < 3; i++)
    step[i] = (last->plane->position[i] - planes[0].plane->position[i]) / gaps;
  if (fabs (rise) > SAME_POSITION_MM)
    lb_geometry_set_step (&self->info.geometry, 2, step);

  for (gsize z = 0; z < gaps; z++)
    self->is_uneven |= fabs (planes[(z + 1) * frames].height - planes[z * frames].height - rise)
                       > UNEVEN_SHARE * fabs (rise);
}

void
lb_dicom_stack_init (LbDicomStack *self, LbDicomFile *const *files, guint n_files)
{
  g_autoptr (GArray) list = g_array_new (FALSE, FALSE, sizeof (Plane));
  gboolean has_positions = TRUE;
  for (guint i = 0; i < n_files; i++)
    for (int p = 0; p < files[i]->header.info.extent.depth; p++)
      {
        const LbHelperPlane *plane = &files[i]->planes[p];
        double height = lb_dot (plane->position, files[0]->header.info.geometry.direction[2]);
        g_array_append_vals (list, &(Plane){ files[i], plane, list->len, height }, 1);
        has_positions &= plane->has_position;
      }

  /* The frames of one file keep their order as long as it is an order in space. */
  Plane *planes = (Plane *) list->data;
  gsize count = list->len, frames = 1;
  if (has_positions && (n_files > 1 || !descends (planes, count)))
    frames = sort_by_position (planes, count);
  else
    qsort (planes, count, sizeof *planes, by_acquisition);

  /* The middle slice has the window that suits most of the volume. */
  gsize depth = count / frames;
  *self = (LbDicomStack){ planes[count / 2].file->header.info, g_new (gsize, count) };
  self->info.extent.depth = (int) MIN (depth, G_MAXINT);
  self->info.n_time_points = (int) MIN (frames, G_MAXINT);
  for (gsize i = 0; i < count; i++)
    self->places[planes[i].number] = i % frames * depth + i / frames;

  LbGeometry *geometry = &self->info.geometry;
  if (planes[0].plane->has_position)
    memcpy (geometry->origin, planes[0].plane->position, sizeof geometry->origin);
  if (depth == 1 || geometry->spacing[2] == 0)
    geometry->spacing[2] = 1;
  else
    lb_geometry_set_unit (geometry, "mm");
  if (has_positions && depth > 1)
    measure_step (self, planes);
}

void
lb_dicom_stack_clear (LbDicomStack *self)
{
  g_clear_pointer (&self->places, g_free);
}
