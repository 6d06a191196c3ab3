/* 2D DRLSE in regions of 64×64, for the most pixels a second. */
#include "dialect.h"

#ifndef ON_CPU
#define PATCH_HEIGHT 4
#define PATCHES_DOWN 16
#include "drlse/plane.h"
#endif
