/* 2D DRLSE with the shortest step, for images whose tiles all run at once. */
#include "dialect.h"

#ifndef ON_CPU
#define PATCHES_ACROSS 24
#define PATCHES_DOWN 16
#define RESIDENT_GROUPS 2
#include "drlse/patches.h"
#endif
