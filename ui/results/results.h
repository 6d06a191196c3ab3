/* What the pages of the measurements window show. */
#pragma once

#include "window-state.h"

typedef struct
{
  LbWindowState *state;
  LbMeasurements *measurements; /* NULL at first */
  GtkStringList *headings;      /* one for each column, with its unit */
} LbResults;

typedef struct
{
  LbLabel label;
  int class;
  double x, y;
} LbSample;

/* Whether there is anything to show: the document goes before the window does. */
static inline gboolean
lb_results_exist (const LbResults *self)
{
  return self->measurements != NULL && self->state->document != NULL;
}

/* Takes @measurements, and returns whether the headings changed. */
gboolean lb_results_set (LbResults *self, LbMeasurements *measurements);
/* The column with @key; 0 where there is none. */
guint lb_results_find (const LbResults *self, const char *key);
gboolean lb_results_is_whole (const LbResults *self, guint column);
/* A GArray of LbSample: the objects of the present time point, or of all where time is a column.
 * Those without a value in either are left out. */
GArray *lb_results_sample (const LbResults *self, guint x, guint y);
