#include "analysis/track-columns.h"

#include "core/object-list.h"

static double
measure_step (const LbMeasurements *self, const LbMeasurement *from, const LbMeasurement *to)
{
  double squared = 0;
  for (guint c = 0; c < self->columns->len; c++)
    if (g_str_has_prefix (g_array_index (self->columns, LbColumn, c).key, "centroid_"))
      squared += pow (to->values[c] - from->values[c], 2);
  return sqrt (squared);
}

gboolean
lb_measurements_add_tracks (LbMeasurements *self, double frame_interval, const GArray *objects,
                            gboolean has_speed, GError **error)
{
  if (self->n_time_points == 1)
    return TRUE;

  guint first = self->columns->len;
  gboolean is_timed = frame_interval > 0;
  double interval = is_timed ? frame_interval : 1;
  g_autoptr (GHashTable) latest = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < self->rows->len; i++)
    {
      LbMeasurement *row =
          g_try_realloc (self->rows->pdata[i], sizeof *row + (first + 3) * sizeof (double));
      if (row == NULL)
        return lb_fail (error, LB_ERROR_TOO_LARGE, _ ("There is not enough memory"));
      self->rows->pdata[i] = row;

      const LbMeasurement *before = g_hash_table_lookup (latest, GUINT_TO_POINTER (row->label));
      LbLabel parent = lb_object_list_parent (objects, row->label);
      row->values[first] = row->time_point * interval;
      row->values[first + 1] = before && has_speed
                                   ? measure_step (self, before, row)
                                         / ((row->time_point - before->time_point) * interval)
                                   : NAN;
      row->values[first + 2] = parent != 0 ? (double) parent : NAN;
      g_hash_table_insert (latest, GUINT_TO_POINTER (row->label), row);
    }

  const LbColumn columns[] = {
    { g_strdup ("time"), g_strdup (is_timed ? _ ("Time (s)") : _ ("Time (Time Points)")) },
    { g_strdup ("speed"),
      g_strdup (is_timed ? _ ("Distance per Second") : _ ("Distance per Time Point")), 1 },
    { g_strdup ("parent"), g_strdup (_ ("Parent")), 0, TRUE },
  };
  g_array_append_vals (self->columns, columns, G_N_ELEMENTS (columns));
  return TRUE;
}
