/* 2D DRLSE with the most pixels a second, for exact runs. */
#include "dialect.h"

#ifdef HAVE_WARPS
#define ROW_WIDTH 2
#define RESIDENT_GROUPS 4
#include "drlse/march.h"
#endif
