/* The nearest class mean, with each feature weighed by how little it varies within the classes. A
 * few examples cannot tell that well, so it is drawn towards the spread of all objects. */
#include "analysis/class-proposal.h"

/* The spread of all objects counts as so many examples, of classes that halve it. */
#define PRIOR_EXAMPLES 3
#define PRIOR_SHARE 0.5

static gboolean
is_size (const char *key)
{
  static const char *const keys[] = { "equivalent_diameter", "major_axis", "minor_axis", NULL };
  return g_strv_contains (keys, key);
}

static gboolean
is_feature (const char *key)
{
  return is_size (key) || g_str_has_prefix (key, "mean") || g_str_has_prefix (key, "std")
         || g_str_equal (key, "circularity") || g_str_equal (key, "sphericity");
}

static double
find_variance (const double *values, guint count)
{
  double sum = 0, squares = 0, used = 0;
  for (guint i = 0; i < count; i++)
    if (isfinite (values[i]))
      {
        sum += values[i];
        used++;
      }
  for (guint i = 0; i < count; i++)
    if (isfinite (values[i]))
      squares += pow (values[i] - sum / used, 2);
  return used > 0 ? squares / used : 0;
}

/* Adds one feature's share to each row's distance from each class. */
static void
add_distances (const double *values, const int *classes, guint count, int n_classes,
               double *distances)
{
  g_autofree double *means = g_new0 (double, n_classes), *sizes = g_new0 (double, n_classes);
  double scatter = PRIOR_EXAMPLES * PRIOR_SHARE * find_variance (values, count);
  double freedom = PRIOR_EXAMPLES;
  for (guint i = 0; i < count; i++)
    if (classes[i] != LB_NO_CLASS && isfinite (values[i]))
      {
        double offset = values[i] - means[classes[i]];
        freedom += sizes[classes[i]] > 0;
        means[classes[i]] += offset / ++sizes[classes[i]];
        scatter += offset * (values[i] - means[classes[i]]);
      }

  for (guint i = 0; scatter > 0 && i < count; i++)
    for (int c = 0; isfinite (values[i]) && c < n_classes; c++)
      distances[(gsize) i * n_classes + c] += pow (values[i] - means[c], 2) * freedom / scatter;
}

gboolean
lb_propose_classes (const LbMeasurements *measurements, int *classes, int n_classes)
{
  guint count = measurements->rows->len, n_taught = 0;
  g_autofree gboolean *is_taught = g_new0 (gboolean, n_classes);
  for (guint i = 0; i < count; i++)
    if (classes[i] != LB_NO_CLASS)
      n_taught += is_taught[classes[i]]++ == 0;
  if (n_taught < 2)
    return FALSE;

  g_autofree double *values = g_new (double, count);
  g_autofree double *distances = g_new0 (double, (gsize) count *n_classes);
  for (guint column = 0; column < measurements->columns->len; column++)
    {
      const char *key = g_array_index (measurements->columns, LbColumn, column).key;
      if (!is_feature (key))
        continue;
      for (guint i = 0; i < count; i++)
        {
          double value = ((LbMeasurement *) measurements->rows->pdata[i])->values[column];
          values[i] = is_size (key) ? log (value) : value;
        }
      add_distances (values, classes, count, n_classes, distances);
    }

  for (guint i = 0; i < count; i++)
    {
      const double *own = distances + (gsize) i * n_classes;
      int nearest = LB_NO_CLASS;
      for (int c = 0; c < n_classes; c++)
        if (is_taught[c] && (nearest == LB_NO_CLASS || own[c] < own[nearest]))
          nearest = c;
      classes[i] = classes[i] == LB_NO_CLASS ? nearest : classes[i];
    }
  return TRUE;
}
