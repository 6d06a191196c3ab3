/* Paints shapes into one slice of a tile map, at a cost that follows the shape and not the map.
 * A pixel is painted where the shape covers its centre. Points may lie outside the map. */
#pragma once

#include "core/range.h"
#include "core/tile-map.h"

typedef enum
{
  LB_AXIS_X,
  LB_AXIS_Y,
  LB_AXIS_Z,
} LbAxis;

/* The plane where @axis equals @index; a flat image is { LB_AXIS_Z, 0 }. Points on it are in
 * pixels along the two other axes in order: (y, z), (x, z) or (x, y). */
typedef struct
{
  LbAxis axis;
  int index;
} LbSlice;

typedef struct
{
  double u, v;
} LbSlicePoint;

typedef struct
{
  LbTileMap *map;
  LbSlice slice;
  LbLabel value;
  const double *spacing; /* x, y, z, which keeps the tip round in the world; may be NULL */
  const GArray *spared;  /* of LbLabel, or NULL: cells that hold these are left alone */
  LbTileMap *phi;        /* if given, is kept positive exactly where the map is not 0 */
  LbBox changed;         /* grows to hold every cell that was written */

  /* If given, only pixels whose value in this channel lies in the range are painted. */
  const LbImage *image;
  int channel;
  LbRange range;
} LbBrush;

/* Drags a round tip, whose radius is in pixels along u. The thinnest line still has no gaps. */
void lb_brush_line (LbBrush *self, LbSlicePoint from, double from_radius, LbSlicePoint to,
                    double to_radius);
/* The same with a ball for a tip, which reaches into the slices on either side. */
void lb_brush_ball_line (LbBrush *self, const LbGeometry *geometry, LbSlicePoint from,
                         double from_radius, LbSlicePoint to, double to_radius);
/* These two fill the box between two corners. */
void lb_brush_rectangle (LbBrush *self, LbSlicePoint a, LbSlicePoint b);
void lb_brush_ellipse (LbBrush *self, LbSlicePoint a, LbSlicePoint b);
/* Fills all that the closed path winds round, so a loop that overlaps itself has no hole. */
void lb_brush_polygon (LbBrush *self, const LbSlicePoint *points, int count);

/* The cells of a slice; empty where it lies outside @extent. */
LbBox lb_slice_box (LbSlice slice, LbExtent extent);
/* The x, y and z of a point, in the middle of its slice. */
void lb_slice_locate (LbSlice slice, LbSlicePoint point, double position[3]);
