/* Which part of which slice a view shows, and which way round. */
#pragma once

#include "session/document.h"

/* In the widget's own units, from its top left corner. */
typedef struct
{
  double x, y;
} LbScreenPoint;

/* Arrays of two are for u and v. */
typedef struct
{
  LbSlice slice;
  int axes[2];         /* the image's axes that u and v follow */
  int size[2];         /* of the slice, in pixels */
  double aspect[2];    /* a pixel's sides over the shortest; negative where the axis is reversed */
  gboolean transposed; /* u runs down the screen */
  /* Across tilted or uneven slices, rows are shifted along u and differ in height. */
  double shear; /* pixels along u for each mean step along v */
  const LbSlicePlaces *uneven;

  int width, height;   /* of the view, in its units */
  int density;         /* screen pixels to a unit */
  double scale;        /* units to the shortest side of a pixel */
  LbSlicePoint centre; /* as lb_viewport_straighten() gives it */

  /* On a slide, the slice is this portion of it, and the view moves over the whole. */
  LbPortion portion;
  LbExtent whole;
} LbViewport;

/* Takes the size and proportions of a slice across @axis. A volume with an orientation is turned
 * the way radiologists read it. */
void lb_viewport_set_image (LbViewport *self, const LbImageInfo *info, LbAxis axis);

/* The same view of a slide, in the pixels of another portion of it, or in full-size ones. */
LbViewport lb_viewport_of_portion (const LbViewport *self, LbPortion portion);
LbViewport lb_viewport_of_whole (const LbViewport *self);
/* From the slice's pixels to those of lb_viewport_of_whole(). */
LbSlicePoint lb_viewport_enlarge (const LbViewport *self, LbSlicePoint point);
/* What is in sight of a slide, with the scale whose pixels are about the screen's. */
LbPortion lb_viewport_get_seen (const LbViewport *self);

/* Shows the whole slice, as large as @margin allows. */
void lb_viewport_fit (LbViewport *self, double margin);
/* Makes the view the size of the slice, times as much as fits in @size. A slice several times that
 * size gets the density at which lines stay visible. */
void lb_viewport_enclose (LbViewport *self, int size);
/* Within limits, and keeping @anchor in place. */
void lb_viewport_zoom (LbViewport *self, double scale, LbScreenPoint anchor);
/* Moves the picture, but never out of sight. */
void lb_viewport_pan (LbViewport *self, double dx, double dy);

/* Where @point truly lies, on right angles and in even steps. Most slices are so already. */
LbSlicePoint lb_viewport_straighten (const LbViewport *self, LbSlicePoint point);
LbScreenPoint lb_viewport_to_screen (const LbViewport *self, LbSlicePoint point);
LbSlicePoint lb_viewport_to_slice (const LbViewport *self, LbScreenPoint point);
/* The mean length of a pixel along u (0) or v (1), in the view's units. */
double lb_viewport_pixel_size (const LbViewport *self, int axis);
/* The pixel at @point, or the nearest one where it returns FALSE. */
gboolean lb_viewport_to_voxel (const LbViewport *self, LbSlicePoint point, int voxel[3]);

/* Boxes on the slice have u as x, v as y, and a depth of 1. */
LbBox lb_viewport_visible (const LbViewport *self);
/* The corners of the upright frame on the screen round @box. */
void lb_viewport_frame (const LbViewport *self, LbBox box, LbScreenPoint *low, LbScreenPoint *high);
/* Empty where the slice misses @box. */
LbBox lb_viewport_box_on_slice (const LbViewport *self, LbBox box);
LbBox lb_viewport_box_in_image (const LbViewport *self, LbBox box);

/* The patient's axis (0 left, 1 posterior, 2 superior) that @direction is closest to. */
int lb_main_axis (const double direction[3]);
