#include "analysis/diameters.h"
#include "analysis/measure-private.h"
#include "core/parallel.h"

#define CHUNK 512 /* of samples that are converted at a time */

typedef enum
{
  AREA,
  VOLUME,
  PERIMETER,
  SURFACE_AREA,
  CENTROID_X,
  CENTROID_Y,
  CENTROID_Z,
  CIRCULARITY,
  SPHERICITY,
  BBOX_X,
  BBOX_Y,
  BBOX_Z,
  BBOX_WIDTH,
  BBOX_HEIGHT,
  BBOX_DEPTH,
  MAJOR_AXIS,
  MIDDLE_AXIS,
  MINOR_AXIS,
  FERET,
  PIXELS,
  TOUCHES_FRAME,
  N_FIGURES,
} Figure;

enum
{
  FLAT = 1,
  SOLID = 2,
  BOTH = FLAT | SOLID,
};

static const struct
{
  const char *key, *title;
  int applies_to, unit_power;
  gboolean is_whole;
} figures[N_FIGURES] = {
  [AREA] = { "area", N_ ("Area"), FLAT, 2 },
  [VOLUME] = { "volume", N_ ("Volume"), SOLID, 3 },
  [PERIMETER] = { "perimeter", N_ ("Perimeter"), FLAT, 1 },
  [SURFACE_AREA] = { "surface_area", N_ ("Surface Area"), SOLID, 2 },
  [CENTROID_X] = { "centroid_x", N_ ("Centroid X"), BOTH, 1 },
  [CENTROID_Y] = { "centroid_y", N_ ("Centroid Y"), BOTH, 1 },
  [CENTROID_Z] = { "centroid_z", N_ ("Centroid Z"), SOLID, 1 },
  [CIRCULARITY] = { "circularity", N_ ("Circularity"), FLAT },
  [SPHERICITY] = { "sphericity", N_ ("Sphericity"), SOLID },
  [BBOX_X] = { "bbox_x", N_ ("Box X"), BOTH, 1 },
  [BBOX_Y] = { "bbox_y", N_ ("Box Y"), BOTH, 1 },
  [BBOX_Z] = { "bbox_z", N_ ("Box Z"), SOLID, 1 },
  [BBOX_WIDTH] = { "bbox_width", N_ ("Box Width"), BOTH, 1 },
  [BBOX_HEIGHT] = { "bbox_height", N_ ("Box Height"), BOTH, 1 },
  [BBOX_DEPTH] = { "bbox_depth", N_ ("Box Depth"), SOLID, 1 },
  [MAJOR_AXIS] = { "major_axis", N_ ("Major Axis"), BOTH, 1 },
  [MIDDLE_AXIS] = { "middle_axis", N_ ("Middle Axis"), SOLID, 1 },
  [MINOR_AXIS] = { "minor_axis", N_ ("Minor Axis"), BOTH, 1 },
  [FERET] = { "feret", N_ ("Feret Diameter"), BOTH, 1 },
  [PIXELS] = { "pixels", N_ ("Pixels"), BOTH, 0, TRUE },
  [TOUCHES_FRAME] = { "touches_frame", N_ ("Touches Border"), BOTH, 0, TRUE },
};

enum
{
  SUM,
  MEAN,
  DEVIATION,
  MINIMUM,
  MAXIMUM,
  N_INTENSITIES,
};

static const struct
{
  const char *key, *title;
} intensities[N_INTENSITIES] = {
  [SUM] = { "sum", N_ ("Sum") },
  [MEAN] = { "mean", N_ ("Mean") },
  [DEVIATION] = { "std", N_ ("Deviation") },
  [MINIMUM] = { "min", N_ ("Minimum") },
  [MAXIMUM] = { "max", N_ ("Maximum") },
};

/* One time point's work. */
typedef struct
{
  LbExtent extent;
  int kind; /* FLAT or SOLID */
  const LbLattice *lattice;
  const LbGeometry *geometry;
  const LbImage *image;
  GPtrArray *regions;
  gpointer *rows;
  GError *error; /* the first; atomic */
} Survey;

static gboolean
touches_border (LbBox box, LbExtent extent)
{
  return box.x == 0 || box.y == 0 || box.x + box.width == extent.width
         || box.y + box.height == extent.height
         || (extent.depth > 1 && (box.z == 0 || box.z + box.depth == extent.depth));
}

static void
list_figures (const Survey *survey, const LbRegion *region, const LbShape *shape,
              double all[N_FIGURES])
{
  all[PIXELS] = (double) region->pixels;
  all[AREA] = all[VOLUME] = shape->size;
  all[PERIMETER] = all[SURFACE_AREA] = shape->boundary;
  all[FERET] = shape->feret;
  all[TOUCHES_FRAME] = touches_border (region->box, survey->extent);
  memcpy (&all[CENTROID_X], shape->centroid, sizeof shape->centroid);
  memcpy (&all[BBOX_X], shape->corner, sizeof shape->corner);
  memcpy (&all[BBOX_WIDTH], shape->sides, sizeof shape->sides);

  /* No shape is rounder than a disc or a ball; only the estimate of its boundary can fall short. */
  all[CIRCULARITY] = fmin (4 * G_PI * shape->size / pow (shape->boundary, 2), 1);
  all[SPHERICITY] = fmin (cbrt (36 * G_PI * pow (shape->size, 2)) / shape->boundary, 1);

  /* The axes of the ellipse, or ellipsoid, that has the same second moments. */
  gboolean is_volume = survey->kind == SOLID;
  double scale = is_volume ? 20 : 16;
  all[MAJOR_AXIS] = sqrt (scale * shape->variances[0]);
  all[MIDDLE_AXIS] = sqrt (scale * shape->variances[1]);
  all[MINOR_AXIS] = sqrt (scale * shape->variances[is_volume ? 2 : 1]);
}

static void
tally_samples (LbTally *tally, const double *samples, int length)
{
  LbTally sums = *tally;
  for (int i = 0; i < length; i++)
    {
      double value = samples[i];
      if (!isfinite (value))
        continue;
      if (sums.count == 0)
        sums.origin = sums.low = sums.high = value;
      sums.count += 1;
      sums.sum += value;
      sums.shifted += (value - sums.origin);
      sums.squares += (value - sums.origin) * (value - sums.origin);
      sums.low = MIN (sums.low, value);
      sums.high = MAX (sums.high, value);
    }
  *tally = sums;
}

void
lb_tally_run (LbTally *tally, const LbImage *image, int channel, LbRun run)
{
  const LbImageInfo *info = &image->info;
  double samples[CHUNK];
  gsize pixel = ((gsize) run.z * info->extent.height + run.y) * info->extent.width + run.x;
  for (int x = 0; x < run.length; x += CHUNK)
    {
      gsize offset = ((pixel + x) * info->channels + channel) * lb_sample_size (info->type);
      int length = MIN (CHUNK, run.length - x);
      lb_samples_to_double (info->type, (const guint8 *) image->data + offset, info->channels,
                            length, samples);
      tally_samples (tally, samples, length);
    }
}

static LbTally
tally_region (const LbImage *image, int channel, const LbRegion *region)
{
  LbTally tally = { 0 };
  for (guint i = 0; i < region->runs->len; i++)
    lb_tally_run (&tally, image, channel, lb_region_runs (region)[i]);
  return tally;
}

static void
list_intensities (LbTally tally, double out[N_INTENSITIES])
{
  for (int i = 0; i < N_INTENSITIES; i++)
    out[i] = NAN;
  if (tally.count == 0)
    return;
  out[SUM] = tally.sum;
  out[MEAN] = tally.sum / tally.count;
  out[DEVIATION] =
      sqrt (fmax (tally.squares / tally.count - pow (tally.shifted / tally.count, 2), 0));
  out[MINIMUM] = tally.low;
  out[MAXIMUM] = tally.high;
}

double
lb_region_mean (const LbRegion *region, const LbImage *image, int channel)
{
  double all[N_INTENSITIES];
  list_intensities (tally_region (image, channel, region), all);
  return all[MEAN];
}

gboolean
lb_measurement_fill (LbMeasurement *row, const LbRegion *region, LbExtent extent,
                     const LbLattice *lattice, const LbGeometry *geometry, const LbTally *tallies,
                     int channels, GError **error)
{
  Survey survey = { extent, extent.depth > 1 ? SOLID : FLAT };
  LbShape shape;
  if (!lb_region_shape (region, lattice, &shape, error))
    return FALSE;

  double all[N_FIGURES], *value = row->values;
  list_figures (&survey, region, &shape, all);
  for (int figure = 0; figure < N_FIGURES; figure++)
    if (figures[figure].applies_to & survey.kind)
      *value++ = all[figure];
  for (int c = 0; c < channels; c++, value += N_INTENSITIES)
    list_intensities (tallies[c], value);
  *value++ = survey.kind == SOLID ? cbrt (6 * shape.size / G_PI) : sqrt (4 * shape.size / G_PI);
  if (survey.kind == FLAT)
    return TRUE;

  LbDiameters axial;
  if (!lb_region_diameters (region, geometry, lb_axial_axis (geometry, extent), &axial, error))
    return FALSE;
  value[0] = axial.longest.length;
  value[1] = axial.perpendicular.length;
  return TRUE;
}

static gboolean
measure_region (const Survey *survey, const LbRegion *region, LbMeasurement *row, GError **error)
{
  int channels = survey->image ? survey->image->info.channels : 0;
  LbTally tallies[LB_MAX_CHANNELS];
  for (int c = 0; c < channels; c++)
    tallies[c] = tally_region (survey->image, c, region);
  return lb_measurement_fill (row, region, survey->extent, survey->lattice, survey->geometry,
                              tallies, channels, error);
}

static void
measure_regions (gpointer data, gsize begin, gsize end)
{
  Survey *survey = data;
  for (gsize i = begin; i < end && g_atomic_pointer_get (&survey->error) == NULL; i++)
    {
      GError *error = NULL;
      if (!measure_region (survey, survey->regions->pdata[i], survey->rows[i], &error)
          && !g_atomic_pointer_compare_and_exchange (&survey->error, NULL, error))
        g_error_free (error);
    }
}

static void
clear_column (gpointer data)
{
  LbColumn *column = data;
  g_free (column->key);
  g_free (column->title);
}

static GArray *
list_columns (int kind, int channels)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (LbColumn));
  g_array_set_clear_func (columns, clear_column);
  for (int i = 0; i < N_FIGURES; i++)
    if (figures[i].applies_to & kind)
      {
        LbColumn column = { g_strdup (figures[i].key), g_strdup (_ (figures[i].title)),
                            figures[i].unit_power, figures[i].is_whole };
        g_array_append_val (columns, column);
      }

  for (int channel = 1; channel <= channels; channel++)
    for (int i = 0; i < N_INTENSITIES; i++)
      {
        const char *key = intensities[i].key, *title = _ (intensities[i].title);
        LbColumn column = {
          channels == 1 ? g_strdup (key) : g_strdup_printf ("%s_%d", key, channel),
          /* Translators: a column's title, such as "Mean", and the number of a channel. */
          channels == 1 ? g_strdup (title) : g_strdup_printf (_ ("%s, Channel %d"), title, channel),
        };
        g_array_append_val (columns, column);
      }

  static const char *const lengths[][2] = {
    { "equivalent_diameter", N_ ("Equivalent Diameter") },
    { "axial_diameter", N_ ("Longest Axial Diameter") },
    { "axial_perpendicular", N_ ("Perpendicular Diameter") },
  };
  for (guint i = 0; i < (kind == SOLID ? G_N_ELEMENTS (lengths) : 1); i++)
    {
      LbColumn column = { g_strdup (lengths[i][0]), g_strdup (_ (lengths[i][1])), 1 };
      g_array_append_val (columns, column);
    }
  return columns;
}

LbMeasurements *
lb_measurements_new (gboolean is_volume, int channels, int n_time_points, const char *unit)
{
  LbMeasurements *self = g_new0 (LbMeasurements, 1);
  self->columns = list_columns (is_volume ? SOLID : FLAT, channels);
  self->rows = g_ptr_array_new_with_free_func (g_free);
  self->n_time_points = n_time_points;
  g_strlcpy (self->unit, unit, sizeof self->unit);
  return self;
}

static gboolean
add_time_point (LbMeasurements *self, Survey survey, const LbTileMap *labels, LbImage *image,
                int time_point, GError **error)
{
  g_autoptr (LbImage) still = image ? lb_image_select_time_point (image, time_point) : NULL;
  g_autoptr (GPtrArray) regions =
      lb_regions_try_in_box (labels, lb_box_whole (labels->extent), error);
  if (regions == NULL || regions->len == 0)
    return regions != NULL;

  /* A row also costs malloc's own bytes, and a place in a list that doubles. */
  gsize row_size = sizeof (LbMeasurement) + self->columns->len * sizeof (double);
  double listed = 3.0 * (self->rows->len + regions->len) * sizeof (gpointer);
  if (!lb_memory_check (regions->len * (row_size + 16.0) + listed, error))
    return FALSE;
  for (guint i = 0; i < regions->len; i++)
    {
      LbMeasurement *row = g_malloc (row_size);
      row->label = ((LbRegion *) regions->pdata[i])->label;
      row->time_point = time_point;
      g_ptr_array_add (self->rows, row);
    }
  survey.image = still;
  survey.regions = regions;
  survey.rows = self->rows->pdata + self->rows->len - regions->len;
  lb_parallel_for (regions->len, 8, measure_regions, &survey);
  if (survey.error != NULL)
    g_propagate_error (error, survey.error);
  return survey.error == NULL;
}

LbMeasurements *
lb_measure (LbTileMap *const *labels, int n_time_points, LbImage *image, const LbGeometry *geometry,
            LbJob *job, GError **error)
{
  static const LbGeometry unknown = LB_GEOMETRY_INIT;
  LbExtent extent = lb_film_extent (labels, n_time_points);
  if (!lb_check_labels_on_image (extent, n_time_points, image, error))
    return NULL;
  if (geometry == NULL)
    geometry = image ? &image->info.geometry : &unknown;

  g_autoptr (LbLattice) lattice = lb_lattice_new (geometry, extent.depth, error);
  if (lattice == NULL)
    return NULL;

  Survey survey = { extent, extent.depth > 1 ? SOLID : FLAT, lattice, geometry };
  g_autoptr (LbMeasurements) self = lb_measurements_new (
      extent.depth > 1, image ? image->info.channels : 0, n_time_points, geometry->unit);

  for (int time_point = 0; time_point < n_time_points; time_point++)
    if (!lb_job_check (job, error)
        || (labels[time_point] != NULL
            && !add_time_point (self, survey, labels[time_point], image, time_point, error)))
      return NULL;
  return g_steal_pointer (&self);
}

void
lb_measurements_free (LbMeasurements *self)
{
  g_array_unref (self->columns);
  g_ptr_array_unref (self->rows);
  g_free (self);
}
