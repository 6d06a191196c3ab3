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

void lb_mesh_free (LbMesh *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbMesh, lb_mesh_free)

void lb_mesh_face_normal (const LbMesh *self, guint triangle, float normal[3]);

/* An LbMesh for each object, by rising number; NULL where memory runs out. They are smooth, yet
 * every voxel's centre stays on its own side, and each edge has exactly two triangles. A @stride
 * above 1 looks at every so many voxels only, for a quick preview while a contour moves. */
GPtrArray *lb_meshes_try_from_labels (const LbTileMap *labels, const double spacing[3], int stride,
                                      GError **error);
/* The same, for a view, which shows no mesh where memory runs out. */
GPtrArray *lb_meshes_from_labels (const LbTileMap *labels, const double spacing[3], int stride);

/* Moves a mesh that was made with the spacing of @geometry to where that puts its voxels. Only then
 * has it the true shape of an object in tilted or uneven slices. */
void lb_mesh_place (LbMesh *self, const LbGeometry *geometry);
