#include "io/import/dicom-grid.h"

#include "io/dicom-source.h"
#include "io/import/dicom-own-grid.h"

/* In voxels. Positions are often rounded to a tenth or a hundredth of a millimetre. */
#define SAME_PLACE 0.2

static char *
name_plane (const LbSourcePlane *plane)
{
  return g_strdup_printf ("%s#%d", plane->instance, MAX (plane->frame, 1));
}

/* Where the image is DICOM, each of our planes' number in it, plus 1, or 0; else NULL. */
static guint *
find_references (const LbDicomObjects *objects, const LbDrawing *drawing)
{
  g_autoptr (LbDicomObjects) source =
      drawing->image && drawing->image_path
          ? lb_dicom_source_read (drawing->image_path, NULL, drawing->image, drawing->job, NULL)
          : NULL;
  guint *numbers = source ? lb_try_new (guint, objects->planes->len, NULL) : NULL;
  if (numbers == NULL)
    return NULL;

  g_autoptr (GHashTable) known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < source->planes->len; i++)
    g_hash_table_insert (known, name_plane (lb_dicom_plane (source, i)), GUINT_TO_POINTER (i + 1));

  const char *space = lb_dicom_plane (source, 0)->frame_of_reference;
  gboolean belongs = FALSE;
  for (guint i = 0; i < objects->planes->len; i++)
    {
      const LbSourcePlane *plane = lb_dicom_plane (objects, i);
      g_autofree char *name = name_plane (plane);
      numbers[i] = GPOINTER_TO_UINT (g_hash_table_lookup (known, name));
      belongs |=
          numbers[i] > 0 || (*space != '\0' && g_str_equal (plane->frame_of_reference, space));
    }
  if (!belongs)
    lb_warn (drawing->job,
             _ ("“%s” refers to another scan than this image, so its objects may lie in "
                "the wrong place"),
             drawing->file_name);
  return numbers;
}

/* Whether a frame's pixels are voxels of @geometry, and if so from which on. */
static gboolean
find_corner (const LbSourcePlane *plane, const LbDicomSummary *size, const LbGeometry *geometry,
             int corner[3])
{
  for (int far = 0; far < 3; far++)
    {
      double steps[3] = { far == 1 ? size->width - 1 : 0, far == 2 ? size->height - 1 : 0 }, at[3];
      for (int i = 0; i < 3; i++)
        at[i] = plane->position[i] + steps[0] * plane->spacing[0] * plane->axes[0][i]
                + steps[1] * plane->spacing[1] * plane->axes[1][i];
      if (!plane->has_position || !lb_dicom_to_voxel (geometry, at, at))
        return FALSE;
      for (int i = 0; i < 3; i++)
        {
          corner[i] = far == 0 ? (int) round (at[i]) : corner[i];
          if (fabs (at[i] - steps[i] - corner[i]) > SAME_PLACE)
            return FALSE;
        }
    }
  return TRUE;
}

/* Whether a contour lies flat in @geometry, and no more than @slack from a slice. */
static gboolean
find_slice (const LbDicomObjects *objects, const LbDicomShape *shape, const LbGeometry *geometry,
            double slack, int *z)
{
  double voxel[3], first = 0;
  for (guint i = 0; i < shape->count; i++)
    {
      if (!lb_dicom_to_voxel (geometry, lb_dicom_point (objects, shape->first + i), voxel))
        return FALSE;
      first = i == 0 ? voxel[2] : first;
      if (fabs (voxel[2] - first) > 2 * SAME_PLACE)
        return FALSE;
    }
  *z = (int) round (first);
  return fabs (first - *z) <= slack;
}

/* Whether everything lies in the slices of @geometry; with @moves, puts it there. */
static gboolean
lay_in_slices (LbDicomObjects *objects, const LbGeometry *geometry, const guint *references,
               gboolean moves)
{
  int corner[3];
  for (guint i = 0; !objects->header.has_contours && i < objects->planes->len; i++)
    {
      LbSourcePlane *plane = lb_dicom_plane (objects, i);
      if (!find_corner (plane, &objects->header, geometry, corner))
        return FALSE;
      if (moves)
        plane->x = corner[0], plane->y = corner[1], plane->z = corner[2];
    }

  for (guint i = 0; objects->header.has_contours && i < objects->shapes->len; i++)
    {
      const LbDicomShape *shape = lb_dicom_shape (objects, i);
      double slack = references != NULL && references[shape->plane] > 0 ? 0.5 : SAME_PLACE;
      if (!find_slice (objects, shape, geometry, slack, &lb_dicom_plane (objects, shape->plane)->z))
        return FALSE;
      for (guint p = shape->first; moves && p < shape->first + shape->count; p++)
        {
          double *point = lb_dicom_point (objects, p);
          lb_dicom_to_voxel (geometry, point, point);
          point[0] += 0.5;
          point[1] += 0.5;
        }
    }
  return TRUE;
}

static gboolean
draw_on_own_grid (LbDicomObjects *objects, LbImageInfo *grid, LbDrawing *drawing, GError **error)
{
  grid->geometry.has_orientation = TRUE;
  return lb_drawing_set_grid (drawing, grid, error)
         && (lay_in_slices (objects, &grid->geometry, NULL, TRUE)
             || lb_fail (error, LB_ERROR_FORMAT,
                         _ ("Its objects do not lie in one stack of parallel slices")));
}

static gboolean
all_are_found (const LbDicomObjects *objects, const guint *references)
{
  for (guint i = 0; references != NULL && i < objects->planes->len; i++)
    if (references[i] == 0)
      return FALSE;
  return references != NULL;
}

static gboolean
find_grid_for_contours (LbDicomObjects *objects, const guint *references, LbDrawing *drawing,
                        GError **error)
{
  const LbGeometry *image = &drawing->image->geometry;
  LbImageInfo grid = lb_dicom_start_grid (objects);
  gboolean is_coarse;
  if (!lb_dicom_fit_grid_to_contours (objects, image, &grid, &is_coarse, error))
    return FALSE;

  /* On their own scan, contours on every other slice mean just that. */
  gboolean names_no_scan = *lb_dicom_plane (objects, 0)->instance == '\0';
  gboolean is_its_scan =
      references != NULL && (names_no_scan || all_are_found (objects, references));
  if ((is_its_scan || !is_coarse) && lay_in_slices (objects, image, references, FALSE))
    return lay_in_slices (objects, image, references, TRUE);
  return draw_on_own_grid (objects, &grid, drawing, error);
}

/* Positions cannot tell time points apart, so the frames that are referred to do. */
static void
choose_time_points (LbDicomObjects *objects, const guint *references, const LbImageInfo *image)
{
  for (guint i = 0; i < objects->planes->len; i++)
    {
      LbSourcePlane *plane = lb_dicom_plane (objects, i);
      if (references != NULL)
        {
          plane->time_point = (int) (references[i] - 1) / image->extent.depth;
          plane->z = (int) (references[i] - 1) % image->extent.depth;
        }
      else if (!plane->has_position && plane->frame > 0)
        plane->time_point = MIN (plane->frame - 1, LB_MAX_SIDE);
    }
}

static gboolean
find_grid_for_frames (LbDicomObjects *objects, const guint *references, LbDrawing *drawing,
                      GError **error)
{
  const LbImageInfo *image = drawing->image;
  gboolean has_position = lb_dicom_plane (objects, 0)->has_position;
  gboolean is_found = all_are_found (objects, references);

  choose_time_points (objects, is_found ? references : NULL, image);
  if (!has_position)
    {
      /* A radiograph, a cine loop or a slide. Its time points may be slices to the image. */
      LbImageInfo grid = lb_dicom_start_grid (objects);
      return (image != NULL && grid.extent.width == image->extent.width
              && grid.extent.height == image->extent.height)
             || lb_drawing_set_grid (drawing, &grid, error);
    }

  LbImageInfo grid = lb_dicom_start_grid (objects);
  if (!lb_dicom_fit_grid_to_frames (objects, &grid, error))
    return FALSE;
  gboolean is_coarse = image != NULL && !is_found
                       && lb_dicom_plane (objects, 0)->spacing[2] > 1.5 * image->geometry.spacing[2]
                       && grid.geometry.spacing[2] > 1.5 * image->geometry.spacing[2];
  if (image == NULL || is_coarse || !lay_in_slices (objects, &image->geometry, NULL, FALSE))
    return draw_on_own_grid (objects, &grid, drawing, error);

  lay_in_slices (objects, &image->geometry, NULL, TRUE);
  for (guint i = 0; is_found && image->extent.depth == 1 && i < objects->planes->len; i++)
    lb_dicom_plane (objects, i)->z = 0; /* a stack that is taken as a film */
  return TRUE;
}

gboolean
lb_dicom_find_grid (LbDicomObjects *objects, LbDrawing *drawing, GError **error)
{
  gboolean has_contours = objects->header.has_contours;
  if (has_contours && (drawing->image == NULL || !drawing->image->geometry.has_orientation))
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("An RT structure set has no pixels of its own. Give the scan that it was "
                       "drawn on as the image"));
  if (objects->planes->len == 0 || (has_contours && objects->shapes->len == 0))
    return TRUE;

  g_autofree guint *references = find_references (objects, drawing);
  return (has_contours ? find_grid_for_contours : find_grid_for_frames) (objects, references,
                                                                         drawing, error);
}
