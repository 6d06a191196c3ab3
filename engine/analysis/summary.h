/* What a column of measurements comes to. */
#pragma once

#include "core/common.h"

/* All but the count are NaN without values, and the deviation without two. */
typedef struct
{
  guint count;            /* of the values that are finite; the others are passed over */
  double mean, deviation; /* of a sample: n - 1 */
  double minimum, tenth, median, ninetieth, maximum; /* interpolated as NumPy does */
} LbSummary;

LbSummary lb_summarize (const double *values, guint count);

/* Of a step. Decimal steps are not exact, and 0.3 belongs above the edge that is labelled 0.3. */
#define LB_EDGE_TOLERANCE 1e-9

/* Round steps that cover a range: the marks of an axis, or a histogram's bins. */
typedef struct
{
  double low, step;
  int count;
} LbSteps;

/* About @wanted of 1, 2 or 5 times a power of ten, and no less than @least_step. The last ends
 * above @high. */
LbSteps lb_choose_steps (double low, double high, int wanted, double least_step);
/* The step that holds @value, from its lower end up to but without its upper one. */
int lb_steps_find (LbSteps self, double value);

static inline double
lb_steps_edge (LbSteps self, int index)
{
  return self.low + index * self.step;
}
