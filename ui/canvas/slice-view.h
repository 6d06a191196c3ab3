/* One slice of the scene, with its guides, taking the pointer and the keys.
 *
 * Signals:
 *   "changed" ()   the viewport, or the place of the pointer
 *   "measured" ()  a stroke of the ruler ended */
#pragma once

#include "scene.h"

#include <gtk/gtk.h>

#define LB_TYPE_SLICE_VIEW (lb_slice_view_get_type ())
G_DECLARE_FINAL_TYPE (LbSliceView, lb_slice_view, LB, SLICE_VIEW, GtkWidget)

LbSliceView *lb_slice_view_new (LbScene *scene, LbAxis axis);
const LbViewport *lb_slice_view_get_viewport (LbSliceView *self);
/* FALSE unless the pointer is over the image. On a slide it counts full-size pixels. */
gboolean lb_slice_view_get_pointed_voxel (LbSliceView *self, int voxel[3]);
/* The length that was last measured, with its unit; NULL where no ruler shows. */
char *lb_slice_view_describe_ruler (LbSliceView *self);
/* The same as a number; 0 where none shows. */
double lb_slice_view_get_ruler_length (LbSliceView *self);
/* Makes its context current; FALSE where it has none that works. */
gboolean lb_slice_view_activate_gl (LbSliceView *self);

/* It stays fitted, as the view's size changes, until it is zoomed or moved. */
void lb_slice_view_fit (LbSliceView *self);
/* About the pointer, or else the middle. */
void lb_slice_view_zoom_by (LbSliceView *self, double factor);
/* Pans where @voxel is out of sight. */
void lb_slice_view_reveal (LbSliceView *self, const int voxel[3]);
/* For a slide, in its full-size pixels. The second zooms so that @box is well in sight. */
void lb_slice_view_center_on (LbSliceView *self, LbSlicePoint point);
void lb_slice_view_reveal_box (LbSliceView *self, LbBox box);
