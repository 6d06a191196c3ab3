/* A histogram or a scatter plot, drawn with Cairo for the screen and for files. */
#pragma once

#include "analysis/summary.h"
#include "results/results.h"

typedef struct
{
  gboolean is_histogram;
  GArray *samples; /* of LbSample */
  const char *titles[2];
  LbClassList *classes;
  LbDocument *document; /* whose selection is shown; or NULL */

  LbSteps bins, axes[2];
} LbPlot;

/* Chooses the bins and the axes. Whole numbers get no finer steps than 1. */
void lb_plot_fit (LbPlot *self, gboolean is_x_whole, gboolean is_y_whole);
void lb_plot_draw (const LbPlot *self, cairo_t *cr, int width, int height, const GdkRGBA *ink);
/* From a point of such a drawing to values. */
void lb_plot_locate (const LbPlot *self, int width, int height, double point[2]);
/* A PNG or an SVG file, in black on white. */
GBytes *lb_plot_encode (const LbPlot *self, gboolean is_svg);
