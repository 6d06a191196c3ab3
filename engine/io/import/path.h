/* Closed outlines, and the pixels that they enclose: those whose centres lie inside, by the
 * even-odd rule. A centre on the outline goes to the shape on its right, or below it, so that
 * neighbours neither overlap nor leave a gap. Pixel (0, 0) covers the square from (0, 0) to (1, 1).
 */
#pragma once

#include "io/import/drawing.h"

typedef struct
{
  double x, y;
} LbPoint;

/* Starts as { 0 }. A failure to add something is kept for lb_path_fill() to report. */
typedef struct
{
  GArray *edges;
  LbPoint first, last;
  gboolean is_open;
  GError *error;
} LbPath;

void lb_path_clear (LbPath *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbPath, lb_path_clear)

/* The next corner of the open ring, or the first of a new one. */
void lb_path_add_point (LbPath *self, double x, double y);
void lb_path_close (LbPath *self);
/* For a shape that is known by its sides and not as rings. Level ones may be left out. */
void lb_path_add_edge (LbPath *self, LbPoint from, LbPoint to);

/* Adds the pixels to @object, and empties the path. */
gboolean lb_path_fill (LbPath *self, LbDrawing *drawing, LbDrawnObject *object, int time_point,
                       int z, GError **error);
