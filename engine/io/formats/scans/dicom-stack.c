#include "io/formats/scans/dicom-stack.h"

#include "core/units.h"

#include <stdlib.h>

/* Gaps that differ by this share get a warning. */
#define UNEVEN_SHARE 0.1
/* Files round positions, so a slice counts as in its even place within this share of a step. */
#define ROUNDING_SHARE 0.02
#define SECONDS_PER_DAY 86400

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int
by_instance (const void *a, const void *b)
{
  const LbDicomPlane *p = a, *q = b;
  int order = COMPARE (p->file->header.instance, q->file->header.instance);
  return order != 0 ? order : COMPARE (p->number, q->number);
}

static int
by_time (const void *a, const void *b)
{
  const LbDicomFrame *p = ((const LbDicomPlane *) a)->frame, *q = ((const LbDicomPlane *) b)->frame;
  return p->time_index != q->time_index     ? COMPARE (p->time_index, q->time_index)
         : p->acquisition != q->acquisition ? COMPARE (p->acquisition, q->acquisition)
         : p->trigger != q->trigger         ? COMPARE (p->trigger, q->trigger)
                                            : by_instance (a, b);
}

static int
by_height (const void *a, const void *b)
{
  return COMPARE (((const LbDicomPlane *) a)->height, ((const LbDicomPlane *) b)->height);
}

static int
by_place (const void *a, const void *b)
{
  const LbDicomPlane *p = a, *q = b;
  return p->place != q->place ? COMPARE (p->place, q->place) : COMPARE (p->number, q->number);
}

gsize
lb_dicom_count_at_height (LbDicomPlanes planes, gsize first)
{
  /* Focal planes of a slide can be closer than a scan's positions are exact. */
  double near = LB_SAME_POSITION_MM * (planes.at->file->header.layout == LB_DICOM_TILES ? 1e-3 : 1);
  gsize end = first + 1;
  while (end < planes.count && fabs (planes.at[end].height - planes.at[first].height) < near)
    end++;
  return end - first;
}

void
lb_dicom_sort_by_height (LbDicomPlanes planes)
{
  qsort (planes.at, planes.count, sizeof *planes.at, by_height);
  for (gsize first = 0, run; first < planes.count; first += run)
    {
      /* Giving them one height keeps the runs as they are, whichever of them comes first. */
      run = lb_dicom_count_at_height (planes, first);
      for (gsize i = 1; i < run; i++)
        planes.at[first + i].height = planes.at[first].height;
      qsort (planes.at + first, run, sizeof *planes.at, by_time);
    }
}

void
lb_dicom_sort_by_instance (LbDicomPlanes planes)
{
  qsort (planes.at, planes.count, sizeof *planes.at, by_instance);
}

/* The frames of one file keep their order as long as it is an order in space. */
static gboolean
keeps_its_order (LbDicomPlanes planes)
{
  for (gsize i = 1; i < planes.count; i++)
    if (planes.at[i].file != planes.at->file
        || planes.at[i].height > planes.at[i - 1].height - LB_SAME_POSITION_MM)
      return FALSE;
  return TRUE;
}

/* Gives each plane its place, and returns the number of slices. */
static gsize
assign_places (LbDicomPlanes planes)
{
  LbDicomLayout layout = planes.at->file->header.layout;
  lb_dicom_sort_by_instance (planes);
  if (layout == LB_DICOM_SLICES && (!planes.at->frame->has_position || keeps_its_order (planes)))
    {
      for (gsize i = 0; i < planes.count; i++)
        planes.at[i].place = i;
      return planes.count;
    }

  lb_dicom_sort_by_height (planes);
  gsize depth = 0, stride = planes.count / lb_dicom_count_at_height (planes, 0);
  for (gsize first = 0, run; first < planes.count; first += run, depth++)
    {
      run = lb_dicom_count_at_height (planes, first);
      for (gsize i = 0; i < run; i++)
        planes.at[first + i].place = depth + (layout == LB_DICOM_TILES ? 0 : i * stride);
    }
  qsort (planes.at, planes.count, sizeof *planes.at, by_place);
  return depth;
}

/* With a tilted gantry, the step does not follow the normal. */
static gboolean
measure_steps (LbDicomStack *self, GError **error)
{
  LbGeometry *geometry = &self->info.geometry;
  int gaps = self->info.extent.depth - 1;
  g_autofree double *heights = lb_try_new (double, gaps + 1, error);
  if (heights == NULL)
    return FALSE;

  const LbDicomPlane *planes = self->planes.at, *last = planes;
  for (gsize i = 0; i < self->planes.count && planes[i].place <= (gsize) gaps; i++)
    {
      last = &planes[i];
      heights[last->place] = last->height;
    }
  double step[3], rise = (heights[gaps] - heights[0]) / gaps;
  for (int i = 0; i < 3; i++)
    step[i] = (last->frame->position[i] - planes->frame->position[i]) / gaps;
  lb_geometry_set_step (geometry, 2, step);

  gboolean is_even = TRUE;
  for (int z = 1; z <= gaps; z++)
    {
      is_even &= fabs ((heights[z] - heights[0]) / rise - z) < ROUNDING_SHARE;
      if (fabs ((heights[z] - heights[z - 1]) / rise - 1) > UNEVEN_SHARE)
        self->doubts |= LB_DICOM_UNEVEN;
    }
  if (!is_even)
    lb_geometry_set_slice_heights (geometry, heights, gaps + 1);

  for (const LbDicomPlane *plane = planes; plane < planes + self->planes.count; plane++)
    {
      double share = (plane->height - heights[0]) / rise, off[3];
      for (int i = 0; i < 3; i++)
        off[i] = plane->frame->position[i] - planes->frame->position[i] - share * step[i];
      if (sqrt (lb_dot (off, off)) > MAX (geometry->spacing[0], geometry->spacing[1]))
        self->doubts |= LB_DICOM_OUT_OF_LINE;
    }
  return TRUE;
}

static gboolean
find_geometry (LbDicomStack *self, GError **error)
{
  const LbDicomFrame *first = self->planes.at->frame;
  LbGeometry *geometry = &self->info.geometry;
  *geometry = (LbGeometry) LB_GEOMETRY_INIT;
  geometry->has_orientation = first->has_orientation;
  memcpy (geometry->direction, first->axes, sizeof first->axes);
  lb_geometry_complete_axes (geometry);
  if (!self->is_tiled)
    memcpy (geometry->origin, first->position, sizeof geometry->origin);

  gboolean has_pixel_size = lb_geometry_set_spacing (geometry, 0, first->spacing[0])
                            && lb_geometry_set_spacing (geometry, 1, first->spacing[1]);
  gboolean is_volume = self->info.extent.depth > 1;
  gboolean has_step =
      is_volume
      && (lb_geometry_set_spacing (geometry, 2, first->spacing[2]) || first->has_position);
  if (has_pixel_size || has_step)
    lb_geometry_set_unit (geometry, "mm");
  if (is_volume && has_pixel_size != has_step)
    self->doubts |= has_step ? LB_DICOM_NO_PIXEL_SPACING : LB_DICOM_NO_SLICE_SPACING;
  return !is_volume || !first->has_position || measure_steps (self, error);
}

static double
seconds_between (const LbDicomFrame *from, const LbDicomFrame *to, gboolean by_clock)
{
  return by_clock ? remainder (to->clock - from->clock, SECONDS_PER_DAY)
                  : to->trigger - from->trigger;
}

/* Goes by the first slice, and by the first kind of time that runs forwards. */
static void
find_interval (LbDicomStack *self)
{
  gsize depth = self->info.extent.depth, gaps = self->info.n_time_points - 1;
  for (int by_clock = 0; by_clock < 2 && gaps > 0; by_clock++)
    {
      double least = INFINITY, most = 0, total = 0;
      for (const LbDicomPlane *at = self->planes.at; at < self->planes.at + gaps * depth;
           at += depth)
        {
          double gap = seconds_between (at->frame, at[depth].frame, by_clock);
          least = MIN (least, gap);
          most = MAX (most, gap);
          total += gap;
        }
      if (least <= 0)
        continue;

      double mean = total / (double) gaps;
      self->info.geometry.frame_interval = round (mean * 1e9) / 1e9;
      if (MAX (most - mean, mean - least) > UNEVEN_SHARE * mean)
        self->doubts |= LB_DICOM_UNEVEN_IN_TIME;
      return;
    }
}

gboolean
lb_dicom_stack_init (LbDicomStack *self, LbDicomPlanes planes, GError **error)
{
  gsize depth = assign_places (planes);

  /* The middle slice has the window that suits most of the volume. */
  const LbDicomFile *middle = planes.at[depth / 2].file;
  *self = (LbDicomStack){ middle->info, planes, .doubts = middle->header.doubts };
  LbExtent *extent = &self->info.extent;
  extent->depth = (int) MIN (depth, G_MAXINT);
  self->info.n_time_points = (int) MIN (planes.count / depth, G_MAXINT);
  if (middle->header.layout == LB_DICOM_TILES)
    {
      self->is_tiled = TRUE;
      const int *matrix = middle->header.matrix;
      double tiles =
          ceil ((double) matrix[0] / extent->width) * ceil ((double) matrix[1] / extent->height);
      if ((double) planes.count < tiles * (double) depth)
        self->doubts |= LB_DICOM_TILES_MISSING;
      *extent = (LbExtent){ matrix[0], matrix[1], extent->depth };
      self->info.n_time_points = 1;
    }
  if (!find_geometry (self, error))
    return FALSE;
  find_interval (self);
  return TRUE;
}

void
lb_dicom_stack_clear (LbDicomStack *self)
{
  g_free (self->id);
  g_free (self->title);
}

LbSeries *
lb_dicom_stack_list (const LbDicomStack *self, GPtrArray *list)
{
  LbImageInfo info = self->info;
  if (info.display.is_indexed)
    {
      info.display = (LbDisplayHints){ .is_color = TRUE };
      info.channels = 3;
      info.type = LB_SAMPLE_UINT8;
    }
  LbSeries *series = lb_series_list_add (list, self->title, &info);

  /* Each file stands where its first plane does. */
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  for (gsize i = 0; i < self->planes.count; i++)
    if (g_hash_table_add (seen, (gpointer) self->planes.at[i].file))
      g_strv_builder_add (paths, self->planes.at[i].file->path);
  series->files = g_strv_builder_end (paths);
  return series;
}

void
lb_dicom_stack_warn (const LbDicomStack *self, LbJob *job)
{
  static const struct
  {
    LbDicomDoubt doubt;
    const char *text;
  } warnings[] = {
    { LB_DICOM_SCALES_DIFFER,
      N_ ("The ultrasound image has regions of different scales, so lengths are in pixels.") },
    { LB_DICOM_SCALE_IS_STALE, N_ ("The ultrasound image is smaller than its regions. If it was "
                                   "scaled down, its pixel size is wrong.") },
    { LB_DICOM_MOSAIC, N_ ("The image is a mosaic of slices, and was read as one picture.") },
    { LB_DICOM_UNEVEN, N_ ("The slices are unevenly spaced, or some are missing. Each is measured "
                           "as reaching half way to its neighbors.") },
    { LB_DICOM_OUT_OF_LINE, N_ ("The slices are shifted sideways against each other, so shapes "
                                "across them are approximate.") },
    { LB_DICOM_NO_SLICE_SPACING,
      N_ ("The distance between slices is unknown, and was taken as 1 mm.") },
    { LB_DICOM_NO_PIXEL_SPACING, N_ ("The pixel size is unknown, and was taken as 1 mm.") },
    { LB_DICOM_UNEVEN_IN_TIME,
      N_ ("The time points are unevenly spaced, so times and speeds go by their mean step.") },
    { LB_DICOM_RAGGED, N_ ("Some slices have more images than others. Those left over are a series "
                           "of their own, and time points may be out of step.") },
    { LB_DICOM_TILES_MISSING, N_ ("Some of the slide’s tiles are missing, and were left black.") },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (warnings); i++)
    if (self->doubts & warnings[i].doubt)
      lb_warn (job, "%s", _ (warnings[i].text));
}
