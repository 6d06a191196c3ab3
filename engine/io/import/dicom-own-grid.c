#include "io/import/dicom-own-grid.h"

#include "core/file-errors.h"
#include "core/units.h"

#include <stdlib.h>

/* As a share of the step between slices. */
#define SAME_SLICE 0.1
#define SAME_HEIGHT_MM 0.02
/* Contours further apart were drawn on some slices only. */
#define THICKEST_SLICE_MM 10

gboolean
lb_dicom_to_voxel (const LbGeometry *geometry, const double point[3], double voxel[3])
{
  double unit = lb_unit_in_meters (geometry->unit), scale = unit > 0 ? 1e-3 / unit : 1;
  return lb_geometry_to_voxel (
             geometry, (double[]){ point[0] * scale, point[1] * scale, point[2] * scale }, voxel)
         && fabs (voxel[0]) + fabs (voxel[1]) + fabs (voxel[2]) < 1e8;
}

/* A point in each plane. */
static const double *
get_anchor (const LbDicomObjects *objects, guint plane)
{
  return objects->header.has_contours
             ? lb_dicom_point (objects, lb_dicom_shape (objects, plane)->first)
             : lb_dicom_plane (objects, plane)->position;
}

typedef struct
{
  double height;
  const double *anchor;
} Level;

static int
compare_levels (gconstpointer first, gconstpointer second)
{
  double a = ((const Level *) first)->height, b = ((const Level *) second)->height;
  return (a > b) - (a < b);
}

/* The planes' different heights along @normal, rising. */
typedef struct
{
  Level *levels;
  guint count;
  double least_gap;
} Stack;

static gboolean
stack_planes (const LbDicomObjects *objects, const double normal[3], Stack *stack, GError **error)
{
  guint n_planes = objects->header.has_contours ? objects->shapes->len : objects->planes->len;
  Level *levels = lb_try_new (Level, n_planes, error);
  *stack = (Stack){ levels, 1, INFINITY };
  if (levels == NULL)
    return FALSE;

  for (guint i = 0; i < n_planes; i++)
    levels[i] = (Level){ lb_dot (get_anchor (objects, i), normal), get_anchor (objects, i) };
  qsort (levels, n_planes, sizeof *levels, compare_levels);
  for (guint i = 1; i < n_planes; i++)
    {
      double gap = levels[i].height - levels[stack->count - 1].height;
      if (gap > SAME_HEIGHT_MM)
        {
          stack->least_gap = MIN (stack->least_gap, gap);
          levels[stack->count++] = levels[i];
        }
    }
  return TRUE;
}

/* Gives @grid slices about @step apart, with the empty ones that the file leaves out; or if no such
 * slices hold the stack, uneven ones. @run leads from its first to its last. */
static void
set_slices (LbImageInfo *grid, const Stack *stack, double step, const double run[3])
{
  double span = stack->levels[stack->count - 1].height - stack->levels[0].height;
  double n_steps = MIN (MAX (round (span / step), 1), LB_MAX_SIDE);
  gboolean is_even = TRUE;
  g_autofree double *heights = g_new (double, stack->count);
  for (guint i = 0; i < stack->count; i++)
    {
      heights[i] = stack->levels[i].height - stack->levels[0].height;
      is_even &= i == 0 || fabs (remainder (heights[i] / span * n_steps, 1)) < SAME_SLICE;
    }

  n_steps = is_even ? n_steps : stack->count - 1;
  grid->extent.depth = stack->count > 1 ? (int) n_steps + 1 : 1;
  lb_geometry_set_spacing (&grid->geometry, 2, step);
  if (stack->count > 1)
    lb_geometry_set_step (&grid->geometry, 2,
                          (double[]){ run[0] / n_steps, run[1] / n_steps, run[2] / n_steps });
  if (!is_even)
    lb_geometry_set_slice_heights (&grid->geometry, heights, (int) stack->count);
}

LbImageInfo
lb_dicom_start_grid (const LbDicomObjects *objects)
{
  LbImageInfo grid = lb_image_info ((LbExtent){ objects->header.width, objects->header.height, 1 },
                                    1, LB_SAMPLE_UINT8);
  for (guint i = 0; i < objects->planes->len; i++)
    grid.n_time_points = MAX (grid.n_time_points, lb_dicom_plane (objects, i)->time_point + 1);
  const LbSourcePlane *first = lb_dicom_plane (objects, 0);
  if (objects->header.has_contours
      || (lb_geometry_set_spacing (&grid.geometry, 0, first->spacing[0])
          && lb_geometry_set_spacing (&grid.geometry, 1, first->spacing[1])))
    g_strlcpy (grid.geometry.unit, "mm", sizeof grid.geometry.unit);
  return grid;
}

gboolean
lb_dicom_fit_grid_to_frames (const LbDicomObjects *objects, LbImageInfo *grid, GError **error)
{
  const LbSourcePlane *first = lb_dicom_plane (objects, 0);
  LbGeometry *geometry = &grid->geometry;
  for (int axis = 0; axis < 2; axis++)
    {
      lb_geometry_set_step (geometry, axis, first->axes[axis]);
      lb_geometry_set_spacing (geometry, axis, first->spacing[axis]);
    }
  if (!lb_geometry_complete_axes (geometry))
    return lb_fail_damaged (error, "DICOM", "ImageOrientationPatient");

  Stack stack;
  if (!stack_planes (objects, geometry->direction[2], &stack, error))
    return FALSE;
  double run[3], stated = first->spacing[2] > 0 ? first->spacing[2] : 1;
  for (int i = 0; i < 3; i++)
    {
      geometry->origin[i] = stack.levels[0].anchor[i];
      run[i] = stack.levels[stack.count - 1].anchor[i] - geometry->origin[i];
    }
  gboolean is_stated = stack.count == 1 || (first->states_step && stated < 1.1 * stack.least_gap);
  set_slices (grid, &stack, is_stated ? stated : stack.least_gap, run);
  g_free (stack.levels);
  return TRUE;
}

/* Twice the area of the largest contour, along its normal. */
static void
find_normal (const LbDicomObjects *objects, double normal[3])
{
  normal[0] = normal[1] = normal[2] = 0;
  for (guint s = 0; s < objects->shapes->len; s++)
    {
      const LbDicomShape *shape = lb_dicom_shape (objects, s);
      double sum[3] = { 0 }, part[3];
      for (guint i = 0; i < shape->count; i++)
        {
          lb_cross (lb_dicom_point (objects, shape->first + i),
                    lb_dicom_point (objects, shape->first + (i + 1) % shape->count), part);
          for (int a = 0; a < 3; a++)
            sum[a] += part[a];
        }
      if (lb_dot (sum, sum) > lb_dot (normal, normal))
        memcpy (normal, sum, sizeof sum);
    }
}

/* The two axes of the image that lie nearest to the contours' plane, laid into it. Returns the
 * spacing of the third. */
static double
lay_axes (const LbGeometry *image, LbGeometry *geometry)
{
  const double *normal = geometry->direction[2];
  double unit = lb_unit_in_meters (image->unit), scale = unit > 0 ? unit / 1e-3 : 1;
  int across = 0;
  for (int axis = 1; axis < 3; axis++)
    if (fabs (lb_dot (image->direction[axis], normal))
        > fabs (lb_dot (image->direction[across], normal)))
      across = axis;

  for (int axis = 0; axis < 2; axis++)
    {
      int own = (across + 1 + axis) % 3;
      double step[3], rise = lb_dot (image->direction[own], normal);
      for (int i = 0; i < 3; i++)
        step[i] = (image->direction[own][i] - rise * normal[i]) * image->spacing[own] * scale;
      lb_geometry_set_step (geometry, axis, step);
    }
  for (int i = 0; i < 3; i++)
    geometry->origin[i] = image->origin[i] * scale;
  return image->spacing[across] * scale;
}

/* Moves the origin by whole pixels, and sets the width and height, so that it holds the contours.
 */
static void
enclose_points (const LbDicomObjects *objects, LbImageInfo *grid)
{
  double low[3] = { INFINITY, INFINITY, 0 }, high[2] = { -INFINITY, -INFINITY }, voxel[3];
  for (guint i = 0; i < objects->points->len; i++)
    for (int a = 0;
         a < 2 && lb_dicom_to_voxel (&grid->geometry, lb_dicom_point (objects, i), voxel); a++)
      {
        low[a] = MIN (low[a], floor (voxel[a]));
        high[a] = MAX (high[a], ceil (voxel[a]));
      }
  lb_geometry_to_patient (&grid->geometry, low, voxel);
  memcpy (grid->geometry.origin, voxel, sizeof voxel);
  grid->extent.width = (int) MAX (high[0] - low[0], 0) + 1;
  grid->extent.height = (int) MAX (high[1] - low[1], 0) + 1;
}

gboolean
lb_dicom_fit_grid_to_contours (const LbDicomObjects *objects, const LbGeometry *image,
                               LbImageInfo *grid, gboolean *is_coarse, GError **error)
{
  LbGeometry *geometry = &grid->geometry;
  double normal[3], run[3];
  find_normal (objects, normal);
  if (!lb_geometry_set_step (geometry, 2, normal))
    lb_geometry_set_step (geometry, 2, image->direction[2]);
  memcpy (normal, geometry->direction[2], sizeof normal);
  double image_step = lay_axes (image, geometry);

  Stack stack;
  if (!stack_planes (objects, normal, &stack, error))
    return FALSE;
  double rise = stack.levels[0].height - lb_dot (geometry->origin, normal);
  for (int i = 0; i < 3; i++)
    {
      geometry->origin[i] += rise * normal[i];
      run[i] = (stack.levels[stack.count - 1].height - stack.levels[0].height) * normal[i];
    }
  gboolean is_dense = stack.count > 2 && stack.least_gap <= THICKEST_SLICE_MM;
  *is_coarse = is_dense && stack.least_gap > 1.5 * image_step;
  set_slices (grid, &stack, is_dense ? stack.least_gap : MIN (image_step, stack.least_gap), run);
  g_free (stack.levels);
  enclose_points (objects, grid);
  return TRUE;
}
