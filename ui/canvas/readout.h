/* Finds and describes what is in the picture. */
#pragma once

#include "scene.h"

/* The position of @voxel, its values and its object's name. */
char *lb_describe_voxel (LbScene *scene, const int voxel[3]);
/* A voxel of the object, near its middle; FALSE where it has none. */
gboolean lb_find_object_voxel (const LbTileMap *labels, LbLabel label, int voxel[3]);
