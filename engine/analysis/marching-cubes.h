/* The surface of one connected piece of an object. */
#pragma once

#include "analysis/mesh.h"

/* Of all the pieces of @region together. */
guint64 lb_marching_cubes_count_vertices (const LbRegion *region);
/* The bytes that lb_marching_cubes_add() works in. */
gsize lb_marching_cubes_get_room (const LbRegion *piece);
/* Adds @piece, whose voxels hang together by their sides, in units of voxels. The normals are of
 * any length. @room is zeroed. */
void lb_marching_cubes_add (LbMesh *mesh, const LbRegion *piece, gpointer room);

/* Across the triangle, and twice as long as its area. */
static inline void
lb_triangle_normal (const LbVertex *vertices, const LbTriangle triangle, float normal[3])
{
  const float *a = vertices[triangle[0]].position, *b = vertices[triangle[1]].position;
  const float *c = vertices[triangle[2]].position;
  float u[] = { b[0] - a[0], b[1] - a[1], b[2] - a[2] };
  float v[] = { c[0] - a[0], c[1] - a[1], c[2] - a[2] };
  normal[0] = u[1] * v[2] - u[2] * v[1];
  normal[1] = u[2] * v[0] - u[0] * v[2];
  normal[2] = u[0] * v[1] - u[1] * v[0];
}
