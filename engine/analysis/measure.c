#include "analysis/measure.h"

#include "analysis/shape.h"
#include "core/parallel.h"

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
  const double *spacing;
  LbCrofton crofton;
  const LbImage *image;
  GPtrArray *regions;
  gpointer *rows;
} Survey;

static gboolean
touches_frame (LbBox box, LbExtent extent)
{
  return box.x == 0 || box.y == 0 || box.x + box.width == extent.width
         || box.y + box.height == extent.height
         || (extent.depth > 1 && (box.z == 0 || box.z + box.depth == extent.depth));
}

static void
measure_shape (const Survey *survey, const LbRegion *region, double all[N_FIGURES])
{
  const double *spacing = survey->spacing;
  gboolean is_volume = survey->kind == SOLID;
  all[PIXELS] = (double) region->pixels;
  all[AREA] = all[PIXELS] * spacing[0] * spacing[1];
  all[VOLUME] = all[AREA] * spacing[2];
  all[PERIMETER] = all[SURFACE_AREA] = lb_region_boundary (region, &survey->crofton);
  all[CIRCULARITY] = 4 * G_PI * all[AREA] / pow (all[PERIMETER], 2);
  all[SPHERICITY] = cbrt (36 * G_PI * pow (all[VOLUME], 2)) / all[SURFACE_AREA];
  all[FERET] = lb_region_feret (region, is_volume, spacing);
  all[TOUCHES_FRAME] = touches_frame (region->box, survey->extent);

  LbBox box = region->box;
  int box_figures[] = { box.x, box.y, box.z, box.width, box.height, box.depth };
  for (int i = 0; i < 6; i++)
    all[BBOX_X + i] = box_figures[i] * spacing[i % 3];

  /* The axes of the ellipse, or ellipsoid, that has the same second moments. */
  double variances[3], scale = is_volume ? 20 : 16;
  lb_region_moments (region, spacing, &all[CENTROID_X], variances);
  all[MAJOR_AXIS] = sqrt (scale * variances[0]);
  all[MIDDLE_AXIS] = sqrt (scale * variances[1]);
  all[MINOR_AXIS] = sqrt (scale * variances[is_volume ? 2 : 1]);
}

/* Spread is summed about the first value, so that a large offset costs no precision. */
static void
measure_channel (const LbImage *image, int channel, const LbRegion *region, double *samples,
                 double out[N_INTENSITIES])
{
  const LbImageInfo *info = &image->info;
  double count = 0, origin = NAN, sum = 0, shifted = 0, squares = 0;
  double low = INFINITY, high = -INFINITY;
  for (guint i = 0; i < region->runs->len; i++)
    {
      LbRun run = lb_region_runs (region)[i];
      gsize pixel = ((gsize) run.z * info->extent.height + run.y) * info->extent.width + run.x;
      gsize offset = (pixel * info->channels + channel) * lb_sample_size (info->type);
      lb_samples_to_double (info->type, (const guint8 *) image->data + offset, info->channels,
                            run.length, samples);
      for (int x = 0; x < run.length; x++)
        {
          double value = samples[x];
          if (!isfinite (value))
            continue;
          if (count++ == 0)
            origin = value;
          sum += value;
          shifted += value - origin;
          squares += (value - origin) * (value - origin);
          low = MIN (low, value);
          high = MAX (high, value);
        }
    }

  for (int i = 0; i < N_INTENSITIES; i++)
    out[i] = NAN;
  if (count == 0)
    return;
  out[SUM] = sum;
  out[MEAN] = sum / count;
  out[DEVIATION] = sqrt (fmax (squares / count - pow (shifted / count, 2), 0));
  out[MINIMUM] = low;
  out[MAXIMUM] = high;
}

static void
measure_regions (gpointer data, gsize begin, gsize end)
{
  const Survey *survey = data;
  for (gsize i = begin; i < end; i++)
    {
      const LbRegion *region = survey->regions->pdata[i];
      double *value = ((LbMeasurement *) survey->rows[i])->values;
      double all[N_FIGURES];
      measure_shape (survey, region, all);
      for (int figure = 0; figure < N_FIGURES; figure++)
        if (figures[figure].applies_to & survey->kind)
          *value++ = all[figure];

      g_autofree double *samples = g_new (double, region->box.width);
      for (int c = 0; survey->image != NULL && c < survey->image->info.channels; c++)
        measure_channel (survey->image, c, region, samples, value + c * N_INTENSITIES);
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
  return columns;
}

static void
add_frame (LbMeasurements *self, Survey survey, const LbTileMap *labels, LbImage *image,
           int time_point)
{
  g_autoptr (LbImage) still = image ? lb_image_select_time_point (image, time_point) : NULL;
  g_autoptr (GPtrArray) regions = lb_regions_from_labels (labels);
  if (regions->len == 0)
    return;

  for (guint i = 0; i < regions->len; i++)
    {
      LbMeasurement *row = g_malloc (sizeof *row + self->columns->len * sizeof (double));
      row->label = ((LbRegion *) regions->pdata[i])->label;
      row->time_point = time_point;
      g_ptr_array_add (self->rows, row);
    }
  survey.image = still;
  survey.regions = regions;
  survey.rows = self->rows->pdata + self->rows->len - regions->len;
  lb_parallel_for (regions->len, 8, measure_regions, &survey);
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

  Survey survey = { extent, extent.depth > 1 ? SOLID : FLAT, geometry->spacing,
                    lb_crofton_new (extent.depth > 1, geometry->spacing) };
  g_autoptr (LbMeasurements) self = g_new0 (LbMeasurements, 1);
  self->columns = list_columns (survey.kind, image ? image->info.channels : 0);
  self->rows = g_ptr_array_new_with_free_func (g_free);
  self->n_time_points = n_time_points;
  g_strlcpy (self->unit, geometry->unit, sizeof self->unit);

  for (int time_point = 0; time_point < n_time_points; time_point++)
    {
      if (!lb_job_check (job, error))
        return NULL;
      if (labels[time_point] != NULL)
        add_frame (self, survey, labels[time_point], image, time_point);
    }
  return g_steal_pointer (&self);
}

void
lb_measurements_free (LbMeasurements *self)
{
  g_array_unref (self->columns);
  g_ptr_array_unref (self->rows);
  g_free (self);
}
