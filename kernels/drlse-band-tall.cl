/* 2D DRLSE on a narrow band that fills the device. Tall tiles waste less on their halos. */
#include "dialect.h"

#ifndef ON_CPU
#define ROWS 32
#define RESIDENT_GROUPS 5
#include "drlse/band.h"
#endif
