/* 2D DRLSE in regions of 64×40 with small patches, for the shortest step on a small image. */
#include "dialect.h"

#ifndef ON_CPU
#define PATCH_HEIGHT 2
#define PATCHES_DOWN 20
#include "drlse/plane.h"
#endif
