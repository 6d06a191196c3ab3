/* 2D DRLSE on a narrow band of few tiles, where a pass lasts as long as one tile's turn. Its
 * regions fit in the 32 KB of local memory that every device has. */
#include "dialect.h"

#ifndef ON_CPU
#define ROWS 24
#define RESIDENT_GROUPS 4
#include "drlse/band.h"
#endif
