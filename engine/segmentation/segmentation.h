/* Everything that can be undone, as one value. Copies share all that they can, so history is a
 * list of these. One that history or another thread can see is never changed. */
#pragma once

#include "core/object-list.h"
#include "segmentation/time-point.h"

typedef struct
{
  LbExtent extent; /* of a time point */
  int n_time_points;
  LbTimePoint **time_points;
  GArray *objects; /* of LbObjectInfo, by rising label */

  gboolean is_film;   /* the source's slices are the time points */
  LbImage *filtered;  /* or NULL; see it through lb_segmentation_view() */
  GPtrArray *filters; /* the LbOperations that made it; replace the array, never change it */
  double spacing[3];  /* as typed in; 0 for the file's */
  char unit[16];
} LbSegmentation;

LbSegmentation *lb_segmentation_new (LbExtent extent, int n_time_points);
LbSegmentation *lb_segmentation_copy (const LbSegmentation *self);
LbSegmentation *lb_segmentation_ref (LbSegmentation *self);
void lb_segmentation_unref (LbSegmentation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbSegmentation, lb_segmentation_unref)

/* Puts a copy in the sheet's place, and returns it to be changed. */
LbTimePoint *lb_segmentation_edit_time_point (LbSegmentation *self, int index);
/* Notes that @filter made @image from the working image; NULL for both goes back to the source. */
void lb_segmentation_set_filtered (LbSegmentation *self, LbImage *image, LbOperation *filter);
/* Turns the slices of a lone time point into time points, or back. */
LbSegmentation *lb_segmentation_with_film (const LbSegmentation *self, gboolean is_film);
/* @image, the source or the filtered one, with this work's time points and pixel size. */
LbImage *lb_segmentation_view (const LbSegmentation *self, LbImage *image);
LbGeometry lb_segmentation_geometry (const LbSegmentation *self, const LbGeometry *source);

/* A 0 in @spacing, and a NULL @unit, leave that part of the pixel size as it is. */
void lb_segmentation_override_spacing (LbSegmentation *self, const LbGeometry *source,
                                       const double spacing[3], const char *unit);
/* The memory that @self holds and @other does not. */
gsize lb_segmentation_bytes_beyond (const LbSegmentation *self, const LbSegmentation *other);

/* Makes a record for each object of @map that has none. */
void lb_segmentation_list_objects (LbSegmentation *self, const LbTileMap *map);
/* A GArray of LbLabel, or NULL where there are none. */
GArray *lb_segmentation_list_locked (const LbSegmentation *self, gboolean hidden_too);
