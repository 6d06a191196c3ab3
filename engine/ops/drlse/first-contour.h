/* Where a run starts. In a correction only the objects that the new strokes concern move again;
 * the others are kept as they were accepted. */
#pragma once

#include "ops/model.h"

typedef struct
{
  LbTileMap *strokes; /* the object strokes that are new */
  LbTileMap *moving;  /* the labels inside the contour */
  /* In a correction, else NULL. The contour stops at walls: kept objects and background strokes. */
  LbTileMap *kept, *walls;
} LbFirstContour;

/* First sets the strokes alone, which may then be widened; the second call sets the rest. */
void lb_first_contour_find_strokes (LbFirstContour *self, const LbProblem *problem);
gboolean lb_first_contour_complete (LbFirstContour *self, const LbProblem *problem, GError **error);
void lb_first_contour_clear (LbFirstContour *self);

/* @height wherever @labels has an object, and its negative elsewhere. */
LbTileMap *lb_phi_from_labels (const LbTileMap *labels, float height);
/* The same, but as in @smooth (which may be NULL) along the outline, where that agrees. */
LbTileMap *lb_phi_around_labels (const LbTileMap *labels, float height, const LbTileMap *smooth);
