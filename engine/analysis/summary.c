#include "analysis/summary.h"

#include "core/statistics.h"

static double
quantile (const GArray *sorted, double share)
{
  double place = share * (sorted->len - 1);
  double below = g_array_index (sorted, double, (guint) floor (place));
  return below
         + (place - floor (place)) * (g_array_index (sorted, double, (guint) ceil (place)) - below);
}

LbSummary
lb_summarize (const double *values, guint count)
{
  g_autoptr (GArray) sorted = g_array_sized_new (FALSE, FALSE, sizeof (double), count);
  double sum = 0, squares = 0;
  for (guint i = 0; i < count; i++)
    if (isfinite (values[i]))
      {
        g_array_append_val (sorted, values[i]);
        sum += values[i];
      }
  if (sorted->len == 0)
    return (LbSummary){ 0, NAN, NAN, NAN, NAN, NAN, NAN, NAN };

  double mean = sum / sorted->len;
  for (guint i = 0; i < sorted->len; i++)
    squares += pow (g_array_index (sorted, double, i) - mean, 2);
  lb_sort_doubles (&g_array_index (sorted, double, 0), sorted->len);
  return (LbSummary){ sorted->len,
                      mean,
                      sorted->len > 1 ? sqrt (squares / (sorted->len - 1)) : NAN,
                      quantile (sorted, 0),
                      quantile (sorted, 0.1),
                      quantile (sorted, 0.5),
                      quantile (sorted, 0.9),
                      quantile (sorted, 1) };
}

LbSteps
lb_choose_steps (double low, double high, int wanted, double least_step)
{
  double range = high / 2 - low / 2, size = MAX (fabs (low), fabs (high));
  double rough = range > size * 1e-12 ? 2 * (range / wanted) : size > 1e-300 ? size / wanted : 1;
  double power = pow (10, floor (log10 (MAX (rough, least_step))));
  double digit = MAX (rough, least_step) / power;
  LbSteps steps = { .step = power * (digit < 1.5 ? 1 : digit < 3.5 ? 2 : digit < 7.5 ? 5 : 10) };
  steps.low = floor (low / steps.step + LB_EDGE_TOLERANCE) * steps.step;
  steps.count = lb_steps_find (steps, high) + 1;
  return steps;
}

int
lb_steps_find (LbSteps self, double value)
{
  return MAX ((int) floor (value / self.step - self.low / self.step + LB_EDGE_TOLERANCE), 0);
}
