/* Finds and describes what is in the picture. */
#pragma once

#include "scene.h"

/* The position of @voxel, its values and its object's name. */
char *lb_describe_voxel (LbScene *scene, const int voxel[3]);
/* Its length, with the unit. */
char *lb_describe_ruler (const LbRuler *ruler, const LbGeometry *geometry);
/* The name of the slices across @axis, such as "Axial" or "XY". */
const char *lb_describe_plane (const LbGeometry *geometry, LbAxis axis);
/* A voxel of the object, near its middle; FALSE where it has none. */
gboolean lb_find_object_voxel (const LbTileMap *labels, LbLabel label, int voxel[3]);
/* 1 where @map is not 0, with the geometry of @model. */
LbImage *lb_mask_from_map (const LbTileMap *map, const LbImage *model, GError **error);
