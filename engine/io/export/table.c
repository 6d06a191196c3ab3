#include "io/export/table.h"

#include "analysis/track-columns.h"
#include "io/export/writers.h"

/* Scripts count columns, so those that are newer than "unit" stand behind it. */
#define FIRST_LATE_COLUMN "equivalent_diameter"
/* And these, which are newer still, behind those of a film. */
#define LAST_COLUMNS_PREFIX "axial_"

static const LbMeasurement *
row_at (const LbMeasurements *measurements, guint row)
{
  return measurements->rows->pdata[row];
}

static gboolean
add_measures (LbTable *table, const LbMeasurements *measurements, guint begin, guint end,
              gboolean are_last, GError **error)
{
  for (guint c = begin; c < end; c++)
    {
      const LbColumn *column = &g_array_index (measurements->columns, LbColumn, c);
      if (g_str_has_prefix (column->key, LAST_COLUMNS_PREFIX) != are_last)
        continue;
      double *numbers = lb_table_add_numbers (table, column->key, column->is_whole, error);
      if (numbers == NULL)
        return FALSE;
      for (guint row = 0; row < table->n_rows; row++)
        numbers[row] = row_at (measurements, row)->values[c];
    }
  return TRUE;
}

static gboolean
add_identity (LbTable *table, const LbMeasurements *measurements, const LbExport *export,
              GError **error)
{
  double *labels = lb_table_add_numbers (table, "label", TRUE, error);
  char **names = labels ? lb_table_add_texts (table, "name", error) : NULL;
  for (guint row = 0; names != NULL && row < table->n_rows; row++)
    {
      labels[row] = row_at (measurements, row)->label;
      names[row] = lb_writing_name (&(LbWriting){ export }, row_at (measurements, row)->label);
    }
  return names != NULL;
}

static gboolean
add_context (LbTable *table, const LbMeasurements *measurements, const LbExport *export,
             GError **error)
{
  double *frames = NULL;
  if (measurements->n_time_points > 1
      && (frames = lb_table_add_numbers (table, "frame", TRUE, error)) == NULL)
    return FALSE;

  char **units = lb_table_add_texts (table, "unit", error);
  char **classes = units ? lb_table_add_texts (table, "class", error) : NULL;
  for (guint row = 0; classes != NULL && row < table->n_rows; row++)
    {
      const LbObjectInfo *object =
          lb_object_list_find (export->objects, row_at (measurements, row)->label);
      if (frames != NULL)
        frames[row] = row_at (measurements, row)->time_point + 1;
      units[row] = g_strdup (measurements->unit);
      classes[row] = g_strdup (object && object->class_name ? object->class_name : "");
    }
  return classes != NULL;
}

static double
get_frame_interval (const LbExport *self)
{
  return self->geometry ? self->geometry->frame_interval
         : self->image  ? self->image->info.geometry.frame_interval
                        : 0;
}

static gboolean
add_time_unit (LbTable *table, const LbExport *export, GError **error)
{
  char **units = export->n_time_points > 1 ? lb_table_add_texts (table, "time_unit", error) : NULL;
  for (guint row = 0; units != NULL && row < table->n_rows; row++)
    units[row] = g_strdup (get_frame_interval (export) > 0 ? "s" : "frame");
  return units != NULL || export->n_time_points == 1;
}

LbMeasurements *
lb_export_get_measurements (const LbExport *self, LbJob *job, GError **error)
{
  if (self->footprints != NULL)
    return lb_measure_footprints (self->footprints, self->whole, self->slide, self->channel, job,
                                  error);

  g_autoptr (LbMeasurements) measurements =
      lb_measure (self->labels, self->n_time_points, self->image, self->geometry, job, error);
  if (measurements != NULL && self->whole != NULL)
    lb_measurements_place (measurements, self->portion, &self->whole->geometry);
  return measurements
                 && lb_measurements_add_tracks (measurements, get_frame_interval (self),
                                                self->objects, !self->is_untracked, error)
             ? g_steal_pointer (&measurements)
             : NULL;
}

LbTable *
lb_export_measure (const LbExport *self, LbJob *job, GError **error)
{
  g_autoptr (LbMeasurements) measurements = lb_export_get_measurements (self, job, error);
  if (measurements == NULL)
    return NULL;

  GArray *columns = measurements->columns;
  guint n_early = 0;
  while (n_early < columns->len
         && !g_str_equal (g_array_index (columns, LbColumn, n_early).key, FIRST_LATE_COLUMN))
    n_early++;

  g_autoptr (LbTable) table = lb_table_new (measurements->rows->len);
  gboolean is_filled = add_identity (table, measurements, self, error)
                       && add_measures (table, measurements, 0, n_early, FALSE, error)
                       && add_context (table, measurements, self, error)
                       && add_measures (table, measurements, n_early, columns->len, FALSE, error)
                       && add_time_unit (table, self, error)
                       && add_measures (table, measurements, n_early, columns->len, TRUE, error);
  return is_filled ? g_steal_pointer (&table) : NULL;
}

static const char *const corner_keys[] = { "label", "frame", "slice", "polygon", "ring", "x", "y" };

/* Without columns it only counts. */
typedef struct
{
  double *columns[G_N_ELEMENTS (corner_keys)];
  guint n_rows, n_polygons;
} Corners;

static gboolean
add_corners (const LbExportShape *shape, gpointer data, GError **error)
{
  Corners *corners = data;
  for (guint p = 0; p < shape->polygons->len; p++, corners->n_polygons++)
    {
      GPtrArray *rings = ((LbPolygon *) shape->polygons->pdata[p])->rings;
      for (guint r = 0; r < rings->len; r++)
        for (guint i = 0; i < ((GArray *) rings->pdata[r])->len; i++, corners->n_rows++)
          {
            LbCorner corner = g_array_index ((GArray *) rings->pdata[r], LbCorner, i);
            const double row[] = { shape->label,
                                   shape->time_point + 1,
                                   shape->z + 1,
                                   corners->n_polygons + 1,
                                   r,
                                   corner.x,
                                   corner.y };
            for (gsize c = 0; corners->columns[0] != NULL && c < G_N_ELEMENTS (row); c++)
              corners->columns[c][corners->n_rows] = row[c];
          }
    }
  return TRUE;
}

LbTable *
lb_export_list_corners (const LbExport *self, LbJob *job, GError **error)
{
  LbWriting writing = { self, lb_film_extent (self->labels, self->n_time_points), .job = job };
  g_autoptr (GString) no_text = g_string_new (NULL);
  Corners counted = { 0 }, corners = { 0 };
  if (!lb_writing_for_each_shape (&writing, no_text, add_corners, &counted, error))
    return NULL;

  g_autoptr (LbTable) table = lb_table_new (counted.n_rows);
  for (gsize c = 0; c < G_N_ELEMENTS (corner_keys); c++)
    if ((corners.columns[c] = lb_table_add_numbers (table, corner_keys[c], TRUE, error)) == NULL)
      return NULL;
  return lb_writing_for_each_shape (&writing, no_text, add_corners, &corners, error)
             ? g_steal_pointer (&table)
             : NULL;
}
