/* Closed surfaces of a volume's objects. */
#pragma once

#include "analysis/region.h"

/* Voxel (0, 0, 0) covers the box from the origin to the spacing. */
typedef struct
{
  float position[3];
  float normal[3]; /* of length 1, outwards */
} LbVertex;

/* Anticlockwise from outside, where x, y and z are right-handed. */
typedef guint32 LbTriangle[3];

typedef struct
{
  LbLabel label;
  GArray *vertices;  /* of LbVertex */
  GArray *triangles; /* of LbTriangle */
} LbMesh;

/* Smooth, yet every voxel's centre stays on its own side. Each edge has exactly two triangles. */
LbMesh *lb_mesh_new (const LbRegion *region, const double spacing[3]);
void lb_mesh_free (LbMesh *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbMesh, lb_mesh_free)

void lb_mesh_face_normal (const LbMesh *self, guint triangle, float normal[3]);

/* An LbMesh for each object, by rising number. A @stride above 1 looks at every so many voxels
 * only, for a quick preview while a contour moves. */
GPtrArray *lb_meshes_from_labels (const LbTileMap *labels, const double spacing[3], int stride);

/* Moves the mesh to where @geometry puts its image in the world. */
void lb_mesh_place (LbMesh *self, const LbGeometry *geometry);
