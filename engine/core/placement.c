#include "core/placement.h"

#include "core/parallel.h"
#include "core/units.h"

/* In voxels. Headers round positions to float32 or to a few decimals. */
#define SAME_PLACE 0.05
/* Sends a point half way between two voxels to the same one, whatever the rounding. */
#define TIE 1e-4
#define MAX_READINGS 3

/* One way in which programs read a geometry: from voxels to the image's unit. */
typedef struct
{
  LbAffine affine;
  int space; /* NIfTI's code; 0 for a reading that is no true position */
} Reading;

/* From the voxels of one grid to those of another. */
typedef struct
{
  LbAffine affine;
  const LbGeometry *from, *to; /* for their uneven slices */
} Route;

static const LbGeometry even = LB_GEOMETRY_INIT;

/* The geometry itself comes first, then its qform, then where ITK puts a tilted series. */
static int
list_readings (const LbGeometry *geometry, double scale, Reading readings[MAX_READINGS])
{
  const LbNiftiForms *forms = &geometry->forms;
  int count = 0;
  readings[count++] = (Reading){ lb_geometry_affine (geometry), MAX (geometry->nifti_space, 1) };
  if (forms->is_known && forms->qform_code > 0)
    readings[count++] =
        (Reading){ lb_affine_compose (&readings[0].affine, &forms->to_qform), forms->qform_code };
  if (lb_geometry_is_sheared (geometry))
    {
      LbGeometry squared = lb_geometry_squared (geometry);
      readings[count++] = (Reading){ lb_geometry_affine (&squared), 0 };
    }

  LbAffine scaling = { .steps = { { scale, 0, 0 }, { 0, scale, 0 }, { 0, 0, scale } } };
  for (int i = 0; i < count; i++)
    readings[i].affine = lb_affine_compose (&readings[i].affine, &scaling);
  return count;
}

static gboolean
connect_readings (const Reading *from, const Reading *to, LbAffine *affine)
{
  LbAffine inverse;
  if (!lb_affine_invert (&to->affine, &inverse))
    return FALSE;
  *affine = lb_affine_compose (&from->affine, &inverse);
  return TRUE;
}

static void
follow (const Route *route, int x, int y, int z, double voxel[3])
{
  lb_affine_apply (&route->affine, (double[]){ x, y, lb_geometry_slice_place (route->from, z) },
                   voxel);
  voxel[2] = lb_geometry_slice_at (route->to, voxel[2]);
}

/* The nearest voxel's number, or -1 outside @extent. */
static inline gssize
nearest (const double voxel[3], LbExtent extent)
{
  double x = voxel[0] + 0.5 + TIE, y = voxel[1] + 0.5 + TIE, z = voxel[2] + 0.5 + TIE;
  if (!(x >= 0 && x < extent.width && y >= 0 && y < extent.height && z >= 0 && z < extent.depth))
    return -1;
  return ((gssize) z * extent.height + (gssize) y) * extent.width + (gssize) x;
}

typedef enum
{
  FIT_NONE,    /* voxels fall between voxels, or the grids do not meet */
  FIT_PARTLY,  /* voxel on voxel, and the map reaches beyond the image */
  FIT_INSIDE,  /* the map is a part of the image */
  FIT_EXACTLY, /* the two have the same voxels, in any order */
} Fit;

/* Says how a map's voxels fall on the image's, and rounds @affine to whole voxels if they do. */
static Fit
snap (LbAffine *affine, LbExtent map, LbExtent image)
{
  int sides[] = { map.width, map.height, map.depth };
  int limits[] = { image.width, image.height, image.depth };
  LbAffine whole = { 0 };
  Fit fit = FIT_EXACTLY;
  gboolean is_used[3] = { FALSE };
  for (int i = 0; i < 3; i++)
    {
      int along = -1;
      for (int axis = 0; axis < 3; axis++)
        if (!is_used[axis]
            && (along < 0 || fabs (affine->steps[axis][i]) > fabs (affine->steps[along][i])))
          along = axis;
      is_used[along] = TRUE;
      whole.origin[i] = round (affine->origin[i]);
      whole.steps[along][i] = copysign (1, affine->steps[along][i]);

      double drift = fabs (affine->origin[i] - whole.origin[i]);
      for (int axis = 0; axis < 3; axis++)
        drift += fabs (affine->steps[axis][i] - whole.steps[axis][i]) * (sides[axis] - 1);
      double end = whole.origin[i] + whole.steps[along][i] * (sides[along] - 1);
      double low = MIN (whole.origin[i], end), high = MAX (whole.origin[i], end);
      if (!(drift < SAME_PLACE) || high < 0 || low >= limits[i])
        return FIT_NONE;
      fit = MIN (fit, low < 0 || high >= limits[i] ? FIT_PARTLY
                      : sides[along] < limits[i]   ? FIT_INSIDE
                                                   : FIT_EXACTLY);
    }
  *affine = whole;
  return fit;
}

/* Whether every slice of the map lies on one of the image's, where either has uneven slices. */
static gboolean
slices_coincide (const Route *route, LbExtent map)
{
  double first[3];
  follow (route, 0, 0, 0, first);
  for (int z = 0; z < map.depth; z++)
    for (int corner = 0; corner < 3; corner++)
      {
        int x = corner == 1 ? map.width - 1 : 0, y = corner == 2 ? map.height - 1 : 0;
        double voxel[3], steps = 0;
        follow (route, x, y, z, voxel);
        for (int i = 0; i < 3; i++)
          {
            if (fabs (voxel[i] - round (voxel[i])) > SAME_PLACE)
              return FALSE;
            steps += fabs (voxel[i] - first[i]);
          }
        if (round (steps) != x + y + z)
          return FALSE;
      }
  return TRUE;
}

/* Finds the route from the map to the image, and says how its voxels fit. */
static gboolean
find_route (const LbImageInfo *map, const LbImageInfo *image, Route *route, Fit *fit)
{
  double map_unit = lb_unit_in_meters (map->geometry.unit);
  double image_unit = lb_unit_in_meters (image->geometry.unit);
  Reading from[MAX_READINGS], to[MAX_READINGS];
  int n_from = list_readings (&map->geometry,
                              map_unit > 0 && image_unit > 0 ? map_unit / image_unit : 1, from);
  int n_to = list_readings (&image->geometry, 1, to);

  /* A program that drops the tilt, the uneven gaps or one of NIfTI's forms still keeps the voxels.
   * So a map that is the image's grid, or a part of it, by any reading, was made on that grid. */
  const LbSlicePlaces *map_places = map->geometry.uneven, *image_places = image->geometry.uneven;
  for (int i = 0; i < n_from * n_to; i++)
    {
      *route = (Route){ .from = &even, .to = &even };
      if (!connect_readings (&from[i / n_to], &to[i % n_to], &route->affine))
        continue;
      *fit = snap (&route->affine, map->extent, image->extent);
      gboolean is_literal = i == 0 && map_places == NULL && image_places == NULL;
      gboolean has_own_places = map_places != NULL && map_places != image_places;
      if (*fit >= (is_literal ? FIT_PARTLY : has_own_places ? FIT_EXACTLY : FIT_INSIDE))
        return TRUE;
    }

  /* Otherwise two forms in the same space are the best guide. */
  int pair = 0;
  for (int i = n_from * n_to - 1; i >= 0; i--)
    if (from[i / n_to].space > 0 && from[i / n_to].space == to[i % n_to].space)
      pair = i;
  *route = (Route){ .from = &map->geometry, .to = &image->geometry };
  if (!connect_readings (&from[pair / n_to], &to[pair % n_to], &route->affine))
    return FALSE;
  gboolean is_uneven = map_places != NULL || image_places != NULL;
  *fit = is_uneven && slices_coincide (route, map->extent) ? FIT_PARTLY : FIT_NONE;
  return TRUE;
}

typedef struct
{
  const LbImage *map;
  LbExtent extent;
  Route back;         /* from the image to the map */
  gboolean is_padded; /* with another value than 0, so that zeros must be written too */
  guint8 *samples;
  int overlaps; /* atomic */
} Sampling;

static void
sample_rows (gpointer data, gsize first, gsize end)
{
  Sampling *sampling = data;
  const LbImageInfo *map = &sampling->map->info;
  LbExtent extent = sampling->extent;
  gsize size = lb_sample_size (map->type) * map->channels;
  gsize from_stride = lb_extent_count (map->extent) * size;
  gsize to_stride = lb_extent_count (extent) * size;
  const double *step = sampling->back.affine.steps[0];
  gboolean overlaps = FALSE;
  for (gsize row = first; row < end; row++)
    {
      Route to_places = { sampling->back.affine, sampling->back.from, &even };
      double start[3];
      follow (&to_places, 0, (int) (row % extent.height), (int) (row / extent.height), start);
      for (int x = 0; x < extent.width; x++)
        {
          double voxel[3] = { start[0] + x * step[0], start[1] + x * step[1],
                              start[2] + x * step[2] };
          if (sampling->back.to->uneven != NULL)
            voxel[2] = lb_geometry_slice_at (sampling->back.to, voxel[2]);
          gssize found = nearest (voxel, map->extent);
          if (found < 0)
            continue;

          /* Writing no zeros leaves most pages of a sparse map untouched. */
          overlaps = TRUE;
          const guint8 *from = (const guint8 *) sampling->map->data + found * size;
          guint8 *to = sampling->samples + (row * extent.width + x) * size;
          for (int t = 0; t < map->n_time_points; t++, from += from_stride, to += to_stride)
            for (gsize byte = 0; byte < size; byte++)
              if (from[byte] != 0 || sampling->is_padded)
                to[byte] = from[byte];
        }
    }
  if (overlaps)
    g_atomic_int_set (&sampling->overlaps, TRUE);
}

static gsize
count_outside (const LbImage *map, const Route *route, LbExtent image)
{
  LbExtent extent = map->info.extent;
  gsize size = lb_sample_size (map->info.type) * map->info.channels, count = 0;
  gsize total = lb_image_info_bytes (&map->info);
  const guint8 *bytes = map->data;
  for (gsize byte = 0; byte < total; byte++)
    if (bytes[byte] != 0)
      {
        gsize index = byte / size, row = index / extent.width;
        double voxel[3];
        follow (route, (int) (index % extent.width), (int) (row % extent.height),
                (int) (row / extent.height % extent.depth), voxel);
        count += nearest (voxel, image) < 0;
        byte = (index + 1) * size - 1;
      }
  return count;
}

static gboolean
refuse_sizes (const LbImageInfo *map, const LbImageInfo *image, GError **error)
{
  g_autofree char *found = lb_extent_to_string (map->extent);
  g_autofree char *wanted = lb_extent_to_string (image->extent);
  return lb_fail (error, LB_ERROR_INVALID,
                  _ ("Its size is %s, but the image’s size is %s, and there are no positions to "
                     "place it by"),
                  found, wanted);
}

static LbImageInfo
info_on (const LbImageInfo *map, const LbImageInfo *image)
{
  LbImageInfo info = *map;
  info.extent = image->extent;
  info.geometry = image->geometry;
  if (info.geometry.frame_interval == 0)
    info.geometry.frame_interval = map->geometry.frame_interval;
  return info;
}

#define FILL(type, Sample, value)                                                                  \
  case type:                                                                                       \
    for (gsize i = 0; i < count; i++)                                                              \
      ((Sample *) samples)[i] = value;                                                             \
    return TRUE

/* FALSE where the type's lowest value is 0, which the samples are already. */
static gboolean
pad_with_lowest (const LbImageInfo *info, gpointer samples)
{
  gsize count = lb_image_info_bytes (info) / lb_sample_size (info->type);
  switch (info->type)
    {
      FILL (LB_SAMPLE_INT8, gint8, G_MININT8);
      FILL (LB_SAMPLE_INT16, gint16, G_MININT16);
      FILL (LB_SAMPLE_INT32, gint32, G_MININT32);
      FILL (LB_SAMPLE_FLOAT32, float, NAN);
      FILL (LB_SAMPLE_FLOAT64, double, NAN);
    default:
      return FALSE;
    }
}

static LbImage *
sample (const LbImage *map, const LbImageInfo *image, const Route *route, gboolean holds_values,
        GError **error)
{
  LbImageInfo info = info_on (&map->info, image);
  Sampling sampling = { map, image->extent, { .from = route->to, .to = route->from } };
  g_autoptr (LbImage) placed = lb_image_alloc (&info, (gpointer *) &sampling.samples, error);
  if (placed == NULL)
    return NULL;

  sampling.is_padded = holds_values && pad_with_lowest (&info, sampling.samples);
  if (lb_affine_invert (&route->affine, &sampling.back.affine))
    lb_parallel_for ((gsize) info.extent.height * info.extent.depth, 64, sample_rows, &sampling);
  if (sampling.overlaps)
    return g_steal_pointer (&placed);
  lb_fail (
      error, LB_ERROR_INVALID,
      _ ("By their positions, it and the image do not overlap; it may belong to another scan"));
  return NULL;
}

static gboolean
is_near (const double *a, const double *b, double tolerance)
{
  return fabs (a[0] - b[0]) <= tolerance && fabs (a[1] - b[1]) <= tolerance
         && fabs (a[2] - b[2]) <= tolerance;
}

static gboolean
same_origin_and_axes (const LbGeometry *a, const LbGeometry *b, int n_axes)
{
  for (int axis = 0; axis < n_axes; axis++)
    if (!is_near (a->direction[axis], b->direction[axis], 1e-5))
      return FALSE;
  return is_near (a->origin, b->origin, 1e-3 * MIN (a->spacing[0], b->spacing[0]));
}

/* What a program writes that was told no position: zero, and the axes of LPS or of NIfTI's RAS. */
static gboolean
has_default_axes (const LbGeometry *geometry)
{
  static const LbGeometry ras = { .spacing = { 1, 1, 1 },
                                  .direction = { { -1, 0, 0 }, { 0, -1, 0 }, { 0, 0, 1 } } };
  return same_origin_and_axes (geometry, &even, 3) || same_origin_and_axes (geometry, &ras, 3);
}

static gboolean
is_stack_of_time_points (const LbImageInfo *map, const LbImageInfo *image)
{
  LbExtent stack = { image->extent.width, image->extent.height, image->n_time_points };
  return image->extent.depth == 1 && map->n_time_points == 1 && lb_extent_equal (map->extent, stack)
         && stack.depth > 1
         && (!lb_geometry_is_placed (&image->geometry) || has_default_axes (&map->geometry)
             || same_origin_and_axes (&map->geometry, &image->geometry, 2));
}

/* Whether the two geometries are in one system of coordinates. */
static gboolean
are_comparable (const LbImageInfo *map, const LbImageInfo *image)
{
  const LbGeometry *own = &map->geometry, *other = &image->geometry;
  gboolean same_size = lb_extent_equal (map->extent, image->extent);
  if (!lb_geometry_is_placed (own))
    return FALSE;

  /* A part cut from a picture has an origin, though the picture needs none. */
  if (!lb_geometry_is_placed (other))
    return !same_size && !own->has_orientation && g_str_equal (own->unit, other->unit);

  /* The identity is a true position only for the image's own grid resampled to 1 mm. */
  if (has_default_axes (own) && is_near (own->spacing, even.spacing, 0))
    return !same_size && same_origin_and_axes (own, other, 3)
           && !is_near (other->spacing, even.spacing, 0);
  return TRUE;
}

static LbImage *
place (LbImage *map, const LbImageInfo *image, gboolean holds_values, LbPlacement *placement,
       GError **error)
{
  LbPlacement unused;
  placement = placement ? placement : &unused;
  *placement = (LbPlacement){ 0 };

  LbImageInfo by_index = info_on (&map->info, image);
  if (is_stack_of_time_points (&map->info, image))
    {
      by_index.n_time_points = image->n_time_points;
      return lb_image_wrap (&by_index, map->bytes);
    }

  const LbGeometry *own = &map->info.geometry;
  gboolean same_size = lb_extent_equal (map->info.extent, image->extent);
  Route route;
  Fit fit;
  if (!are_comparable (&map->info, image) || !find_route (&map->info, image, &route, &fit))
    {
      if (same_size)
        return lb_image_wrap (&by_index, map->bytes);
      refuse_sizes (&map->info, image, error);
      return NULL;
    }

  if (same_size && fit != FIT_EXACTLY)
    {
      /* Labels that were made with a pixel size typed by hand differ from the file in that alone.
       */
      placement->spacing_ignored = same_origin_and_axes (own, &image->geometry, 3);
      if (has_default_axes (own) || placement->spacing_ignored)
        return lb_image_wrap (&by_index, map->bytes);
    }
  const LbAffine *affine = &route.affine;
  if (fit == FIT_EXACTLY && affine->steps[0][0] + affine->steps[1][1] + affine->steps[2][2] == 3)
    return lb_image_wrap (&by_index, map->bytes);

  LbImage *placed = sample (map, image, &route, holds_values, error);
  placement->is_resampled = fit == FIT_NONE;
  if (placed != NULL && fit < FIT_INSIDE && !holds_values)
    placement->n_outside = count_outside (map, &route, image->extent);
  return placed;
}

LbImage *
lb_place_map (LbImage *map, const LbImageInfo *image, LbPlacement *placement, GError **error)
{
  return place (map, image, FALSE, placement, error);
}

LbImage *
lb_place_values (LbImage *values, const LbImageInfo *image, LbPlacement *placement, GError **error)
{
  return place (values, image, TRUE, placement, error);
}

char *
lb_placement_describe (const LbPlacement *self, const char *name)
{
  g_autoptr (GString) text = g_string_new (NULL);
  if (self->is_resampled)
    g_string_append_printf (text, _ ("“%s” has another grid than the image, and was resampled."),
                            name);
  if (self->spacing_ignored)
    g_string_append_printf (
        text, _ ("“%s” states another pixel size than the image, and was matched pixel by pixel."),
        name);
  if (self->n_outside > 0)
    {
      g_string_append (text, text->len > 0 ? " " : "");
      g_string_append_printf (text,
                              _ ("Marked pixels of “%s” outside the image were left out: %zu."),
                              name, self->n_outside);
    }
  return text->len > 0 ? g_strdup (text->str) : NULL;
}
