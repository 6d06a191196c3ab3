/* 2D DRLSE in narrow tiles that follow the contour. */
#include "dialect.h"

#ifdef HAVE_WARPS
#define ROW_WIDTH 1
#define MAY_SLEEP 1
#define RESIDENT_GROUPS 4
#include "drlse/march.h"
#endif
