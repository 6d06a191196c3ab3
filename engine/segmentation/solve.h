/* Solving and tracking without a window, and the requests for a run that the window shares. */
#pragma once

#include "segmentation/segmentation.h"

typedef struct
{
  gboolean tracks;    /* also the other time points, each starting from its neighbour */
  gboolean splits;    /* each connected stroke, or else first contour, is first made a new object */
  gboolean drops_phi; /* saves memory, where nothing will be drawn or corrected */

  /* Sums over the runs. */
  gint64 steps;
  double seconds;
} LbSolving;

/* lb_segmentation_solve() and lb_segmentation_track() are this. */
gboolean lb_segmentation_solve_full (LbSegmentation *self, LbSolving *solving, LbJob *job,
                                     GError **error);

/* Makes the run that is pending at @time_point, and no other. */
gboolean lb_segmentation_solve_pending (LbSegmentation *self, int time_point, LbJob *job,
                                        GError **error);

/* The first time point from the present one on that has an object, painted or solved; or -1. */
int lb_segmentation_find_marked (const LbSegmentation *self);
/* In place of solving: what is pending, at every time point, becomes labels as it is. */
void lb_segmentation_take_as_drawn (LbSegmentation *self, gboolean splits);
/* Makes the labels at @neighbour, one time point away, the first contour of @time_point, but for
 * the tracks that end before it. */
void lb_segmentation_follow (LbSegmentation *self, int time_point, int neighbour);
/* Asks for a run from the base, and says whether there is one to make. Where nothing was marked
 * since the base, only @insists starts again from all the strokes. */
gboolean lb_segmentation_ask_rerun (LbSegmentation *self, int time_point, gboolean insists);
