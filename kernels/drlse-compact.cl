/* Exact 2D DRLSE in groups that any OpenCL device can hold. */
#include "dialect.h"

#ifndef ON_CPU
#define PATCHES_ACROSS 16
#define PATCHES_DOWN 16
#define RESIDENT_GROUPS 4
#include "drlse/patches.h"
#endif
