/* The triangles of marching cubes, for each way that a cube's corners can lie inside an object. */
#pragma once

#include "core/common.h"

/* Bit a of a corner's number is its place along axis a. The edge that leaves corner c along
 * axis a has the number 3c + a. */
typedef struct
{
  guint8 n_triangles;
  guint8 edges[5][3];
} LbCubeCase;

/* 256 cases: bit c of the index says that corner c is inside. */
const LbCubeCase *lb_cube_cases (void);
