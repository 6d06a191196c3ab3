/* Direct edits of labels, in 2D and 3D. Each returns a new map that shares the unchanged tiles.
 * None gives one object's pixels to another: objects gain unlabelled pixels alone. */
#pragma once

#include "core/tile-map.h"

/* A zeroed scope, or NULL, is every object, everywhere, with square pixels. */
typedef struct
{
  GArray *objects; /* of LbLabel: the ones to edit; NULL for all */
  GArray *locked;  /* of LbLabel, or NULL: they neither gain nor lose a pixel */
  /* Unless empty, the edit sees and changes this box only. One slice, along any axis, makes it a
   * 2D edit in that slice. */
  LbBox region;
  const double *spacing; /* x, y, z; may be NULL. Distances count pixels of the finest axis. */
} LbEditScope;

/* Fills what an object encloses. */
LbTileMap *lb_labels_fill_holes (const LbTileMap *labels, const LbEditScope *scope);
/* Drops the pieces with fewer than @min_pixels; with 0, all but each object's largest piece. */
LbTileMap *lb_labels_drop_specks (const LbTileMap *labels, const LbEditScope *scope,
                                  guint64 min_pixels);
/* In a volume, what hangs on by an edge or a corner goes too, so that the surface is one body. */
LbTileMap *lb_labels_keep_largest (const LbTileMap *labels, const LbEditScope *scope);
/* Objects that grow towards each other meet half way. */
LbTileMap *lb_labels_grow (const LbTileMap *labels, const LbEditScope *scope, double distance);
/* Objects do not shrink away from the image's border. */
LbTileMap *lb_labels_shrink (const LbTileMap *labels, const LbEditScope *scope, double distance);
/* Grows and then shrinks, which fills gaps and joins an object's pieces up to twice @distance
 * apart. */
LbTileMap *lb_labels_close (const LbTileMap *labels, const LbEditScope *scope, double distance);
/* Shrinks and then grows, which removes what is thinner than twice @distance. */
LbTileMap *lb_labels_open (const LbTileMap *labels, const LbEditScope *scope, double distance);
/* Rounds off bumps and dents of about @radius. Each piece keeps its size, and stays in one. */
LbTileMap *lb_labels_smooth (const LbTileMap *labels, const LbEditScope *scope, double radius);

typedef struct
{
  double x, y, z; /* pixel (0, 0, 0) has its centre at (0.5, 0.5, 0.5) */
} LbCutPoint;

/* Cuts along a line drawn in a slice across @axis (2 for a flat image), through every slice of the
 * scope. The largest part of what falls apart keeps its number; the others take *@next_label,
 * which counts up. No pixel is lost. */
LbTileMap *lb_labels_cut (const LbTileMap *labels, const LbEditScope *scope, int axis,
                          const LbCutPoint *points, int n_points, LbLabel *next_label);

/* Fills the slices across @axis (0, 1 or 2 for x, y or z) that lie between two in which an object
 * is drawn, with shapes that pass from one to the other. */
LbTileMap *lb_labels_interpolate (const LbTileMap *labels, const LbEditScope *scope, int axis);
