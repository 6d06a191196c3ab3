/* 2D DRLSE on a narrow band. Only the CPU has this kernel, in cpu/drlse-band.c. */
#include "dialect.h"
