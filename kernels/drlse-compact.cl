/* 2D DRLSE in regions of 64×32, for devices with 32 KiB of local memory. */
#include "dialect.h"

#ifndef ON_CPU
#define PATCH_HEIGHT 4
#define PATCHES_DOWN 8
#include "drlse/plane.h"
#endif
