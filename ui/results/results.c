#include "results/results.h"

#include "widgets/widgets.h"

static GStrv
list_headings (const LbMeasurements *measurements)
{
  GStrv headings = g_new0 (char *, measurements->columns->len + 1);
  for (guint i = 0; i < measurements->columns->len; i++)
    {
      const LbColumn *column = &g_array_index (measurements->columns, LbColumn, i);
      g_autofree char *unit = lb_format_unit (measurements->unit, column->unit_power);
      headings[i] =
          *unit ? g_strdup_printf ("%s (%s)", column->title, unit) : g_strdup (column->title);
    }

  return headings;
}

gboolean
lb_results_set (LbResults *self, LbMeasurements *measurements)
{
  g_autoptr (LbMeasurements) old = self->measurements;
  g_auto (GStrv) before = old ? list_headings (old) : g_new0 (char *, 1);
  g_auto (GStrv) after = list_headings (self->measurements = measurements);
  if (g_strv_equal ((const char *const *) before, (const char *const *) after))
    return FALSE;
  gtk_string_list_splice (self->headings, 0, g_strv_length (before), (const char *const *) after);
  return TRUE;
}

guint
lb_results_find (const LbResults *self, const char *key)
{
  for (guint i = 0; i < self->measurements->columns->len; i++)
    if (g_str_equal (g_array_index (self->measurements->columns, LbColumn, i).key, key))
      return i;
  return 0;
}

static gboolean
is_time (const LbResults *self, guint column)
{
  return g_str_equal (g_array_index (self->measurements->columns, LbColumn, column).key, "time");
}

gboolean
lb_results_is_whole (const LbResults *self, guint column)
{
  return g_array_index (self->measurements->columns, LbColumn, column).is_whole;
}

GArray *
lb_results_sample (const LbResults *self, guint x, guint y)
{
  LbDocument *document = self->state->document;
  GArray *samples = g_array_new (FALSE, FALSE, sizeof (LbSample));
  for (guint i = 0; i < self->measurements->rows->len; i++)
    {
      const LbMeasurement *row = self->measurements->rows->pdata[i];
      LbObject *object = lb_document_find_object (document, row->label);
      LbSample sample = {
        row->label,
        lb_class_list_find (self->state->classes,
                            object ? lb_object_get_class_name (object) : NULL),
        row->values[x],
        row->values[y],
      };
      if (isfinite (sample.x) && isfinite (sample.y)
          && (is_time (self, x) || is_time (self, y)
              || row->time_point == lb_document_get_time_point (document)))
        g_array_append_val (samples, sample);
    }
  return samples;
}
