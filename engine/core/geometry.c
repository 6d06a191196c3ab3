#include "core/geometry.h"

char *
lb_extent_to_string (LbExtent extent)
{
  if (extent.depth == 1)
    return g_strdup_printf ("%d×%d", extent.width, extent.height);
  return g_strdup_printf ("%d×%d×%d", extent.width, extent.height, extent.depth);
}

LbBox
lb_box_intersect (LbBox a, LbBox b)
{
  LbBox box = { MAX (a.x, b.x), MAX (a.y, b.y), MAX (a.z, b.z) };
  box.width = MIN (a.x + a.width, b.x + b.width) - box.x;
  box.height = MIN (a.y + a.height, b.y + b.height) - box.y;
  box.depth = MIN (a.z + a.depth, b.z + b.depth) - box.z;
  return lb_box_is_empty (box) ? (LbBox){ 0 } : box;
}

LbBox
lb_box_union (LbBox a, LbBox b)
{
  if (lb_box_is_empty (a) || lb_box_is_empty (b))
    return lb_box_is_empty (a) ? b : a;

  LbBox box = { MIN (a.x, b.x), MIN (a.y, b.y), MIN (a.z, b.z) };
  box.width = MAX (a.x + a.width, b.x + b.width) - box.x;
  box.height = MAX (a.y + a.height, b.y + b.height) - box.y;
  box.depth = MAX (a.z + a.depth, b.z + b.depth) - box.z;
  return box;
}

LbBox
lb_box_grow (LbBox box, int margin, LbExtent within)
{
  if (lb_box_is_empty (box))
    return box;

  LbBox grown = { box.x - margin,         box.y - margin,          box.z - margin,
                  box.width + 2 * margin, box.height + 2 * margin, box.depth + 2 * margin };
  return lb_box_intersect (grown, lb_box_whole (within));
}

void
lb_affine_apply (const LbAffine *self, const double from[3], double to[3])
{
  double x = from[0], y = from[1], z = from[2];
  for (int i = 0; i < 3; i++)
    to[i] = self->origin[i] + x * self->steps[0][i] + y * self->steps[1][i] + z * self->steps[2][i];
}

LbAffine
lb_affine_compose (const LbAffine *first, const LbAffine *then)
{
  LbAffine both, linear = *then;
  memset (linear.origin, 0, sizeof linear.origin);
  lb_affine_apply (then, first->origin, both.origin);
  for (int axis = 0; axis < 3; axis++)
    lb_affine_apply (&linear, first->steps[axis], both.steps[axis]);
  return both;
}

gboolean
lb_affine_invert (const LbAffine *self, LbAffine *inverse)
{
  double normals[3][3], lengths = 1;
  for (int axis = 0; axis < 3; axis++)
    {
      lb_cross (self->steps[(axis + 1) % 3], self->steps[(axis + 2) % 3], normals[axis]);
      lengths *= sqrt (lb_dot (self->steps[axis], self->steps[axis]));
    }
  double volume = lb_dot (self->steps[0], normals[0]);
  if (!(fabs (volume) > 1e-9 * lengths))
    return FALSE;

  for (int axis = 0; axis < 3; axis++)
    {
      inverse->origin[axis] = -lb_dot (normals[axis], self->origin) / volume;
      for (int i = 0; i < 3; i++)
        inverse->steps[i][axis] = normals[axis][i] / volume;
    }
  return TRUE;
}

gboolean
lb_geometry_set_spacing (LbGeometry *self, int axis, double spacing)
{
  /* The bounds keep areas, volumes and float32 headers finite. */
  if (!(spacing > 1e-30 && spacing < 1e30))
    return FALSE;
  self->spacing[axis] = spacing;
  return TRUE;
}

gboolean
lb_geometry_set_step (LbGeometry *self, int axis, const double step[3])
{
  double length = sqrt (lb_dot (step, step));
  if (!lb_geometry_set_spacing (self, axis, length))
    return FALSE;
  for (int i = 0; i < 3; i++)
    self->direction[axis][i] = step[i] / length + 0.0; /* no negative zero */
  return TRUE;
}

gboolean
lb_geometry_complete_axes (LbGeometry *self)
{
  double normal[3], spacing = self->spacing[2];
  lb_cross (self->direction[0], self->direction[1], normal);
  return lb_geometry_set_step (self, 2, normal) && lb_geometry_set_spacing (self, 2, spacing);
}

gboolean
lb_geometry_is_placed (const LbGeometry *self)
{
  for (int axis = 0; axis < 3; axis++)
    if (self->origin[axis] != 0 || self->direction[axis][axis] != 1)
      return TRUE;
  return self->has_orientation;
}

gboolean
lb_geometry_is_calibrated (const LbGeometry *self)
{
  return lb_geometry_is_placed (self) || !g_str_equal (self->unit, "px") || self->spacing[0] != 1
         || self->spacing[1] != 1 || self->spacing[2] != 1;
}

static const LbSlicePlaces *
intern_places (GBytes *table)
{
  static GMutex mutex;
  static GHashTable *known;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  if (known == NULL)
    known = g_hash_table_new (g_bytes_hash, g_bytes_equal);
  if (!g_hash_table_contains (known, table))
    g_hash_table_add (known, g_bytes_ref (table));
  return g_bytes_get_data (g_hash_table_lookup (known, table), NULL);
}

gboolean
lb_geometry_set_slice_heights (LbGeometry *self, const double *heights, int count)
{
  self->uneven = NULL;
  gsize size = sizeof (LbSlicePlaces) + count * sizeof (double);
  LbSlicePlaces *table = count > 1 ? g_try_malloc0 (size) : NULL;
  if (table == NULL)
    return FALSE;

  g_autoptr (GBytes) bytes = g_bytes_new_take (table, size);
  gboolean is_even = TRUE;
  table->count = count;
  for (int z = 1; z < count; z++)
    {
      /* Rounding gives the same table for heights that have been through a file. */
      double place = (heights[z] - heights[0]) / (heights[count - 1] - heights[0]) * (count - 1);
      table->places[z] = round (place * 1e9) / 1e9;
      if (!(table->places[z] > table->places[z - 1] && isfinite (place)))
        return FALSE;
      is_even &= fabs (place - z) < 1e-6;
    }
  if (!is_even)
    self->uneven = intern_places (bytes);
  return TRUE;
}

gboolean
lb_geometry_is_sheared (const LbGeometry *self)
{
  for (int axis = 0; axis < 3; axis++)
    if (fabs (lb_dot (self->direction[axis], self->direction[(axis + 1) % 3])) > 1e-4)
      return TRUE;
  return FALSE;
}

LbGeometry
lb_geometry_squared (const LbGeometry *self)
{
  LbGeometry squared = *self;
  if (!lb_geometry_complete_axes (&squared))
    return *self;

  lb_cross (squared.direction[2], squared.direction[0], squared.direction[1]);
  if (lb_dot (squared.direction[2], self->direction[2]) < 0)
    for (int i = 0; i < 3; i++)
      squared.direction[2][i] = 0.0 - squared.direction[2][i];
  return squared;
}

LbGeometry
lb_geometry_by_qform (const LbGeometry *self)
{
  if (!self->forms.is_known)
    return *self;

  LbGeometry other = *self;
  LbAffine own = lb_geometry_affine (self), qform = lb_affine_compose (&own, &self->forms.to_qform);
  memcpy (other.origin, qform.origin, sizeof other.origin);
  for (int axis = 0; axis < 3; axis++)
    lb_geometry_set_step (&other, axis, qform.steps[axis]);
  other.nifti_space = self->forms.qform_code;
  other.forms = (LbNiftiForms){ 0 };
  return other;
}

LbGeometry
lb_geometry_by_one_form (const LbGeometry *self)
{
  /* ITK takes an sform that is the scanner's own, code 1, or else the qform. Where it takes the
   * qform only because it cannot shear, as for a tilted series, the true shape is worth more. */
  const LbNiftiForms *forms = &self->forms;
  if (forms->qform_code > 0 && forms->sform_code > 1)
    return lb_geometry_by_qform (self);

  LbGeometry own = *self;
  own.forms = (LbNiftiForms){ 0 };
  return own;
}

LbGeometry
lb_geometry_upright (const LbGeometry *self)
{
  LbGeometry upright = LB_GEOMETRY_INIT, squared = lb_geometry_squared (self);
  memcpy (upright.spacing, self->spacing, sizeof upright.spacing);
  memcpy (upright.unit, self->unit, sizeof upright.unit);
  upright.uneven = self->uneven;

  LbAffine affine = lb_geometry_affine (self), inverse;
  if (lb_geometry_is_sheared (self) && lb_affine_invert (&affine, &inverse))
    for (int axis = 1; axis < 3; axis++)
      for (int i = 0; i <= axis; i++)
        upright.direction[axis][i] = lb_dot (self->direction[axis], squared.direction[i]);

  double corner[3];
  lb_geometry_to_patient (&upright, (double[]){ -0.5, -0.5, -0.5 }, corner);
  for (int i = 0; i < 3; i++)
    upright.origin[i] = -corner[i];
  return upright;
}

LbAffine
lb_geometry_affine (const LbGeometry *self)
{
  LbAffine affine;
  memcpy (affine.origin, self->origin, sizeof affine.origin);
  for (int axis = 0; axis < 3; axis++)
    for (int i = 0; i < 3; i++)
      affine.steps[axis][i] = self->spacing[axis] * self->direction[axis][i];
  return affine;
}

static double
place_of (const LbSlicePlaces *uneven, double z)
{
  const double *places = uneven->places;
  int below = z > 0 ? (int) MIN (z, uneven->count - 2) : 0;
  return places[below] + (z - below) * (places[below + 1] - places[below]);
}

static double
slice_at (const LbSlicePlaces *uneven, double place)
{
  const double *places = uneven->places;
  int below = 0, above = uneven->count - 1;
  while (above - below > 1)
    {
      int middle = (below + above) / 2;
      *(places[middle] <= place ? &below : &above) = middle;
    }
  return below + (place - places[below]) / (places[above] - places[below]);
}

double
lb_geometry_slice_place (const LbGeometry *self, double z)
{
  return self->uneven ? place_of (self->uneven, z) : z;
}

double
lb_geometry_slice_at (const LbGeometry *self, double place)
{
  return self->uneven ? slice_at (self->uneven, place) : place;
}

double
lb_slices_depth (const LbSlicePlaces *uneven, double z)
{
  return uneven ? place_of (uneven, z - 0.5) - place_of (uneven, -0.5) : z;
}

double
lb_slices_at_depth (const LbSlicePlaces *uneven, double depth)
{
  return uneven ? slice_at (uneven, depth + place_of (uneven, -0.5)) + 0.5 : depth;
}

double
lb_geometry_slice_thickness (const LbGeometry *self, int z)
{
  double rise = lb_geometry_upright (self).direction[2][2];
  return (lb_geometry_slice_place (self, z + 0.5) - lb_geometry_slice_place (self, z - 0.5))
         * self->spacing[2] * rise;
}

void
lb_geometry_to_patient (const LbGeometry *self, const double voxel[3], double point[3])
{
  LbAffine affine = lb_geometry_affine (self);
  double place[3] = { voxel[0], voxel[1], lb_geometry_slice_place (self, voxel[2]) };
  lb_affine_apply (&affine, place, point);
}

gboolean
lb_geometry_to_voxel (const LbGeometry *self, const double point[3], double voxel[3])
{
  LbAffine affine = lb_geometry_affine (self), inverse;
  if (!lb_affine_invert (&affine, &inverse))
    return FALSE;
  lb_affine_apply (&inverse, point, voxel);
  voxel[2] = lb_geometry_slice_at (self, voxel[2]);
  return TRUE;
}
